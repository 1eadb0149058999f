"""A large group's pages, and a class that joins at once, on a throwaway PostgreSQL and Redis.

python -m benchmarks.groups [size] [arrival]
"""

import argparse
import os

import django

from benchmarks.groups import arrival
from tests.support.service import full_service


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=["size", "arrival"])
    parser.add_argument("--members", type=int, default=500)
    parser.add_argument("--students", type=int, default=30)
    arguments = parser.parse_args()
    with full_service(DOMINOES_RATE_LIMITS="on") as service:
        if "size" in arguments.parts:
            os.environ.update(service.environment)
            django.setup()
            from benchmarks.groups import size  # Models load only after the setup.

            size.report(service, arguments.members)
        if "arrival" in arguments.parts:
            arrival.report(service, arguments.students)


main()
