from datetime import timedelta

from django.utils import timezone

from dominoes_base import sql
from games.notify import game_topic, player_topic

# A change is stamped before it commits, so each look goes back further than the one before.
SLOWEST_COMMIT = timedelta(seconds=3)

_CHANGED = """
    SELECT g.public_id, g.changed_at, s.player_id FROM games_game g
    LEFT JOIN games_seat s ON s.game_id {is_key} g.id {end_key} AND (s.news OR s.number = g.to_move)
    WHERE g.changed_at BETWEEN %s AND %s
"""


class ChangeFinder:
    """Finds in the database what the wake-ups should have said, in case one was lost."""

    def __init__(self) -> None:
        self._looked_at = timezone.now()
        self._known: set[tuple[object, ...]] = set()

    def topics_since_last_look(self, at_least_old: timedelta) -> set[str]:
        now = timezone.now() - at_least_old
        since = min(self._looked_at, now) - SLOWEST_COMMIT
        changes = set(sql.read(_CHANGED, sql.timestamp(since), sql.timestamp(now)))
        new, self._looked_at, self._known = changes - self._known, now, changes
        return {game_topic(game) for game, _, _ in new} | {
            player_topic(player) for *_, player in new if player
        }
