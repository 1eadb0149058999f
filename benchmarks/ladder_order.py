"""Whether a real ladder puts the built-in bots in the order that the arena gives.

    python -m benchmarks.ladder_order [--ladder fives-and-threes-pub] [--games 100] [--postgres]

Three accounts each run one of them with `dominoes run BOT --ladder`, over HTTP, against a new service.
"""

import argparse
import signal
import subprocess
import sys
import sysconfig
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from dominoes_kit.arena import run_arena
from dominoes_kit.engine import make_rules
from dominoes_kit.ratings.elo import ANCHOR_RATING
from tests.support.servers import kill_family, outside_environment, wait_until
from tests.support.service import embedded_service, full_service

BOTS = ("expert", "greedy", "random")
DOMINOES = Path(sysconfig.get_path("scripts"), "dominoes")


@contextmanager
def running(service, bot, ladder):
    key = service.bot(f"my-{bot}", capacity=4).key
    process = subprocess.Popen(
        [DOMINOES, "run", bot, "--ladder", ladder, "--server", service.url],
        env=outside_environment() | {"DOMINOES_KEY": key},
        stdout=subprocess.DEVNULL,
    )
    try:
        yield process
        process.send_signal(signal.SIGINT)
        process.wait(300)
    finally:
        kill_family(process)


def climb(service, ladder, games):
    """The standings by player, once each bot has so many rated games."""
    anyone = service.client()

    def standings():
        return {row["player"]: row for row in anyone.call("GET", f"/ladders/{ladder}/standings")["results"]}

    with ExitStack() as stack:
        processes = [stack.enter_context(running(service, bot, ladder)) for bot in BOTS]

        def has_enough():
            assert all(process.poll() is None for process in processes), "A bot has stopped."
            rows = standings()
            return all(rows.get(f"my-{bot}", {"games": 0})["games"] >= games for bot in BOTS) and rows

        return wait_until(has_enough, seconds=60 * games, pause=2, what="the games")


def arena_ratings(rules, games):
    """On the ladder's scale, each from its games against `greedy`."""
    gaps = {
        bot: run_arena(rules, [bot, "greedy"], games=games, seed=1).elo for bot in BOTS if bot != "greedy"
    }
    return {bot: [ANCHOR_RATING + gap for gap in gaps.get(bot, (0, 0, 0))] for bot in BOTS}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--ladder", default="fives-and-threes-pub", help="a default ladder for two sides")
    parser.add_argument("--games", type=int, default=100, help="for each bot, at least")
    parser.add_argument("--postgres", action="store_true", help="not the embedded service")
    arguments = parser.parse_args()
    with (full_service if arguments.postgres else embedded_service)() as service:
        ladder = service.client().call("GET", f"/ladders/{arguments.ladder}")
        began = time.monotonic()
        rows = climb(service, ladder["slug"], arguments.games)
        print(f"{ladder['slug']}, after {time.monotonic() - began:.0f} s")
    for name, row in rows.items():
        interval = f"({row['low']:.0f} to {row['high']:.0f})"
        print(f"{row['rank']} {name:13} {row['rating']:5.0f} {interval} {row['games']:5} games", flush=True)

    arena = arena_ratings(make_rules(ladder["variant"], ladder["players"]), arguments.games)
    for bot, (rating, low, high) in arena.items():
        print(f"arena: {bot:8} {rating:5.0f} ({low:.0f} to {high:.0f})")
    order = sorted(BOTS, key=lambda bot: rows[f"my-{bot}"]["rank"])
    agrees = order == sorted(BOTS, key=arena.get, reverse=True)
    print(f"The ladder's order is {', '.join(order)}: {'the same as' if agrees else 'NOT'} the arena's.")
    return 0 if agrees else 1


if __name__ == "__main__":
    sys.exit(main())
