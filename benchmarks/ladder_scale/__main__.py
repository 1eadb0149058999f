"""What a ladder costs with 2,000 entrants and a million results, on a throwaway PostgreSQL and Redis.

python -m benchmarks.ladder_scale [--entrants 2000] [--results 1000000]
"""

import argparse
import os
import sys
import tempfile

import django

from tests.support.servers import Postgres, Redis


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--entrants", type=int, default=2000)
    parser.add_argument("--results", type=int, default=1_000_000, help="on each ladder")
    arguments = parser.parse_args()
    with Postgres() as postgres, Redis() as redis, tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            DJANGO_SETTINGS_MODULE="dominoes_service.settings",
            DATABASE_URL=postgres.url(),
            REDIS_URL=redis.url,
            DOMINOES_DATA_DIR=folder,
        )
        django.setup()
        from benchmarks.ladder_scale.measuring import report  # Models load only after the setup.

        return 0 if report(arguments.entrants, arguments.results) else 1


sys.exit(main())
