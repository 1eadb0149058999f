"""The threads for everything but moves and inboxes.

They share the interpreter with play. So while moves are being made, a caller who has had a second of it may
have only a fifth of it from then on.
"""

import asyncio
import contextvars
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from dominoes_service.gate.heartbeat import Heartbeat
from dominoes_service.gate.queues import FairQueue

T = TypeVar("T")

THREADS = 6
THREADS_FOR_A_CALLER = 2
SHARE = 0.2
BURST_SECONDS = 1.0
PLAY_LASTS_SECONDS = 1.0


class PagePool:
    def __init__(self, heartbeat: Heartbeat) -> None:
        self.queue = FairQueue(THREADS_FOR_A_CALLER, THREADS)
        self._heartbeat = heartbeat
        self._threads = ThreadPoolExecutor(THREADS, thread_name_prefix="pages")
        self._paid_at: dict[Hashable, float] = {}  # When each caller's share will have covered what it used.
        self._play_until = 0.0

    def make_way_for_play(self) -> None:
        self._play_until = time.monotonic() + PLAY_LASTS_SECONDS

    async def run(self, caller: Hashable, work: Callable[..., T], *args: Any) -> T:
        async with self.queue.turn_of(caller):
            may_run_at = min(self._paid_at.get(caller, 0) - BURST_SECONDS / SHARE, self._play_until)
            if may_run_at > time.monotonic():
                await asyncio.sleep(may_run_at - time.monotonic())
            job = self._threads.submit(contextvars.copy_context().run, self._timed, work, args)
            result, cpu_seconds = await asyncio.wrap_future(job)
            self._charge(caller, cpu_seconds)
            return result

    def _timed(self, work: Callable[..., T], args: tuple[Any, ...]) -> tuple[T, float]:
        began = time.thread_time()
        self._heartbeat.check_connection()
        return work(*args), time.thread_time() - began

    def _charge(self, caller: Hashable, cpu_seconds: float) -> None:
        now = time.monotonic()
        if now < self._play_until:
            self._paid_at[caller] = max(now, self._paid_at.pop(caller, now)) + cpu_seconds / SHARE
        # The longest unseen come first.
        while self._paid_at and self._paid_at[oldest := next(iter(self._paid_at))] < now:
            del self._paid_at[oldest]
