"""What a command needs before it starts. Each lack is named in one line."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

import redis
from django.conf import settings
from django.core.management import CommandError
from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.executor import MigrationExecutor

from games.notify import redis_client


def require_redis() -> None:
    try:
        redis_client().ping()
    except redis.RedisError as error:
        raise CommandError(f"Cannot use Redis at REDIS_URL: {error}") from None


def require_shared_stores() -> None:
    """For `serve`, `worker` and `beat`. Redis need not answer, as play goes on without it."""
    if not settings.REDIS_URL:
        raise CommandError("Separate processes talk through Redis. Set REDIS_URL, or use `up`.")
    if not is_migrated(connection):
        store = "at DATABASE_URL" if connection.vendor == "postgresql" else f"in {settings.DATA_DIR}"
        raise CommandError(f"The database {store} is not ready for this version. Run `prepare` first.")
    connection.close()


def is_migrated(database: BaseDatabaseWrapper) -> bool:
    executor = MigrationExecutor(database)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


@contextmanager
def sole_use_of_data_folder() -> Iterator[None]:
    """The system lets go of the lock when its holder dies, so none is ever left behind."""
    with (settings.DATA_DIR / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CommandError(f"A service is running on {settings.DATA_DIR}. Stop it first.") from None
        yield
