"""An account that minds its own games, and times the service."""

import random
import secrets
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import partial

ENDLESS = {"variant": "block", "auto": False, "options": {"target": 1000}}


def send_first_move(bot, game):
    move = {"turn": game["turn"], "move": game["view"]["legal_moves"][0]}
    return bot.call("POST", f"/games/{game['id']}/moves", move)


class Bystander:
    def __init__(self, service):
        self._service, self._admin, self._owner = service, service.admin(), service.account()
        new_bot = partial(service.bot, owner=self._owner, capacity=10)
        self._pair, self._dead, self._entrants = ([new_bot(), new_bot()] for _ in range(3))
        self._against = {"house-greedy": new_bot(), "house-expert": new_bot()}
        self._climber = new_bot(capacity=1)

    def measure(self, seconds):
        """Lists of seconds: for `move`, `strike`, and the reply of each house bot by its name."""
        ends_at, samples = time.monotonic() + seconds, defaultdict(list)
        probes = {"move": self.moves(), "strike": self._strikes()}
        probes |= {name: self._replies(name) for name in self._against}

        def collect(name):
            for sample in probes[name]:
                samples[name].append(sample)
                if time.monotonic() > ends_at:
                    break
            probes[name].close()

        with ThreadPoolExecutor(len(probes)) as pool:
            list(pool.map(collect, probes))
        return samples

    def ladder_start(self):
        """Seconds from entering a ladder until its first game, which is against a house bot."""
        slug = f"ladder-{secrets.token_hex(4)}"
        self._admin.call("POST", "/ladders", {"slug": slug, "variant": "draw"})
        began = time.perf_counter()
        self._climber.call("POST", f"/ladders/{slug}/entry")
        game_id = _next_game(self._climber)
        seconds = time.perf_counter() - began
        self._climber.call("DELETE", f"/ladders/{slug}/entry")
        self._climber.post(f"/games/{game_id}/resign")
        return seconds

    def tournament_start(self):
        """Seconds from a tournament's starting time until its first game."""
        slug = f"cup-{secrets.token_hex(4)}"
        settings = {"slug": slug, "format": "single-elimination", "variant": "block", "games_per_match": 1}
        self._admin.call("POST", "/tournaments", settings)
        for bot in self._entrants:
            bot.call("POST", f"/tournaments/{slug}/entrants")
        began = time.perf_counter()
        self._admin.call("PATCH", f"/tournaments/{slug}", {"starts_at": datetime.now(UTC).isoformat()})
        game_id = _next_game(self._entrants[0])
        seconds = time.perf_counter() - began
        self._entrants[0].post(f"/games/{game_id}/resign")
        return seconds

    def moves(self):
        """From sending a move until it is acknowledged."""
        while True:
            game = self._pair[0].call(
                "POST", "/games", {"players": [self._pair[0].name, self._pair[1].name], **ENDLESS}
            )
            self._pair[1].call("POST", f"/games/{game['id']}/join")
            game = self._pair[0].call("GET", f"/games/{game['id']}")
            try:
                while not game["result"]:
                    bot = self._pair[game["view"]["to_move"]]
                    game = bot.call("GET", f"/games/{game['id']}")
                    time.sleep(random.uniform(0.02, 0.06))
                    began = time.perf_counter()
                    game = send_first_move(bot, game)
                    yield time.perf_counter() - began
            finally:
                self._pair[0].post(f"/games/{game['id']}/resign")

    def _replies(self, house_bot):
        """From sending a move until the house bot's answer is heard, when that is a tile within the hand."""
        bot = self._against[house_bot]
        while True:
            game = bot.call("POST", "/games", {"players": [bot.name, house_bot], **ENDLESS})
            try:
                while not game["result"]:
                    time.sleep(random.uniform(0.05, 0.15))
                    began, before = time.perf_counter(), game["view"]
                    if before["legal_moves"]:
                        game = send_first_move(bot, game)
                    while not (game["result"] or game["view"]["legal_moves"]):
                        game = bot.call("GET", f"/games/{game['id']}", after=game["turn"], wait=60)
                    if game["view"]["hand_sizes"][1] == before["hand_sizes"][1] - 1 and before["legal_moves"]:
                        yield time.perf_counter() - began
            finally:
                bot.post(f"/games/{game['id']}/resign")

    def _strikes(self):
        """From a dead bot's deadline until its owner sees the strike. It includes making the game."""
        while True:
            # Of any length, so that deadlines fall at every point between two sweeps.
            clock = {"turn": random.uniform(0.5, 0.9), "bank": 0, "strikes": 1}
            body = {"variant": "block", "players": [bot.name for bot in self._dead], "clock": clock}
            began = time.perf_counter()
            game = self._owner.call("POST", "/games", body)
            self._owner.call("GET", f"/games/{game['id']}", wait=30)
            yield time.perf_counter() - began - clock["turn"]


def _next_game(bot, patience=30):
    ends_at = time.monotonic() + patience
    while not (playing := bot.call("GET", "/turns", wait=0.1)["playing"]):
        assert time.monotonic() < ends_at, f"No game began in {patience} s."
    return playing[0]
