"""Long polls, which wait with no thread and no database connection.

The gate gives each request a `RequestState`. A view that may wait first listens to a topic, then looks, and
if there is nothing yet asks to be parked. The gate then holds back the reply, and runs the view again when
`ParkedPolls` wakes the topic or the wait ends. Listening comes first so that no change can fall between.
"""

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
from dominoes_base.refusals import Refusal

STATE = "dominoes.request_state"


class RequestState:
    """One request, across the several runs of its view. The view's thread calls these methods."""

    __slots__ = (
        "arrived_at",
        "caller",
        "is_parked",
        "key_checked_at",
        "key_holder",
        "memo",
        "polls",
        "seeker",
        "topic",
        "wait_ends",
        "woken",
    )

    def __init__(self, polls: "ParkedPolls | None", arrived_at: datetime | None = None) -> None:
        self.polls = polls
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
        if self.polls and not self.topic:
            self.polls.listen(self, topic)

    def seek(self, player_id: int) -> None:
        """The player counts as being there for ladder games, now and for as long as this waits."""
        if self.polls and self.seeker is None:
            self.polls.seek(self, player_id)

    def park(self, seconds: float, caller: str, quota: Quota) -> bool:
        if not (self.polls and seconds) or self.polls.is_closing:
            return False
        if not self.caller:
            self.polls.admit(self, caller, quota, seconds)
        self.is_parked = time.time() < self.wait_ends
        return self.is_parked


class ParkedPolls:
    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.is_closing = False
        self._loop = loop
        self._lock = threading.Lock()
        self._by_topic: defaultdict[str, set[RequestState]] = defaultdict(set)
        self._by_caller: defaultdict[str, set[RequestState]] = defaultdict(set)
        self._with_several: set[str] = set()
        self._elsewhere: list[Mapping[str, list[float]]] = []
        self._seeking: set[RequestState] = set()
        self._sought: set[int] = set()
        self._count = 0

    @property
    def count(self) -> int:
        return self._count

    def listen(self, state: RequestState, topic: str) -> None:
        with self._lock:
            state.topic = topic
            self._by_topic[topic].add(state)

    def seek(self, state: RequestState, player_id: int) -> None:
        with self._lock:
            state.seeker = player_id
            self._seeking.add(state)
            self._sought.add(player_id)

    def admit(self, state: RequestState, caller: str, quota: Quota, seconds: float) -> None:
        with self._lock:
            if self._count >= settings.MAX_PARKED_POLLS:
                raise Refusal.unavailable("The service has as many waiting requests as it can hold.")
            ends = [other.wait_ends for other in self._by_caller.get(caller, ())]
            ends += [end for process in self._elsewhere for end in process.get(caller, ())]
            quota.check(len(ends), frees_in=min(ends, default=0) - time.time() + 0.5)
            state.caller, state.wait_ends = caller, time.time() + seconds
            self._by_caller[caller].add(state)
            self._count += 1
            if len(self._by_caller[caller]) > 1:
                self._with_several.add(caller)

    def leave(self, state: RequestState) -> None:
        with self._lock:
            self._seeking.discard(state)
            if state.topic:
                _discard(self._by_topic, state.topic, state)
            if state.caller:
                _discard(self._by_caller, state.caller, state)
                self._count -= 1
                if len(self._by_caller.get(state.caller, ())) < 2:
                    self._with_several.discard(state.caller)

    def wake(self, topics: Collection[str]) -> None:
        with self._lock:
            states = [state for topic in topics for state in self._by_topic.get(topic, ())]
        if states:
            self._loop.call_soon_threadsafe(_wake, states)

    def close(self) -> None:
        """Let every waiting request answer now, and no more wait."""
        self.is_closing = True
        with self._lock:
            topics = list(self._by_topic)
        self.wake(topics)

    def take_seekers(self) -> set[int]:
        with self._lock:
            sought, self._sought = self._sought, set()
            return sought | {state.seeker for state in self._seeking if state.seeker}

    def waiting_here(self) -> dict[str, list[float]]:
        """For the other processes. Callers with one request here, which is nearly all, are left out."""
        with self._lock:
            callers = self._with_several if settings.RATE_LIMITS else ()
            return {caller: [state.wait_ends for state in self._by_caller[caller]] for caller in callers}

    def set_waiting_elsewhere(self, elsewhere: Iterable[Mapping[str, list[float]]]) -> None:
        self._elsewhere = list(elsewhere)


def _discard(index: dict[str, set[RequestState]], key: str, state: RequestState) -> None:
    index[key].discard(state)
    if not index[key]:
        del index[key]


def _wake(states: list[RequestState]) -> None:
    for state in states:
        state.woken.set()
