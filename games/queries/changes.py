from datetime import datetime, timedelta

from django.db.models import F, Q
from django.utils import timezone

from games.models import Game, Seat
from games.notify import game_topic, player_topic

# A change is stamped before it commits, so each look goes back further than the one before.
SLOWEST_COMMIT = timedelta(seconds=3)


class ChangeFinder:
    """Finds in the database what the wake-ups should have said, in case one was lost."""

    def __init__(self) -> None:
        self._looked_at = timezone.now()
        self._known: set[tuple[int, str, datetime]] = set()

    def topics_since_last_look(self, at_least_old: timedelta) -> set[str]:
        """A game whose wake-up was lost stands still, so the newest changes can wait for the next look."""
        now = timezone.now() - at_least_old
        recent = Game.objects.filter(changed_at__range=(self._looked_at - SLOWEST_COMMIT, now))
        changes = set(recent.values_list("pk", "public_id", "changed_at"))
        new = changes - self._known
        concerned = Seat.objects.filter(
            Q(news=True) | Q(number=F("game__to_move")),
            game__in=[pk for pk, _, _ in new],
            player__isnull=False,
        )
        topics = {player_topic(player_id) for player_id in concerned.values_list("player", flat=True)}
        self._looked_at, self._known = now, changes
        return topics | {game_topic(public_id) for _, public_id, _ in new}
