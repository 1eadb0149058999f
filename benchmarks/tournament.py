"""How long a Swiss takes to pair, and to play over HTTP.

    python -m benchmarks.tournament pairing [--entrants 256]
    python -m benchmarks.tournament event [--bots 64] [--rounds 6] [--postgres]

`pairing` times every round of events with random results. `event` starts a service of its own, enters bots
that play random legal moves through POST /turns, and checks the finished event against its games.
"""

import argparse
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from threading import Event

import httpx
import networkx  # noqa: F401  Imported here, or the first pairing would be timed with it.
import psutil

from tests.support.servers import family_of
from tests.support.service import embedded_service, full_service
from tournaments.formats import FORMATS
from tournaments.history import History, Result

CUP = "/tournaments/cup"
EVENTS = 5


def time_pairing(entrants):
    swiss, timings = FORMATS["swiss"], []
    for seed in range(EVENTS):
        rng, history = random.Random(seed), History(entrants)
        while not swiss.is_over(history):
            began, cpu = time.perf_counter(), time.process_time()
            pairings = swiss.pair(history)
            timings.append((time.perf_counter() - began, time.process_time() - cpu))
            results = [
                Result(
                    history.rounds_played + 1, p, (1,) if p.is_bye else rng.choice([(1, 2), (2, 1), (1, 1)])
                )
                for p in pairings
            ]
            history = replace(history, results=(*history.results, *results))
    wall, cpu = map(max, zip(*timings, strict=True))
    print(f"{entrants} entrants, the slowest of {len(timings)} rounds: {wall:.2f} s ({cpu:.2f} s of CPU)")


def play(bot, over):
    rng, moves = random.Random(bot.name), []
    while not over.is_set():
        try:
            response = bot.post("/turns", json={"moves": moves, "wait": 5})
        except httpx.TransportError:
            continue  # Sending a move again is safe.
        if response.status_code == 503:
            time.sleep(float(response.headers["Retry-After"]))
            continue
        moves = [
            {"game": game["id"], "turn": game["turn"], "move": rng.choice(game["view"]["legal_moves"])}
            for game in response.raise_for_status().json()["turns"]
        ]


def is_finished(admin):
    with suppress(httpx.TimeoutException):
        return admin.get(CUP, params={"brief": True}).json()["status"] == "finished"
    return False


def cpu_seconds(service):
    """Of the service's own processes, without PostgreSQL and Redis."""
    total = 0.0
    for process in family_of(service.process.pid):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:2])
    return total


def run_event(service, bot_count, rounds):
    admin, owner = service.admin(), service.account()
    settings = {"format": "swiss", "variant": "muggins", "options": {"target": 61}, "rounds": rounds}
    admin.call("POST", "/tournaments", {"slug": "cup", "seeding": "lot"} | settings)
    bots = [service.bot(f"bot-{number}", owner, capacity=1) for number in range(bot_count)]
    for bot in bots:
        bot.call("POST", f"{CUP}/entrants")
    over = Event()
    with ThreadPoolExecutor(bot_count) as pool:
        players = [pool.submit(play, bot, over) for bot in bots]
        began, cpu = time.perf_counter(), cpu_seconds(service)
        try:
            admin.call("POST", f"{CUP}/start")
            while not (is_finished(admin) or any(player.done() for player in players)):
                time.sleep(1)
            wall, cpu = time.perf_counter() - began, cpu_seconds(service) - cpu
        finally:
            over.set()
        for player in players:
            player.result()
    print(f"{bot_count} bots, {rounds} rounds: {wall:.0f} s ({cpu:.0f} s of the service's CPU)")
    check(admin, rounds)


def check(admin, rounds):
    event = admin.call("GET", CUP)
    assert len(event["rounds"]) == rounds
    points, meetings, games = Counter(), Counter(), []
    for match in (match for played in event["rounds"] for match in played["matches"]):
        wins = Counter()
        for game_id in match["games"]:
            games.append(game := admin.call("GET", f"/games/{game_id}"))
            ranks = zip(game["players"], game["result"]["ranks"], strict=True)
            wins.update(name for name, rank in ranks if rank == 1)
        best = [name for name in match["players"] if wins[name] == max(wins.values(), default=0)]
        points.update(dict.fromkeys(best, 1 / len(best)))
        meetings[frozenset(match["players"])] += 1
    standings = admin.call("GET", f"{CUP}/standings")["results"]
    assert all(row["points"] == points[row["player"]] for row in standings)
    moves = sum(game["turn"] for game in games)
    strikes = sum(seat["strikes"] for game in games for seat in game["seats"])
    rematches = meetings.total() - len(meetings)
    print(f"{len(games)} games, {moves} moves, {strikes} strikes, {rematches} rematches")
    print("The standings agree with the games.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["pairing", "event"])
    parser.add_argument("--entrants", type=int, default=256)
    parser.add_argument("--bots", type=int, default=64)
    parser.add_argument("--rounds", type=int, default=6)
    parser.add_argument("--postgres", action="store_true", help="Use PostgreSQL, Redis and separate workers.")
    arguments = parser.parse_args()
    if arguments.what == "pairing":
        time_pairing(arguments.entrants)
        return
    with full_service(durable=True) if arguments.postgres else embedded_service() as service:
        run_event(service, arguments.bots, arguments.rounds)


if __name__ == "__main__":
    main()
