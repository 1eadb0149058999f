"""From an upload to a rating, and what a remote bot feels of it: python -m benchmarks.hosting"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import islice
from statistics import median

from benchmarks.load_parts.usage import cpu_seconds
from benchmarks.neighbours import compare, ninetieth
from benchmarks.neighbours_parts.bystander import Bystander
from tests.support.hosting import SIMPLE, SINGLE_HANDS, games_of, new_ladder, rated_games, upload
from tests.support.servers import family_of, wait_until
from tests.support.service import embedded_service, full_service

LADDERS = {"block": SINGLE_HANDS, "draw": {"variant": "draw"}}
USUAL_MOVES = 100
IDLE_SECONDS = 5


def climb(bots, slug, games):
    """Seconds from the first upload until every bot's rating counts so many games."""
    began = time.perf_counter()
    for bot in bots:
        upload(bot, f"{SIMPLE}\n# {bot.name}\n").call("POST", f"/ladders/{slug}/entry")
    for bot in bots:
        wait_until(lambda bot=bot: rated_games(bot, slug) >= games, 3600, pause=0.5)
    return time.perf_counter() - began


def share_of_a_core(service):
    before = cpu_seconds(family_of(service.process.pid))
    time.sleep(IDLE_SECONDS)
    return (cpu_seconds(family_of(service.process.pid)) - before) / IDLE_SECONDS


def measure(service, flags):
    admin = service.admin()
    upload(service.bot())  # The machine's first upload builds the runtime.
    slug, bots = new_ladder(admin, **LADDERS[flags.ladder]), [service.bot() for _ in range(flags.bots)]
    idle = share_of_a_core(service) if flags.rest else 0
    with closing(Bystander(service).moves()) as moves, ThreadPoolExecutor() as pool:
        usual, during = list(islice(moves, USUAL_MOVES + 10))[10:], []
        climbing = pool.submit(climb, bots, slug, flags.games)
        while not climbing.done():
            during.append(next(moves))
    print(f"{flags.games} rated games of {flags.ladder} {climbing.result():.1f} s after the upload")
    for what, figure in (("remote move, median", median), ("90th percentile", ninetieth)):
        compare(what, usual, during, figure)
    if flags.rest:
        wait_until(lambda: all(rated_games(bot, slug) >= 300 for bot in bots), 3600, pause=0.5)
        wait_until(lambda: not any(games_of(admin, status="playing")), pause=0.5)
        resting, games = share_of_a_core(service), sum(1 for _ in games_of(admin, ladder=slug))
        print(f"  at rest after {games} games: {resting:.1%} of a core, against {idle:.1%} before")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ladder", choices=LADDERS, default="block", help="`block` is of single hands.")
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--bots", type=int, default=1, help="Of different accounts, uploaded together.")
    parser.add_argument("--rest", action="store_true", help="Go on until the bots rest, and measure that.")
    parser.add_argument("--postgres", action="store_true", help="Use PostgreSQL, Redis and separate workers.")
    flags = parser.parse_args()
    start = partial(full_service, durable=True) if flags.postgres else embedded_service
    with start() as service:
        measure(service, flags)


if __name__ == "__main__":
    main()
