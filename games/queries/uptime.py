"""Whether the service was there to take a move."""

from datetime import datetime, timedelta

from django.db.models import Min

from games.models import Heartbeat
from games.notify import SENDER

BEAT_SECONDS = 0.25
MISSED_BEATS = timedelta(seconds=3 * BEAT_SECONDS)


def settled_at() -> datetime | None:
    """Deadlines up to this moment may be judged: every move sent before it has been dealt with.

    It stands still while any API process is down, behind or shedding, until that is made good.
    """
    moment: datetime | None = Heartbeat.objects.aggregate(moment=Min("settled_at"))["moment"]
    return moment


def missed_by_own_fault(deadline: datetime, arrived_at: datetime) -> bool:
    """Whether a move came after its deadline with no sign of trouble on our side."""
    if arrived_at <= deadline:
        return False
    settled = dict(Heartbeat.objects.values_list("process", "settled_at"))
    # This process is plainly alive. Another may have died since its last beat, with the move in its hands.
    if SENDER in settled and settled[SENDER] >= arrived_at - MISSED_BEATS:
        settled[SENDER] = arrived_at
    return bool(settled) and min(settled.values()) >= deadline


def charged_until(arrived_at: datetime) -> datetime:
    """When a move's clock stops: on its arrival, or when trouble began that is not yet made good."""
    settled = settled_at()
    return settled if settled and settled < arrived_at - MISSED_BEATS else arrived_at
