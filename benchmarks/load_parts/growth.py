"""What requests and sweeps cost on a full database, against one that is all but empty."""

import subprocess
import time
from collections import defaultdict
from collections.abc import Callable
from statistics import median

import psycopg
from psycopg import sql

from benchmarks.load_parts.latency import ENDLESS
from benchmarks.load_parts.wire import first_move
from tests.support.service import Client, Service, full_service

FINISHED = 100_000
# Ten times the 200 of the throughput runs.
LIVE = 2000
PAGE = 50
SAMPLES = 400
SLOW = {"turn": 86_400}

# Times one sweep for each line that it reads, in a process like a worker's.
SWEEPER = """
import sys, time
from games.tasks import sweep
for _ in sys.stdin:
    began = time.perf_counter()
    sweep()
    print(time.perf_counter() - began, flush=True)
"""


class Site:
    """A service whose measured bots are in one game, with a page of others' games beside it."""

    def __init__(self, service: Service, finished: int, live: int) -> None:
        self.service, self.owner = service, service.account()
        self.bots = [service.bot(owner=self.owner) for _ in range(2)]
        self.others = [service.bot(owner=self.owner, capacity=100) for _ in range(2)]
        if finished:
            self._fill(finished, live)
        for _ in range(PAGE):
            self._new_game(self.others)
        self.game = self._new_game(self.bots, auto=False, options=ENDLESS)
        with psycopg.connect(service.postgres.url(), autocommit=True) as database:
            database.execute("VACUUM ANALYZE")
            database.execute("CHECKPOINT")
        command = [*service.command, "shell", "--verbosity=0", "--command", SWEEPER]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.sweeper = subprocess.Popen(command, env=service.environment, text=True, bufsize=1, **pipes)

    def sample(self) -> dict[str, float]:
        if self.game["result"]:
            self.game = self._new_game(self.bots, auto=False, options=ENDLESS)
        mover, costs = self.bots[self.game["view"]["to_move"]], {}

        def timed(name: str, call: Callable[[], dict]) -> dict:
            began = time.perf_counter()
            reply = call()
            costs[name] = time.perf_counter() - began
            return reply

        (due,) = timed("an inbox", lambda: mover.call("GET", "/turns"))["turns"]
        self.game = timed("a move", lambda: mover.call("POST", f"/games/{due['id']}/moves", first_move(due)))
        timed("a page of games", lambda: mover.call("GET", "/games"))
        timed("a page of one player's games", lambda: mover.call("GET", "/games", player=self.others[0].name))
        print(file=self.sweeper.stdin)
        return costs | {"a sweep": float(self.sweeper.stdout.readline())}

    def _new_game(self, bots: list[Client], **body: object) -> dict:
        players = [bot.name for bot in bots]
        return self.owner.call(
            "POST", "/games", {"variant": "draw", "players": players, "clock": SLOW, **body}
        )

    def _fill(self, finished: int, live: int) -> None:
        """Copies of real games. The finished ones are all the measured bots' own, the worst case."""
        played = self._new_game([self.bots[0], self.others[0]], options={"max_hands": 2})
        while not self.owner.call("GET", f"/games/{played['id']}")["result"]:
            for bot in (self.bots[0], self.others[0]):
                bot.call(
                    "POST", "/turns", {"moves": list(map(first_move, bot.call("GET", "/turns")["turns"]))}
                )
        going = self._new_game([self.service.bot(owner=self.owner) for _ in range(2)])
        with psycopg.connect(self.service.postgres.url()) as database:
            database.execute("UPDATE games_seat SET news = false, ended_at = ended_at - interval '1 day'")
            database.execute("SET session_replication_role = replica")  # Skips the foreign keys' checks.
            copy_game(database, played["id"], finished)
            copy_game(database, going["id"], live)


def copy_game(database: psycopg.Connection, public_id: str, times: int) -> None:
    (original,) = database.execute("SELECT id FROM games_game WHERE public_id = %s", [public_id]).fetchone()
    database.execute("DROP TABLE IF EXISTS copies")
    new_ids = "SELECT nextval('games_game_id_seq') AS copy FROM generate_series(1, {})"
    database.execute(sql.SQL(f"CREATE TEMP TABLE copies AS {new_ids}").format(times))
    for table, changes in {
        "games_game": {"id": "copy", "public_id": "copy::text"},
        "games_seat": {"game_id": "copy", "id": "nextval('games_seat_id_seq')"},
        "games_hand": {"game_id": "copy"},
        "games_move": {"game_id": "copy"},
    }.items():
        columns = [column.name for column in database.execute(f"SELECT * FROM {table} LIMIT 0").description]
        values = ", ".join(changes.get(column, f'"{column}"') for column in columns)
        source = f"(SELECT * FROM {table} WHERE {next(iter(changes))} = {original}) original"
        database.execute(f"INSERT INTO {table} SELECT {values} FROM copies, {source} ORDER BY copies.copy")


def run(scale: float) -> None:
    finished, live = round(FINISHED * scale), round(LIVE * scale)
    with full_service(durable=True) as small, full_service(durable=True) as large:
        sites = Site(small, 0, 0), Site(large, finished, live)
        costs: dict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
        # In turn, so that the machine's moods touch both alike.
        for _ in range(max(2, round(SAMPLES * scale))):
            for number, site in enumerate(sites):
                for name, seconds in site.sample().items():
                    costs[name][number].append(1000 * seconds)
        for site in sites:
            site.sweeper.communicate()
        with psycopg.connect(large.postgres.url()) as database:
            moves, size = database.execute(
                "SELECT count(*), pg_size_pretty(pg_database_size('postgres')) FROM games_move"
            ).fetchone()
    print(f"{finished} finished and {live} live games, {moves} moves, {size}")
    for name, (empty, full) in costs.items():
        before, after = median(empty), median(full)
        print(f"{name:30} {before:6.2f} ms, then {after:6.2f} ms: {after / before:.2f}x")
