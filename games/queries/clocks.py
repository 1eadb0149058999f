"""Deadlines as they stand, with the service's lost time given back. `games.timekeeping` has the rule."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from django.db.models import Case, F, When

from dominoes_base import sql
from games import service_clock
from games.models import Game, Heartbeat, LostTime
from games.timekeeping import SILENCE, Beat, Cause, Loss, clock_stops_at, extend

_LOST = sql.Rows(LostTime)
_LOST_SINCE = f"""
    SELECT {_LOST.columns("l")} FROM games_losttime l
    WHERE ended_at >= %s AND (player_id IS NULL OR player_id {{in_list}})
"""


class Clocks:
    """The clocks of some games, read in one query."""

    def __init__(self, games: Iterable[Game]) -> None:
        running = [(game.clock_from, game.mover_id) for game in games if game.clock_from]
        self._losses: defaultdict[int | None, list[Loss]] = defaultdict(list)
        if running:
            since, players = min(start for start, _ in running), {player for _, player in running if player}
            for row in _LOST.build(sql.read(_LOST_SINCE, sql.timestamp(since), list(players))):
                self._losses[row.player_id].append(Loss(row.began_at, row.ended_at, Cause(row.cause)))
        self._now = service_clock.now()

    def deadline(self, game: Game, until: datetime | None = None) -> datetime:
        assert game.deadline is not None
        if game.clock_from is None or not self._losses:
            return game.deadline
        losses = [*self._losses.get(None, ()), *self._losses.get(game.mover_id, ())]
        return extend(game.deadline, game.clock_from, losses, until)

    def time_left(self, game: Game) -> float | None:
        return None if game.to_move is None else max(0.0, (self.deadline(game) - self._now).total_seconds())


def read_beats() -> list[Beat]:
    # A process's players matter only once it is behind, and there can be thousands.
    players = Case(When(settled_at__lt=service_clock.now() - SILENCE, then=F("players")))
    rows = Heartbeat.objects.values_list("process", "beat_at", "settled_at", players)
    return [Beat(process, beat_at, mark, set(listed or ())) for process, beat_at, mark, listed in rows]


def watermark(player_id: int | None = None) -> datetime | None:
    """Deadlines up to here may be judged, by losses read afterwards. None if the service has never run."""
    beats = read_beats()
    return clock_stops_at(max(beat.watermark for beat in beats), beats, player_id) if beats else None
