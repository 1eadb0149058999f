"""The program that `computing` runs: a record in, and its analysis out. It loads no Django."""

import json
import os
import resource
import signal
import sys

from dominoes_kit.analysis import analyse

LOOK_SECONDS = 0.5


def main(parent: int, cpu_seconds: int, effort: float) -> None:
    def exit_with_parent(*_: object) -> None:
        if os.getppid() != parent:
            sys.exit(1)

    signal.signal(signal.SIGALRM, exit_with_parent)
    signal.setitimer(signal.ITIMER_REAL, LOOK_SECONDS, LOOK_SECONDS)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C is an interruption, and no failure.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, resource.getrlimit(resource.RLIMIT_CPU)[1]))
    try:
        json.dump(analyse(json.load(sys.stdin.buffer), effort=effort), sys.stdout, separators=(",", ":"))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)  # It would kill an interpreter that is shutting down.


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3]))
