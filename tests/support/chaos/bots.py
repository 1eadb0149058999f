"""Bots that play through anything, and remember what the service told them."""

import random
import threading
import time
from collections import Counter
from contextlib import contextmanager
from itertools import cycle

import httpx

from tests.support.service import Client

RETRY_SECONDS = 0.1


class Bot(threading.Thread):
    """After a failure it sends the same request to the next API process, as a proxy's client would."""

    def __init__(self, client, urls, batches, think_seconds):
        super().__init__(name=client.name, daemon=True)
        self.acknowledged = {}  # the move, by game and turn
        self.statuses = Counter()
        self.complaints = []
        self.leaving = threading.Event()
        self._clients = cycle([Client(url, client.key) for url in urls])
        self._client = next(self._clients)
        self._batches, self._think_seconds = batches, think_seconds
        self._rng = random.Random(client.name)

    def run(self):
        moves = []
        while not self.leaving.is_set():
            inbox = self._send_batch(moves) if self._batches else self._send_each(moves)
            moves = [
                {"game": game["id"], "turn": game["turn"], "move": self._choose(game["view"])}
                for game in inbox.get("turns", ())
            ]
            time.sleep(self._think_seconds if moves else 0)

    def _choose(self, view):
        return self._rng.choice(view["legal_moves"])

    def _send_batch(self, moves):
        inbox = self._call("POST", "/turns", {"moves": moves, "wait": 25})
        for move, result in zip(moves, inbox.get("results", ()), strict=False):
            if result["ok"]:
                self.acknowledged[move["game"], move["turn"]] = move["move"]
            else:
                self.complaints.append(f"{self.name} had a move refused: {result}")
        return inbox

    def _send_each(self, moves):
        for move in moves:
            if self._call("POST", f"/games/{move['game']}/moves", move):
                self.acknowledged[move["game"], move["turn"]] = move["move"]
        return self._call("GET", "/turns?wait=25")

    def _call(self, method, path, body=None):
        """Empty if it was refused for good."""
        while not self.leaving.is_set():
            try:
                response = self._client.request(method, path, json=body)
            except httpx.TransportError:
                pass
            else:
                self.statuses[response.status_code] += 1
                if response.is_success:
                    return response.json()
                if response.status_code != 503 or not 0 < int(response.headers.get("Retry-After", 0)) <= 5:
                    self.complaints.append(f"{self.name} got {response.status_code}: {response.text}")
                    time.sleep(RETRY_SECONDS)
                    return {}
            self._client = next(self._clients)
            time.sleep(RETRY_SECONDS)
        return {}


@contextmanager
def playing(clients, urls, think_seconds=0.1):
    """Half of the bots batch their moves, and they are spread over the API processes."""
    bots = [
        Bot(client, urls[::-1] if number // 2 % 2 else urls, bool(number % 2), think_seconds)
        for number, client in enumerate(clients)
    ]
    for bot in bots:
        bot.start()
    try:
        yield bots
    finally:
        for bot in bots:
            bot.leaving.set()


def acknowledged_by(bots):
    return {key: move for bot in bots for key, move in bot.acknowledged.copy().items()}
