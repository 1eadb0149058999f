"""The arena's speed, beside that of another checkout.

    .venv/bin/python benchmarks/arena.py OTHER_CHECKOUT [--games N] [--jobs N] [--rounds N]

The other has its own `.venv`. The two run in turn, and each figure is the best of the rounds, start included.
CPU time is that of the command and all its processes.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FILES = {"first.py": 0, "last.py": -1}
MATCHES = {"two trivial files": list(FILES), "built-in bots": ["greedy", "random"]}


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds(command: list[str], folder: str) -> tuple[float, float]:
    """On the wall, and of CPU."""
    wall, cpu = time.monotonic(), cpu_of_children()
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return time.monotonic() - wall, cpu_of_children() - cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("other", type=Path)
    parser.add_argument("--games", type=int, default=4000)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    asked = parser.parse_args()
    programs = [asked.other.resolve() / ".venv/bin/dominoes", Path(sys.executable).with_name("dominoes")]
    flags = ["--games", str(asked.games), "--jobs", str(asked.jobs), "--seed", "1"]
    with tempfile.TemporaryDirectory() as folder:
        for name, place in FILES.items():
            Path(folder, name).write_text(f"def choose(view):\n    return view.legal_moves[{place}]\n")
        for title, bots in MATCHES.items():
            rounds = [
                [seconds([str(program), "arena", *bots, *flags], folder) for program in programs]
                for _ in range(asked.rounds)
            ]
            for kind, unit in enumerate(("second", "second of CPU")):
                theirs, ours = (asked.games / min(pair[who][kind] for pair in rounds) for who in (0, 1))
                print(f"{title}, games a {unit}: {ours:.0f} against {theirs:.0f}, ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
