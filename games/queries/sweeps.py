"""Whether the periodic tasks that play depends on are running."""

import time
from datetime import timedelta
from typing import NamedTuple

from games import service_clock
from games.models import LostTime, Sweep
from games.timekeeping import Cause, Loss, extend

_LOADED_AT = time.monotonic()


class Watched(NamedTuple):
    task: str
    patience: timedelta


WATCHED = {
    "timeouts": Watched("games.sweep", timedelta(seconds=10)),
    "matchmaking": Watched("ladders.match", timedelta(seconds=20)),
    "tournaments": Watched("tournaments.sweep", timedelta(seconds=20)),
}


class SweepState(NamedTuple):
    silent_seconds: float
    has_stopped: bool


def sweep_states() -> dict[str, SweepState]:
    """By name. A sweep has lost time given back as a player has, and the grace after a start or an outage."""
    now, finished_at = service_clock.now(), dict(Sweep.objects.values_list("task", "finished_at"))
    started_at = now - timedelta(seconds=time.monotonic() - _LOADED_AT)  # For one that has never run.
    last = {name: finished_at.get(task, started_at) for name, (task, _) in WATCHED.items()}
    lost = LostTime.objects.filter(player=None, ended_at__gte=min(last.values()))
    losses = [Loss(row.began_at, row.ended_at, Cause(row.cause)) for row in lost]
    return {
        name: SweepState(
            max(0.0, (now - since).total_seconds()),
            extend(since + WATCHED[name].patience, since, losses) < now,
        )
        for name, since in last.items()
    }
