"""Time in which the service could not take a move is given back before any deadline is judged."""

import logging
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, Value
from django.db.models.functions import Greatest
from django.utils import timezone

from dominoes_base.locks import hold_while_connected, is_held_elsewhere
from games.models import Game, Heartbeat

logger = logging.getLogger(__name__)

# A process that has not beaten for this long is, or was, down.
SILENCE = timedelta(seconds=2)
# Making good touches every live game, so a lasting fault does it only this often.
RECOVERY_PAUSE = timedelta(seconds=1)
# Players are promised 15 s from recovery. The rest covers the recovery's own commit.
GRACE = timedelta(seconds=16)


def beat(
    process: str, settled_at: datetime, disrupted_since: datetime | None = None, parked: Any = None
) -> list[Heartbeat]:
    """Vouch for the service up to `settled_at`, having made good any gap. Returns the other processes."""
    hold_while_connected(f"heartbeat:{process}")
    now = timezone.now()
    beats = list(Heartbeat.objects.all())
    others = [each for each in beats if each.process != process]
    silent = [each for each in beats if now - each.beat_at > SILENCE]
    # A dead process drops its callers, who go elsewhere. One that hangs keeps them, so its outage goes on.
    hung = [each for each in silent if is_held_elsewhere(f"heartbeat:{each.process}")]
    gaps = [each.settled_at for each in silent if each not in hung]
    if hung and now - max(each.recovered_at for each in beats) > RECOVERY_PAUSE:
        gaps += [each.settled_at for each in hung]
    if len(others) == len(beats):
        # A new process cannot know whether it replaces one that has only just died.
        gaps.append(min((each.settled_at for each in beats), default=now))
    if disrupted_since:
        gaps.append(disrupted_since)
    fields = {"beat_at": now, "settled_at": settled_at, "parked": parked or {}}
    if gaps:
        _recover(process, min(gaps), fields, [each.process for each in hung])
    else:
        Heartbeat.objects.filter(process=process).update(**fields)
    return others


@transaction.atomic
def _recover(process: str, since: datetime, fields: dict[str, Any], hung: list[str]) -> None:
    # Processes recover one at a time, and each gives back only what the one before has not.
    list(Heartbeat.objects.select_for_update().order_by("pk").values_list("pk"))
    given_back_until = max([since, *Heartbeat.objects.values_list("recovered_at", flat=True)])
    now = timezone.now()
    lost = max(timedelta(0), now - given_back_until)
    affected = Game.objects.filter(status=Game.Status.PLAYING, duty="", deadline__gt=since)
    locked = affected.order_by("pk").select_for_update(no_key=True)
    count = Game.objects.filter(pk__in=locked.values("pk")).update(
        deadline=Greatest(F("deadline") + lost, Value(now + GRACE))
    )
    # Only the rows that this recovery covers: one that fell silent meanwhile is the next one's.
    Heartbeat.objects.filter(beat_at__lt=fields["beat_at"] - SILENCE).exclude(process__in=hung).delete()
    Heartbeat.objects.update_or_create(process=process, defaults=fields | {"recovered_at": now})
    if count:
        logger.warning("Gave %.1f s back to the clocks of %d games.", lost.total_seconds(), count)
