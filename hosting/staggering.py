"""Keeps the embedded service's hosted workers from all wanting the API's interpreter at once."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class Stagger:
    """A step starts when the one before has ended or has had its head start. So quick bots' turns go one
    by one, and a slow or hung one holds up the next for no longer than that."""

    def __init__(self, head_start: float) -> None:
        self._head_start, self._line = head_start, threading.Lock()
        self._latest_ended, self._next_at = threading.Event(), 0.0

    @contextmanager
    def step(self) -> Iterator[None]:
        with self._line:
            self._latest_ended.wait(self._next_at - time.monotonic())
            ended = self._latest_ended = threading.Event()
            self._next_at = time.monotonic() + self._head_start
        try:
            yield
        finally:
            ended.set()
