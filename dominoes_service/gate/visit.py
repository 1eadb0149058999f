"""Requests that wait, and the lot in which they do. A parked request has no thread and no connection."""

import asyncio
import math
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from typing import Any

from django.conf import settings
from django.utils import timezone

from accounts.limits import Quota
from accounts.models import Player
from dominoes_service.api.problems import unavailable

VISIT = "dominoes.visit"


class Visit:
    """One request, across the several runs of its view. The view's thread calls these methods."""

    __slots__ = (
        "arrived_at",
        "caller",
        "is_parked",
        "key_checked_at",
        "key_holder",
        "lot",
        "memo",
        "seeker",
        "topic",
        "wait_ends",
        "woken",
    )

    def __init__(self, lot: "Lot | None", arrived_at: datetime | None = None) -> None:
        self.lot = lot
        self.arrived_at = arrived_at or timezone.now()
        self.memo: Any = None  # What the view keeps from its first run.
        self.key_holder: Player | None = None
        self.key_checked_at = -math.inf
        self.topic = self.caller = ""
        self.seeker: int | None = None
        self.wait_ends = 0.0
        self.is_parked = False
        self.woken = asyncio.Event()

    def listen(self, topic: str) -> None:
        """Call this before looking, so that no change can fall between the look and the wait."""
        if self.lot and not self.topic:
            self.lot.listen(self, topic)

    def seek(self, player_id: int) -> None:
        """The player counts as being there for ladder games, now and for as long as this waits."""
        if self.lot and self.seeker is None:
            self.lot.seek(self, player_id)

    def park(self, seconds: float, caller: str, quota: Quota) -> bool:
        if not (self.lot and seconds) or self.lot.is_closing:
            return False
        if not self.caller:
            self.lot.admit(self, caller, quota, seconds)
        self.is_parked = time.time() < self.wait_ends
        return self.is_parked


class Lot:
    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.is_closing = False
        self._loop = loop
        self._lock = threading.Lock()
        self._by_topic: defaultdict[str, set[Visit]] = defaultdict(set)
        self._by_caller: defaultdict[str, set[Visit]] = defaultdict(set)
        self._crowded: set[str] = set()
        self._elsewhere: list[Mapping[str, list[float]]] = []
        self._seeking: set[Visit] = set()
        self._sought: set[int] = set()
        self._count = 0

    @property
    def count(self) -> int:
        return self._count

    def listen(self, visit: Visit, topic: str) -> None:
        with self._lock:
            visit.topic = topic
            self._by_topic[topic].add(visit)

    def seek(self, visit: Visit, player_id: int) -> None:
        with self._lock:
            visit.seeker = player_id
            self._seeking.add(visit)
            self._sought.add(player_id)

    def admit(self, visit: Visit, caller: str, quota: Quota, seconds: float) -> None:
        with self._lock:
            if self._count >= settings.MAX_PARKED_POLLS:
                raise unavailable("The service has as many waiting requests as it can hold.")
            ends = [other.wait_ends for other in self._by_caller.get(caller, ())]
            ends += [end for process in self._elsewhere for end in process.get(caller, ())]
            quota.check(len(ends), frees_in=min(ends, default=0) - time.time() + 0.5)
            visit.caller, visit.wait_ends = caller, time.time() + seconds
            self._by_caller[caller].add(visit)
            self._count += 1
            if len(self._by_caller[caller]) > 1:
                self._crowded.add(caller)

    def leave(self, visit: Visit) -> None:
        with self._lock:
            self._seeking.discard(visit)
            if visit.topic:
                _discard(self._by_topic, visit.topic, visit)
            if visit.caller:
                _discard(self._by_caller, visit.caller, visit)
                self._count -= 1
                if len(self._by_caller.get(visit.caller, ())) < 2:
                    self._crowded.discard(visit.caller)

    def wake(self, topics: Collection[str]) -> None:
        with self._lock:
            visits = [visit for topic in topics for visit in self._by_topic.get(topic, ())]
        if visits:
            self._loop.call_soon_threadsafe(_wake, visits)

    def close(self) -> None:
        """Let every waiting request answer now, and no more wait."""
        self.is_closing = True
        with self._lock:
            topics = list(self._by_topic)
        self.wake(topics)

    def take_seekers(self) -> set[int]:
        with self._lock:
            sought, self._sought = self._sought, set()
            return sought | {visit.seeker for visit in self._seeking if visit.seeker}

    def crowds(self) -> dict[str, list[float]]:
        """For the other processes. Callers with one request here, which is nearly all, are left out."""
        with self._lock:
            crowded = self._crowded if settings.RATE_LIMITS else ()
            return {caller: [visit.wait_ends for visit in self._by_caller[caller]] for caller in crowded}

    def learn_crowds(self, elsewhere: Iterable[Mapping[str, list[float]]]) -> None:
        self._elsewhere = list(elsewhere)


def _discard(index: dict[str, set[Visit]], key: str, visit: Visit) -> None:
    index[key].discard(visit)
    if not index[key]:
        del index[key]


def _wake(visits: list[Visit]) -> None:
    for visit in visits:
        visit.woken.set()
