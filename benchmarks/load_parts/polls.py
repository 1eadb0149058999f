"""Thousands of parked polls in one API process."""

import asyncio
import hashlib
import re
import time
from collections import Counter

import orjson
import psycopg
import uvloop

from benchmarks.load_parts.latency import summary, wake_ups
from benchmarks.load_parts.usage import api_processes, cpu_seconds
from benchmarks.load_parts.wire import Wire, first_move
from tests.support.service import Service, full_service

POLLS = 5000
MOVES = 1000
AT_A_TIME = 100

ADD_BOT = """
    WITH bot AS (
        INSERT INTO accounts_player
            (name, name_key, kind, owner_id, capacity, version, banned, retired, created_at)
        SELECT %(key)s::text, %(key)s::text, 'bot', min(id), 1, '', false, false, now() FROM accounts_user
        RETURNING id
    )
    INSERT INTO accounts_apikey (player_id, public_id, digest, created_at)
    SELECT id, id, %(digest)s, now() FROM bot
"""


def add_bots(service: Service, count: int) -> list[str]:
    keys = [f"idle-{number}" for number in range(count)]
    with psycopg.connect(service.postgres.url()) as database:
        rows = [{"key": key, "digest": hashlib.sha256(key.encode()).hexdigest()} for key in keys]
        database.cursor().executemany(ADD_BOT, rows)
    return keys


def parked(service: Service) -> int:
    text = service.client().get(f"{service.url}/metrics").text
    return round(float(re.findall(r"^dominoes_parked_polls (\S+)", text, re.MULTILINE)[0]))


async def park(service: Service, wires: list[Wire], path: str) -> list[asyncio.Task[tuple[int, bytes]]]:
    polls = []
    for start in range(0, len(wires), AT_A_TIME):
        polls += [wire.send("GET", path) for wire in wires[start : start + AT_A_TIME]]
        await asyncio.sleep(0)
        while parked(service) < len(polls):
            assert not any(poll.done() for poll in polls), "A poll was answered instead of parked."
            await asyncio.sleep(0.05)
    return polls


def footprint(service: Service) -> str:
    (api,) = api_processes(service)
    connections = [
        each for each in api.net_connections() if each.raddr and each.raddr.port == service.postgres.port
    ]
    megabytes = api.memory_info().rss / 1e6
    return f"{megabytes:.0f} MB, {api.num_threads()} threads, {len(connections)} database connections"


async def measure(service: Service, count: int, moves: int) -> None:
    (api,) = api_processes(service)
    memory, cpu = api.memory_info().rss, cpu_seconds([api])
    wires = [await Wire.open(service.port, key) for key in add_bots(service, count)]
    polls = await park(service, wires, "/turns?wait=60")
    memory, cpu = api.memory_info().rss - memory, cpu_seconds([api]) - cpu
    print(f"to connect and park one: {memory / count / 1000:.0f} KB, {1000 * cpu / count:.1f} ms of CPU")
    delays = await wake_ups(service, moves)
    assert not any(poll.done() for poll in polls), "The polls ran out before the moves did."
    print(f"{count} bots waiting: {footprint(service)}; turn heard: {summary(delays)}")
    for wire in wires:
        wire.close()
    while await asyncio.sleep(0.1, True) and parked(service):
        pass

    owner = service.account()
    bots = [service.bot(owner=owner) for _ in range(2)]
    body = {"variant": "block", "players": [bot.name for bot in bots], "clock": {"turn": 600}}
    game = owner.call("POST", "/games", body)
    wires = [await Wire.open(service.port) for _ in range(count)]
    polls = await park(service, wires, f"/games/{game['id']}?after=0&wait=60")
    mover = bots[game["view"]["to_move"]]
    move, sent_at = first_move(mover.call("GET", "/turns")["turns"][0]), time.perf_counter()
    mover.call("POST", "/turns", {"moves": [move]})
    replies = await asyncio.gather(*polls)
    seconds = time.perf_counter() - sent_at
    saw_it = Counter(status == 200 and orjson.loads(content)["turn"] > 0 for status, content in replies)
    print(f"{count} spectators woken by one move: {saw_it[False]} errors, all answered in {seconds:.1f} s")
    print(f"afterwards: {footprint(service)}")


def run(scale: float) -> None:
    with full_service("--processes", "1", durable=True) as service:
        uvloop.run(measure(service, round(POLLS * scale), max(2, round(MOVES * scale))))
