"""How soon a waiting bot hears of a move, and how late a timeout fires."""

import asyncio
import random
import time
from statistics import median, quantiles

import uvloop

from benchmarks.load_parts.wire import Wire, first_move
from tests.support.service import Service, embedded_service, full_service

MOVES = 300
TIMEOUTS = 20
EXPERT_GAMES = 8
ENDLESS = {"target": 1000}


async def wake_ups(service: Service, moves: int) -> list[float]:
    """Milliseconds from sending a move until the opponent, whose poll was parked, has its turn."""
    owner = service.account()
    bots = [service.bot(owner=owner) for _ in range(2)]
    wires = [await Wire.open(service.port, bot.key) for bot in bots]
    body = {"variant": "block", "players": [bot.name for bot in bots], "auto": False, "options": ENDLESS}
    delays: list[float] = []
    game = owner.call("POST", "/games", body)
    while len(delays) < moves:
        if game["result"]:
            game = owner.call("POST", "/games", body)
        seat = game["view"]["to_move"]
        mover, waiter = wires[seat], wires[1 - seat]
        (due,) = (await mover.call("GET", "/turns"))["turns"]
        await waiter.call("GET", "/turns")
        poll = waiter.send("GET", "/turns?wait=25")
        await asyncio.sleep(0.02)
        sent_at = time.perf_counter()
        move = asyncio.create_task(mover.call("POST", f"/games/{due['id']}/moves", first_move(due)))
        await asyncio.wait([poll, move], return_when=asyncio.FIRST_COMPLETED)
        if poll.done() or (await move)["view"]["to_move"] != seat:
            assert (await poll)[0] == 200
            delays.append(1000 * (time.perf_counter() - sent_at))
        else:  # The same seat leads the next hand, so there is nobody to wake.
            waiter.close()
            wires[1 - seat] = await Wire.open(service.port, bots[1 - seat].key)
        game = await move
    for wire in wires:
        wire.close()
    bots[0].post(f"/games/{game['id']}/resign")
    return delays


def timeouts(service: Service, count: int) -> list[float]:
    """Milliseconds from a deadline until a spectator sees the strike."""
    owner = service.account()
    players = [service.bot(owner=owner).name for _ in range(2)]
    lateness = []
    for _ in range(count):
        # Of any length, so that deadlines fall at every point between two sweeps.
        clock = {"turn": random.uniform(0.5, 1), "bank": 0, "strikes": 1}
        sent_at = time.perf_counter()
        game = owner.call("POST", "/games", {"variant": "block", "players": players, "clock": clock})
        assert owner.call("GET", f"/games/{game['id']}", wait=60)["result"]
        lateness.append(1000 * (time.perf_counter() - sent_at - clock["turn"]))
    return lateness


def summary(delays: list[float]) -> str:
    return f"median {median(delays):.1f} ms, p99 {quantiles(delays, n=100, method='inclusive')[98]:.1f} ms"


def run(scale: float) -> None:
    for name, start in (("embedded", embedded_service), ("PostgreSQL", lambda: full_service(durable=True))):
        with start() as service:
            for load, games in (("idle", 0), (f"{EXPERT_GAMES} expert games", EXPERT_GAMES)):
                owner = service.account()
                for _ in range(games):
                    body = {"variant": "draw", "players": ["house-expert"] * 2, "options": ENDLESS}
                    owner.call("POST", "/games", body)
                delays = uvloop.run(wake_ups(service, max(2, round(MOVES * scale))))
                late = timeouts(service, max(2, round(TIMEOUTS * scale)))
                print(
                    f"{name + ', ' + load:28} turn heard: {summary(delays)}; "
                    f"timeout late by: median {median(late):.0f} ms, most {max(late):.0f} ms"
                )
