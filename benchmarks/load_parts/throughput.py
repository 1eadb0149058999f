"""Moves a second that bots chose, each committed and delivered to the next bot, beside pgbench."""

import asyncio
import re
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import cache
from statistics import median
from typing import Any, NamedTuple

import psycopg
import uvloop

from benchmarks.load_parts.usage import api_processes, cpu_seconds
from benchmarks.load_parts.wire import Wire, first_move
from tests.support.servers import family_of, postgres_program
from tests.support.service import COMMAND, Client, Service, full_service

ROUNDS = 5
SECONDS = 8
WARM_UP_SECONDS = 2

PGBENCH_TABLES = """
    CREATE TABLE game (id int PRIMARY KEY, turn int, position text, deadline timestamptz);
    CREATE TABLE move (game int REFERENCES game, turn int, move text, PRIMARY KEY (game, turn));
    INSERT INTO game SELECT n, 0, repeat('x', 300), now() FROM generate_series(1, 1000) n;
"""
PGBENCH_MOVE = r"""
    \set id random(1, 1000)
    BEGIN;
    SELECT turn FROM game WHERE id = :id FOR UPDATE \gset
    INSERT INTO move VALUES (:id, :turn, '6-3@left');
    UPDATE game SET turn = turn + 1, position = repeat('y', 300), deadline = now() WHERE id = :id;
    COMMIT;
"""


class Pair:
    """Two bots that play `draw` to 100 against each other, and start a new game whenever one ends."""

    def __init__(self, service: Service, owner: Client, games: int) -> None:
        self.port, self.owner, self.games = service.port, owner, games
        self.bots = [service.bot(owner=self.owner, capacity=100) for _ in range(2)]
        self.answered: set[str] = set()
        self.delivered = 0
        self._ended: set[str] = set()
        self._wanted: asyncio.Queue[None] = asyncio.Queue()

    async def start_games(self) -> None:
        """Before any bot plays, as making games gives way to moves."""
        self._wire = await Wire.open(self.port, self.owner.key)
        for _ in range(self.games):
            await self._start_game()

    async def keep_games_going(self) -> None:
        try:
            while True:
                await self._wanted.get()
                await self._start_game()
        finally:
            self._wire.close()

    async def _start_game(self) -> None:
        await self._wire.call("POST", "/games", {"variant": "draw", "players": [b.name for b in self.bots]})

    def choose(self, inbox: dict[str, Any]) -> list[dict[str, Any]]:
        for ended in {game["id"] for game in inbox["finished"]} - self._ended:
            self._ended.add(ended)
            self._wanted.put_nowait(None)
        # A turn that follows a bot's move is that move's delivery.
        self.delivered += sum(game["id"] in self.answered for game in inbox["turns"])
        self.answered.update(game["id"] for game in inbox["turns"])
        return [first_move(game) for game in inbox["turns"]]

    def resign_all(self) -> None:
        for game in self.bots[0].call("GET", "/turns")["playing"]:
            self.bots[0].post(f"/games/{game}/resign")


async def one_call(wire: Wire, pair: Pair) -> None:
    moves: list[dict[str, Any]] = []
    while True:
        inbox = await wire.call("POST", "/turns", {"moves": moves, "wait": 25})
        assert all(result["ok"] for result in inbox["results"]), inbox["results"]
        moves = pair.choose(inbox)


async def two_calls(wire: Wire, pair: Pair) -> None:
    while True:
        for move in pair.choose(await wire.call("GET", "/turns?wait=25")):
            await wire.call("POST", f"/games/{move['game']}/moves", move)


Loop = Callable[[Wire, Pair], Awaitable[None]]
# The name, the bots' loop, the bots, and the games of each.
WAYS: list[tuple[str, Loop, int, int]] = [
    ("32 bots, 1 game each, POST /turns", one_call, 32, 1),
    ("32 bots, 1 game each, GET /turns and POST a move", two_calls, 32, 1),
    ("8 bots, 50 games each, POST /turns", one_call, 8, 50),
]


class Run(NamedTuple):
    """Moves a second, and the milliseconds of CPU that each took."""

    rate: float
    api_ms: float
    postgres_ms: float


def cpu_used(service: Service) -> tuple[float, float]:
    return cpu_seconds(api_processes(service)), cpu_seconds(family_of(service.postgres.process.pid))


@cache
def owner_of(service: Service, pair: int) -> Client:
    """Kept between runs, since a password's hash takes long."""
    return service.account()


async def drive(service: Service, loop: Loop, bots: int, games: int, seconds: float) -> Run:
    pairs = [Pair(service, owner_of(service, pair), games) for pair in range(bots // 2)]
    wires = [(await Wire.open(service.port, bot.key), pair) for pair in pairs for bot in pair.bots]
    await asyncio.gather(*(pair.start_games() for pair in pairs))
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(pair.keep_games_going()) for pair in pairs]
        tasks += [group.create_task(loop(wire, pair)) for wire, pair in wires]
        while any(len(pair.answered) < games for pair in pairs):
            await asyncio.sleep(0.1)
        await asyncio.sleep(WARM_UP_SECONDS)
        cpu_before = cpu_used(service)
        before, began = sum(pair.delivered for pair in pairs), time.time()
        await asyncio.sleep(seconds)
        delivered, ended = sum(pair.delivered for pair in pairs) - before, time.time()
        cpu = [after - before for before, after in zip(cpu_before, cpu_used(service), strict=True)]
        for task in tasks:
            task.cancel()
    for wire, _ in wires:
        wire.close()
    for pair in pairs:
        pair.resign_all()
    moves = min(delivered, stored_between(service, began, ended))
    return Run(moves / (ended - began), *(1000 * used / max(moves, 1) for used in cpu))


def stored_between(service: Service, *moments: float) -> int:
    with psycopg.connect(service.postgres.url()) as database:
        query = "SELECT count(*) FROM games_move WHERE by = 'player' AND made_at BETWEEN %s AND %s"
        return database.execute(query, [datetime.fromtimestamp(at, UTC) for at in moments]).fetchone()[0]


def pgbench(service: Service, seconds: float) -> float:
    url = service.postgres.new_database()
    with psycopg.connect(url) as database:
        database.execute(PGBENCH_TABLES)
    options = ["--no-vacuum", "--client=8", "--jobs=2", f"--time={max(1, round(seconds))}", "--file=-"]
    command = [postgres_program("pgbench"), *options, url]
    report = subprocess.run(command, input=PGBENCH_MOVE, capture_output=True, text=True, check=True).stdout
    return float(re.findall(r"tps = ([\d.]+)", report)[0])


def run(scale: float, beside: str | None = None) -> None:
    """The services take turns, so that a machine whose speed drifts treats them alike."""
    commands = [COMMAND, *([(beside,)] if beside else [])]
    reference, runs = [], {name: [[] for _ in commands] for name, *_ in WAYS}
    with ExitStack() as stack:
        services = [stack.enter_context(full_service(durable=True, command=each)) for each in commands]
        for _ in range(max(1, round(ROUNDS * min(1, 2 * scale)))):
            reference.append(pgbench(services[0], SECONDS * scale))
            for name, *way in WAYS:
                for service, found in zip(services, runs[name], strict=True):
                    found.append(uvloop.run(drive(service, *way, SECONDS * scale)))
                print(f"{name}:", *(f"{found[-1].rate:.0f}/s" for found in runs[name]), file=sys.stderr)
    print(f"{'pgbench':50} {_spread(reference)}")
    for name, (own, *others) in runs.items():
        rate = _report(name, own, median(reference))
        for other in others:
            print(f"  {rate / _report('  the other release', other, median(reference)):.2f} times its rate")


def _report(name: str, runs: list[Run], reference: float) -> float:
    rate, api_ms, postgres_ms = map(median, zip(*runs, strict=True))
    cpu = f"CPU a move: API {api_ms:.2f} ms, PostgreSQL {postgres_ms:.2f} ms"
    print(f"{name:50} {_spread([run.rate for run in runs])} {rate / reference:6.3f} of pgbench; {cpu}")
    return rate


def _spread(rates: list[float]) -> str:
    return f"{median(rates):5.0f}/s ({min(rates):.0f} to {max(rates):.0f})"
