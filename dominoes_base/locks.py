"""Named locks, which keep a periodic task from overlapping itself and show that a process is still there."""

import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import DatabaseError, connection

_in_process: dict[str, threading.Lock] = {}


@contextmanager
def single_flight(name: str) -> Iterator[bool]:
    """Yields whether the caller got the lock. It never waits, and a holder's death frees it."""
    if connection.vendor != "postgresql":
        lock = _in_process.setdefault(name, threading.Lock())
        held = lock.acquire(blocking=False)
        try:
            yield held
        finally:
            if held:
                lock.release()
        return
    held = _advisory("pg_try_advisory_lock", name)
    try:
        yield held
    finally:
        if held:
            with suppress(DatabaseError):  # A lost connection has let go of it already.
                _advisory("pg_advisory_unlock", name)


def hold_while_connected(name: str) -> None:
    if connection.vendor == "postgresql":
        _advisory("pg_try_advisory_lock", name)


def is_held_elsewhere(name: str) -> bool:
    return connection.vendor == "postgresql" and not _advisory("pg_try_advisory_xact_lock_shared", name)


def _advisory(function: str, name: str) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s)", [zlib.crc32(name.encode())])
        return bool(cursor.fetchone()[0])
