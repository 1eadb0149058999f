"""The real service under load, on loopback. Run it on a quiet machine: python -m benchmarks.load [PART...]"""

import argparse
import os
import platform
import resource

from benchmarks.load_parts import growth, latency, polls, throughput

PARTS = {"throughput": throughput, "latency": latency, "polls": polls, "growth": growth}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=[*PARTS, []], help="default: all")
    parser.add_argument("--scale", type=float, default=1.0, help="shrinks every run, for a quick look")
    parser.add_argument(
        "--beside", metavar="COMMAND", help="for throughput: another release's dominoes-service"
    )
    arguments = parser.parse_args()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    for name in arguments.parts or PARTS:
        print(f"\n{PARTS[name].__doc__}", flush=True)
        PARTS[name].run(arguments.scale, *([arguments.beside] if name == "throughput" else []))


if __name__ == "__main__":
    main()
