"""SQLite, with this process's transactions queued on a lock.

Left to itself a blocked writer sleeps and retries, which makes the slowest moves many times slower.
"""

import threading
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

_writer = threading.Lock()


class DatabaseWrapper(base.DatabaseWrapper):
    _is_writer = False

    def _start_transaction_under_autocommit(self) -> None:
        if not _writer.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"]):
            raise OperationalError("database is locked")
        self._is_writer = True
        try:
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
        if self._is_writer:
            self._is_writer = False
            _writer.release()
