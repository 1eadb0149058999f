"""SQLite, with every write queued on one lock, in a transaction or not.

Left to itself a blocked writer sleeps and retries, which makes the slowest moves many times slower. And
before version 3.51.3, a write that races another connection's checkpoint can corrupt the database. A
checkpoint is part of a commit, so under this lock there is no such race.
"""

import fcntl
import os
import re
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from django.db.backends.sqlite3 import base

OTHER_PROCESS_POLL_SECONDS = 0.001

_READ = re.compile(r"\s*(SELECT\b|WITH\b(?!.*\b(INSERT|UPDATE|DELETE|REPLACE)\b))", re.IGNORECASE | re.DOTALL)
_in_process, _among_workers = threading.Lock(), threading.Lock()
_thread = threading.local()


def write_as_a_worker() -> None:
    """Workers first queue among themselves, so that a request waits for one of them at most."""
    _thread.is_worker = True


class _WriteLock:
    """One connection's. It queues behind this process's threads, then behind other processes."""

    def __init__(self, database: Path, patience: float) -> None:
        self._held: list[threading.Lock] = []
        self._patience = patience
        # Not the file itself, as closing a second descriptor of that would drop SQLite's own locks.
        self._folder = os.open(database.parent, os.O_RDONLY)
        weakref.finalize(self, os.close, self._folder)

    @property
    def is_held(self) -> bool:
        return _in_process in self._held

    def acquire(self) -> None:
        give_up_at = time.monotonic() + self._patience
        for lock in [_among_workers, _in_process] if hasattr(_thread, "is_worker") else [_in_process]:
            if not lock.acquire(timeout=max(0, give_up_at - time.monotonic())):
                break
            self._held.append(lock)
        while self.is_held and time.monotonic() < give_up_at:
            with suppress(BlockingIOError):
                return fcntl.flock(self._folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
            time.sleep(OTHER_PROCESS_POLL_SECONDS)
        self.release()
        error = sqlite3.OperationalError("database is locked")
        error.sqlite_errorcode = sqlite3.SQLITE_BUSY
        raise error

    def release(self) -> None:
        if self.is_held:
            fcntl.flock(self._folder, fcntl.LOCK_UN)
        while self._held:
            self._held.pop().release()

    @contextmanager
    def held(self) -> Iterator[None]:
        try:
            self.acquire()
            yield
        finally:
            self.release()


class _Cursor(base.SQLiteCursorWrapper):
    lock: _WriteLock
    # A write with RETURNING commits only when its last row is read, so they are all read under the lock.
    _returned: Iterator[Any] | None = None

    def execute(self, query: str, params: Any = None) -> Any:
        self._returned = None
        if self.lock.is_held or _READ.match(query):
            return super().execute(query, params)
        with self.lock.held():
            super().execute(query, params)
            self._returned = iter(super().fetchall())
        return self

    def executemany(self, query: str, param_list: Any) -> Any:
        if self.lock.is_held:
            return super().executemany(query, param_list)
        with self.lock.held():
            return super().executemany(query, param_list)

    def __iter__(self) -> Any:
        return self._returned or self

    def fetchone(self) -> Any:
        return next(iter(self), None)

    def fetchmany(self, size: int | None = 1) -> list[Any]:
        return list(islice(self, size))

    def fetchall(self) -> list[Any]:
        return list(self)


class DatabaseWrapper(base.DatabaseWrapper):
    _lock: _WriteLock | None = None

    def get_new_connection(self, conn_params: Any) -> Any:
        connection = super().get_new_connection(conn_params)
        self._lock = _WriteLock(Path(conn_params["database"]), conn_params["timeout"])
        return connection

    def create_cursor(self, name: Any = None) -> Any:
        cursor = self.connection.cursor(factory=_Cursor)
        cursor.lock = self._lock
        return cursor

    def _start_transaction_under_autocommit(self) -> None:
        assert self._lock is not None
        try:
            with self.wrap_database_errors:
                self._lock.acquire()
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._stop_writing()
            raise

    def set_autocommit(self, autocommit: bool, *args: Any, **kwargs: Any) -> None:
        # Every transaction ends here, before its on-commit hooks run, or else in `close`.
        if autocommit:
            self._stop_writing()
        super().set_autocommit(autocommit, *args, **kwargs)

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._stop_writing()

    def _stop_writing(self) -> None:
        if self._lock:
            self._lock.release()
