"""Named locks, which keep a periodic task from overlapping itself and show that a process is still there."""

import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

from django.db import DatabaseError, InterfaceError, connection

PATIENCE_SECONDS = 30

# The server ends a session that stays idle with the lock. The reply is the setting to put back afterwards.
_TAKE = """
    SELECT current_setting('idle_session_timeout'),
           CASE WHEN pg_try_advisory_lock(%s) THEN set_config('idle_session_timeout', %s, false) END
"""
_RELEASE = "SELECT pg_advisory_unlock(%s), set_config('idle_session_timeout', %s, false)"

_lapses_at: dict[str, float] = {}
_changing = threading.Lock()


def single_flight(name: str, patience: float = PATIENCE_SECONDS) -> AbstractContextManager[bool]:
    """Yields whether the caller got the lock. It never waits, and a holder's death frees it.

    So does a hang of `patience` seconds. So the lock only saves work, and two holders must be harmless.
    """
    return (_in_database if connection.vendor == "postgresql" else _in_process)(name, patience)


@contextmanager
def _in_database(name: str, patience: float) -> Iterator[bool]:
    usual_timeout, taken = _ask(_TAKE, _key(name), f"{patience}s")
    try:
        yield taken is not None
    finally:
        if taken is not None:
            with suppress(DatabaseError, InterfaceError):  # A lost connection has let go of it already.
                _ask(_RELEASE, _key(name), usual_timeout)


@contextmanager
def _in_process(name: str, patience: float) -> Iterator[bool]:
    now = time.monotonic()
    with _changing:
        if is_free := _lapses_at.get(name, now) <= now:
            _lapses_at[name] = now + patience
    try:
        yield is_free
    finally:
        with _changing:
            if is_free and _lapses_at.get(name) == now + patience:  # Or it has been taken over.
                del _lapses_at[name]


def hold_while_connected(name: str) -> None:
    if connection.vendor == "postgresql":
        _advisory("pg_try_advisory_lock", name)


def is_held_elsewhere(name: str) -> bool:
    return connection.vendor == "postgresql" and not _advisory("pg_try_advisory_xact_lock_shared", name)


def _advisory(function: str, name: str) -> bool:
    return bool(_ask(f"SELECT {function}(%s)", _key(name))[0])


def _key(name: str) -> int:
    return zlib.crc32(name.encode())


def _ask(statement: str, *params: int | str) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(statement, params)
        return cursor.fetchone()
