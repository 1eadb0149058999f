"""Kill each part of the service in turn while bots play a ladder and tournaments, then audit every game.

python -m benchmarks.chaos [--rounds 3] [--seed 1]
"""

import argparse
import random
import sys

from tests.support.chaos.runs import FAULTS, run


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=3, help="Each has every fault once, shuffled.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--log", type=argparse.FileType("w"), help="Keep the service's log in this file.")
    flags = parser.parse_args()
    rng = random.Random(flags.seed)
    faults = [fault for _ in range(flags.rounds) for fault in rng.sample(list(FAULTS), len(FAULTS))]
    report = run(faults, seed=flags.seed)
    if flags.log:
        flags.log.write(report.log)
    print(f"{'for 5 s, on a 2 s clock':28}{'moves':>7}{'503s':>7}   (means)")
    for fault in sorted({spell.fault for spell in report.spells}, key=list(FAULTS).index):
        _, moves, unavailable = zip(*(spell for spell in report.spells if spell.fault == fault), strict=True)
        print(f"{fault:28}{sum(moves) / len(moves):7.0f}{sum(unavailable) / len(moves):7.0f}")
    print(f"\n{len(report.spells)} spells,", ", ".join(f"{n} {name}" for name, n in report.totals.items()))
    print(*report.problems or ["The audit found nothing wrong."], sep="\n")
    sys.exit(bool(report.problems))


if __name__ == "__main__":
    main()
