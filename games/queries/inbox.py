"""What a player has to do and to know."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import orjson

from dominoes_base import sql
from games.models import Game
from games.queries.loading import games_by_id

RECENT = timedelta(minutes=5)
MAX_FINISHED = 100

_LIVE_OR_NEWS = """
    SELECT s.id, s.news, s.taken, g.id, g.public_id, g.status, g.turn,
           s.number = g.to_move AND g.duty = '', s.ended_at IS NULL OR s.ended_at > %s
    FROM games_seat s JOIN games_game g ON g.id = s.game_id
    WHERE s.player_id = %s AND (s.ended_at IS NULL OR s.news) ORDER BY g.id
"""
_FINISHED = f"""
    SELECT g.public_id, s.side, g.result FROM (
        SELECT game_id, side, ended_at FROM games_seat
        WHERE player_id = %s AND ended_at > %s AND rank IS NOT NULL
        ORDER BY ended_at DESC LIMIT {MAX_FINISHED}
    ) s JOIN games_game g ON g.id = s.game_id ORDER BY s.ended_at DESC, g.id DESC
"""


class Finished(NamedTuple):
    public_id: str
    side: int
    result: dict[str, Any]


@dataclass
class InboxSummary:
    """The inbox in outline: enough to decide whether a poll should wait."""

    due: list[int] = field(default_factory=list)
    playing: list[str] = field(default_factory=list)
    invitations: list[str] = field(default_factory=list)
    seats_with_news: list[int] = field(default_factory=list)
    has_recent_news: bool = False


def summarise(player_id: int, skip: Collection[tuple[str, int]], now: datetime) -> InboxSummary:
    seen = InboxSummary()
    found = sql.read(_LIVE_OR_NEWS, sql.timestamp(now - RECENT), player_id)
    for seat_id, news, taken, game_id, public_id, status, turn, is_due, is_recent in found:
        if news:
            seen.seats_with_news.append(seat_id)
            seen.has_recent_news |= bool(is_recent)
        if status == Game.Status.PLAYING:
            seen.playing.append(public_id)
            if is_due and (public_id, turn) not in skip:
                seen.due.append(game_id)
        elif status == Game.Status.WAITING and not taken:
            seen.invitations.append(public_id)
    return seen


def due_games(player_id: int, ids: Collection[int]) -> list[Game]:
    """Those of the games in which it is still the player's turn, least time left first."""
    due = [
        game
        for game in games_by_id(ids)
        if game.to_move is not None and not game.duty and game.seating[game.to_move].player_id == player_id
    ]
    return sorted(due, key=lambda game: game.deadline or game.changed_at)


def recently_finished(player_id: int, now: datetime) -> list[Finished]:
    found = sql.read(_FINISHED, player_id, sql.timestamp(now - RECENT))
    return [Finished(public_id, side, orjson.loads(result)) for public_id, side, result in found]
