"""What one process knows of the service's own delays, so that no clock is charged for them."""

import threading
from datetime import datetime, timedelta

from django.utils import timezone

# A move or an inbox that takes longer than this counts as an outage.
SLOWEST_FAIR_REPLY = timedelta(seconds=1)


class Witness:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._in_hand: dict[object, datetime] = {}
        self._disrupted_since: datetime | None = None
        self._making_good: datetime | None = None

    def arrival(self) -> datetime:
        """Until a disruption has been made good, a move counts as having come when it began."""
        return _earliest(timezone.now(), self._disrupted_since, self._making_good)

    def begin(self, request: object) -> None:
        with self._lock:
            self._in_hand[request] = timezone.now()

    def end(self, request: object, failed: bool) -> None:
        with self._lock:
            began = self._in_hand.pop(request)
            if failed or timezone.now() - began > SLOWEST_FAIR_REPLY:
                self._disrupted_since = _earliest(began, self._disrupted_since)

    def disrupt(self, since: datetime | None = None) -> None:
        with self._lock:
            self._disrupted_since = _earliest(timezone.now(), since, self._disrupted_since)

    def testify(self, make_good: bool) -> tuple[datetime, datetime | None]:
        """The moment up to which all is settled, and the start of a disruption to make good now."""
        with self._lock:
            if make_good and self._disrupted_since:
                self._making_good = _earliest(self._disrupted_since, self._making_good)
                self._disrupted_since = None
            oldest = next(iter(self._in_hand.values()), None)
            return _earliest(timezone.now(), oldest, self._disrupted_since), self._making_good

    def made_good(self) -> None:
        self._making_good = None


def _earliest(moment: datetime, *others: datetime | None) -> datetime:
    return min(moment, *(other or moment for other in others))
