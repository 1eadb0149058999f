"""What tournaments cost: to pair, to play over HTTP, to wait for and to read.

    python -m benchmarks.tournament pairing [--entrants 256]
    python -m benchmarks.tournament event [--bots 64] [--rounds 6] [--postgres]
    python -m benchmarks.tournament waiting [--python OTHER_CHECKOUTS_PYTHON]
    python -m benchmarks.tournament reading

`pairing` times every round of Swisses with random results. `event` starts a service of its own, enters bots
that play random legal moves through POST /turns, and checks the finished event against its games. `waiting`
runs a round robin of 16 with a no-show, a disqualification and one slow match. `reading` fills a throwaway
PostgreSQL with large events, and reads their pages and documents in this process.
"""

import argparse
import os
import random
import sys
import tempfile
import time
import tracemalloc
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from threading import Event

import django
import httpx
import networkx  # noqa: F401  Imported here, or the first pairing would be timed with it.
import psutil

from tests.support.servers import Postgres, Redis, family_of
from tests.support.service import embedded_service, full_service
from tournaments.formats import FORMATS
from tournaments.history import History, Result

CUP = "/tournaments/cup"
EVENTS = 5
LARGE_EVENTS = [("round-robin", 64, 63, 100), ("swiss", 512, 9, 2), ("single-elimination", 512, 9, 2)]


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


def play(bot, over, thinking=lambda game: 0):
    rng, moves = random.Random(bot.name), []
    while not over.is_set():
        try:
            response = bot.post("/turns", json={"moves": moves, "wait": 5})
        except httpx.TransportError:
            continue  # Sending a move again is safe.
        if response.status_code == 503:
            time.sleep(float(response.headers["Retry-After"]))
            continue
        turns = response.raise_for_status().json()["turns"]
        time.sleep(sum(map(thinking, turns)))
        moves = [
            {"game": game["id"], "turn": game["turn"], "move": rng.choice(game["view"]["legal_moves"])}
            for game in turns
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


def time_waiting(service):
    """bot-0 never comes, and bot-1 is disqualified after 10 s. bot-2 dawdles against its first opponent."""
    admin, owner = service.admin(), service.account()
    settings = {"format": "round-robin", "variant": "draw", "options": {"max_hands": 1}, "games_per_match": 2}
    settings |= {"clock": {"turn": 5, "bank": 0, "strikes": 3}, "seeding": "manual"}
    admin.call("POST", "/tournaments", {"slug": "cup"} | settings)
    bots = [service.bot(f"bot-{number}", owner) for number in range(16)]
    for bot in bots:
        bot.call("POST", f"{CUP}/entrants")

    def dawdling(game):
        return 4 if "bot-13" in game["players"] else 0.1

    over, halfway = Event(), None
    with ThreadPoolExecutor(len(bots)) as pool:
        for bot in bots[1:]:
            pool.submit(play, bot, over, dawdling if bot is bots[2] else lambda game: 0.1)
        try:
            began = time.perf_counter()
            admin.call("POST", f"{CUP}/start")
            time.sleep(10)
            admin.call("POST", f"{CUP}/entrants/bot-1/disqualify", {"reason": "A benchmark."})
            while not is_finished(admin):
                played = [match for match in admin.call("GET", f"{CUP}/results")["results"] if match["games"]]
                if halfway is None and sum(match["decided_by"] == "games" for match in played) >= 46:
                    halfway = time.perf_counter() - began
                time.sleep(2)
            wall = time.perf_counter() - began
        finally:
            over.set()
    byes = sum(row["byes"] for row in admin.call("GET", f"{CUP}/standings")["results"])
    print(f"Half of the other 14's matches by {halfway:.0f} s, and all by {wall:.0f} s. Byes: {byes}.")


def time_reading():
    with Postgres() as postgres, Redis() as redis, tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            DJANGO_SETTINGS_MODULE="dominoes_service.settings",
            DATABASE_URL=postgres.url(),
            REDIS_URL=redis.url,
            DOMINOES_DATA_DIR=folder,
        )
        django.setup()
        # Models load only after the setup.
        from django.core.management import call_command
        from django.db import connection
        from django.test import Client

        from accounts.models import User
        from tests.tournaments.filling import fill

        call_command("migrate", verbosity=0)
        events = [fill(format, format, *size) for format, *size in LARGE_EVENTS]
        connection.cursor().execute("ANALYZE")
        client = Client(HTTP_HOST="localhost")
        client.force_login(User.objects.create_superuser("admin"))
        client.get("/tournaments")
        for event in events:
            api = f"/api/v1/tournaments/{event.slug}"
            pages = [event.get_absolute_url(), f"/admin/tournaments/tournament/{event.pk}/desk/"]
            for path in (*pages, f"{api}?brief=true", f"{api}/standings", api, f"{api}/results.csv"):
                time_read(client, path)


def time_read(client, path):
    """The first read may have to work the standings out. The third is slowed by tracing its memory."""

    def read():
        began, cpu, response = time.perf_counter(), time.process_time(), client.get(path)
        assert response.status_code == 200
        size = sum(map(len, response))
        return f"{time.process_time() - cpu:.2f} s of CPU in {time.perf_counter() - began:.2f} s", size

    (first, size), (again, _) = read(), read()
    tracemalloc.start()
    read()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"{path}: {size // 1000} KB, {first}; again {again}; peak {peak / 1e6:.1f} MB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["pairing", "event", "waiting", "reading"])
    parser.add_argument("--entrants", type=int, default=256)
    parser.add_argument("--bots", type=int, default=64)
    parser.add_argument("--rounds", type=int, default=6)
    parser.add_argument("--postgres", action="store_true", help="Use PostgreSQL, Redis and separate workers.")
    parser.add_argument("--python", default=sys.executable, help="Of the checkout whose service is to wait.")
    arguments = parser.parse_args()
    if arguments.what == "pairing":
        time_pairing(arguments.entrants)
    elif arguments.what == "reading":
        time_reading()
    elif arguments.what == "waiting":
        with embedded_service(command=(arguments.python, "-m", "dominoes_service")) as service:
            time_waiting(service)
    else:
        with full_service(durable=True) if arguments.postgres else embedded_service() as service:
            run_event(service, arguments.bots, arguments.rounds)


if __name__ == "__main__":
    main()
