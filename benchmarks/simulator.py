"""How fast the batched simulator plays random hands, beside the engine.

    .venv/bin/python benchmarks/simulator.py [--variant NAME] [--count HANDS]

Times are CPU time, and include dealing and scoring. The two take turns over several rounds and the median is
reported, so that a busy machine slows both alike.
"""

import argparse
import random
import statistics
import time
from collections.abc import Callable
from functools import partial

from dominoes_kit.engine import VARIANTS, legal_moves, make_rules, new_game, play, view
from dominoes_kit.learn import Encoding, Simulator


def engine_hands(encoding: Encoding, rng: random.Random, observed: bool) -> int:
    for _ in range(10):
        state = new_game(encoding.rules, rng.randbytes(32))
        while state.result is None:
            if observed:
                seen = view(state, state.to_move)
                encoding.observe(seen), encoding.mask(seen)
            state = play(state, rng.choice(legal_moves(state)))
    return 10


def simulator_hands(sim: Simulator, observed: bool) -> int:
    sim.reset()
    while not sim.done.all():
        if observed:
            sim.observations(), sim.masks()
        sim.step(sim.random_actions())
    return len(sim.scores)


def hands_a_second(play_some: Callable[[], int], seconds: float) -> float:
    hands, start = 0, time.process_time()
    while (spent := time.process_time() - start) < seconds:
        hands += play_some()
    return hands / spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--variant", choices=VARIANTS, default="partner-block", metavar="NAME")
    parser.add_argument("--count", type=int, default=16384, help="hands at once")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--seconds", type=float, default=0.3, help="for each in a round")
    arguments = parser.parse_args()
    rules = make_rules(arguments.variant, VARIANTS[arguments.variant].players[-1], {"max_hands": 1})
    sim, rng = Simulator(rules, arguments.count, seed=1), random.Random(1)

    print(f"Random {rules.variant} hands a second, {sim.count:,} at once")
    for title, observed in (("moves only", False), ("with observations and masks", True)):
        both = partial(simulator_hands, sim, observed), partial(engine_hands, sim.encoding, rng, observed)
        rounds = [[hands_a_second(each, arguments.seconds) for each in both] for _ in range(arguments.rounds)]
        batched, single = map(statistics.median, zip(*rounds, strict=True))
        ratio = statistics.median(ours / theirs for ours, theirs in rounds)
        print(f"  {title:28} simulator {batched:9,.0f}   engine {single:6,.0f}   x{ratio:.0f}")


if __name__ == "__main__":
    main()
