"""Freeze parts of the service at random while bots use most of their time, and check every clock."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from tests.support.chaos.cluster import APIS
from tests.support.service import Client

# Each bot thinks for so many seconds in which the service is not stalled.
CLOCKS = [
    ({"turn": 0.5, "bank": 0}, 0.25),
    ({"turn": 1, "bank": 0}, 0.75),
    ({"turn": 0.5, "bank": 3000}, 0.8),
    ({"turn": 2, "bank": 3000}, 2.2),
]
BANK_TOLERANCE = 0.1


@dataclass
class Report:
    moves: int = 0
    strikes: list[str] = field(default_factory=list)
    # For each move that used the bank: the seconds charged, less those that were due.
    overcharges: list[float] = field(default_factory=list)
    stalled_seconds: float = 0.0


class Stopwatch:
    """Stands still during a stall."""

    def __init__(self):
        self._state = (0.0, None)

    def read(self):
        stalled, since = self._state
        return (since or time.monotonic()) - stalled

    def stop(self):
        self._state = (self._state[0], time.monotonic())

    def go_on(self):
        stalled, since = self._state
        self._state = (stalled + time.monotonic() - since, None)


class Table:
    """Two bots, each on an API process of its own, which play one game after another."""

    def __init__(self, cluster, clock, think_seconds, stopwatch, report):
        self.owner = cluster.service.account()
        made = [cluster.service.bot(owner=self.owner) for _ in APIS]
        self.bots = [Client(url, bot.key, bot.name) for url, bot in zip(cluster.urls, made, strict=True)]
        self.clock, self.think_seconds, self.stopwatch, self.report = clock, think_seconds, stopwatch, report

    def play(self, bot, stopping, rng):
        while not stopping.is_set():
            reply = bot.get("/turns", params={"wait": 1})
            if reply.status_code == 503:
                time.sleep(1)
            elif turns := reply.raise_for_status().json()["turns"]:
                self._take_turn(bot, turns[0], rng)
            elif bot is self.bots[0] and not reply.json()["playing"]:
                game = {
                    "variant": "draw",
                    "players": [b.name for b in self.bots],
                    "options": {"target": 1000},
                }
                self.owner.post("/games", json=game | {"clock": self.clock | {"strikes": 10}, "auto": False})

    def _take_turn(self, bot, game, rng):
        # Half the moves are sent on time by the wall clock, and so perhaps into a stall.
        timer = rng.choice([self.stopwatch.read, time.monotonic])
        began, heard_at = timer(), self.stopwatch.read()
        while timer() < began + self.think_seconds:
            time.sleep(0.005)
        used = self.stopwatch.read() - heard_at
        move = {"turn": game["turn"], "move": game["view"]["legal_moves"][0]}
        while (reply := bot.post(f"/games/{game['id']}/moves", json=move)).status_code == 503:
            time.sleep(1)
        seat = game["view"]["seat"]
        self.report.moves += 1
        after = reply.json().get("seats")
        if after is None or any(each["strikes"] for each in after):
            self.report.strikes.append(f"{bot.name} used {used:.2f} s of {self.clock}: {reply.text[:300]}")
            bot.post(f"/games/{game['id']}/resign")
        elif self.clock["bank"]:
            charged = game["seats"][seat]["bank"] - after[seat]["bank"]
            self.report.overcharges.append(charged - max(0, used - self.clock["turn"]))


def run(cluster, stalls, shortest=0.1, longest=5.0, clocks=CLOCKS, seed=1):
    rng, stopwatch, report, stopping = random.Random(seed), Stopwatch(), Report(), threading.Event()
    targets = [list(cluster.own_parts), APIS, APIS[:1], APIS[1:], ["postgres"]]
    tables = [Table(cluster, *clock, stopwatch, report) for clock in clocks]
    # Evenly spread on a log scale, so that both ends are always there.
    lengths = [shortest * (longest / shortest) ** (number / (stalls - 1)) for number in range(stalls)]
    with ThreadPoolExecutor(2 * len(tables)) as pool:
        bots = [
            pool.submit(table.play, bot, stopping, random.Random(rng.random()))
            for table in tables
            for bot in table.bots
        ]
        try:
            time.sleep(1.5)
            for seconds in rng.sample(lengths, stalls):
                time.sleep(rng.uniform(0.3, 0.9))
                with cluster.frozen(*rng.choice(targets)):
                    stopwatch.stop()
                    time.sleep(seconds)
                    stopwatch.go_on()
                report.stalled_seconds += seconds
        finally:
            stopping.set()
    for bot in bots:
        bot.result()
    return report
