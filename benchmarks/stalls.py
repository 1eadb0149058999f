"""Stall the service again and again under bots on short clocks: python -m benchmarks.stalls [--stalls 100]"""

import argparse
import sys
from statistics import median

from tests.support.chaos import stalls
from tests.support.chaos.cluster import running_cluster


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stalls", type=int, default=100, help="From 0.1 to 5 s each.")
    parser.add_argument("--seed", type=int, default=1)
    flags = parser.parse_args()
    with running_cluster() as cluster:
        report = stalls.run(cluster, flags.stalls, seed=flags.seed)
    errors = report.overcharges
    print(f"{flags.stalls} stalls of {report.stalled_seconds:.0f} s in all, and {report.moves} moves")
    print(f"{len(report.strikes)} strikes", *report.strikes, sep="\n")
    print(f"A bank was charged too much by at most {max(errors):.3f} s, over {len(errors)} moves.")
    print(f"Median error {median(errors):.3f} s; the most in a player's favour {-min(errors):.3f} s.")
    sys.exit(bool(report.strikes) or max(errors) > stalls.BANK_TOLERANCE)


if __name__ == "__main__":
    main()
