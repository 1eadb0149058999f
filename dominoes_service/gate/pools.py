"""Bounded pools of threads that run Django. Moves have their own, so that pages cannot hold them up."""

import asyncio
import contextvars
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from django.db import connection

T = TypeVar("T")

LONGEST_QUEUE_SECONDS = 2.0


class WorkerPool:
    def __init__(self, name: str, threads: int, most_queued: int) -> None:
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix=name)
        self._threads = asyncio.Semaphore(threads)
        self._most_queued = most_queued
        self._queued: dict[object, float] = {}
        self._connected = threading.local()
        self._database_lost_at = 0.0

    @property
    def queued(self) -> int:
        return len(self._queued)

    def is_overloaded(self) -> bool:
        oldest = next(iter(self._queued.values()), None)
        if oldest is None:
            return False
        return len(self._queued) >= self._most_queued or time.monotonic() - oldest > LONGEST_QUEUE_SECONDS

    def forget_connections(self) -> None:
        """After the database has been away, so that no thread fails a request on a dead connection."""
        self._database_lost_at = time.monotonic()

    async def run(self, work: Callable[..., T], *args: Any) -> T:
        ticket = object()
        self._queued[ticket] = time.monotonic()
        try:
            await self._threads.acquire()
        finally:
            del self._queued[ticket]
        try:
            context = contextvars.copy_context()
            return await asyncio.get_running_loop().run_in_executor(
                self._pool, self._run, context, work, args
            )
        finally:
            self._threads.release()

    def _run(self, context: contextvars.Context, work: Callable[..., T], args: tuple[Any, ...]) -> T:
        if getattr(self._connected, "since", 0.0) < self._database_lost_at:
            self._connected.since = time.monotonic()
            connection.close()
        return context.run(work, *args)
