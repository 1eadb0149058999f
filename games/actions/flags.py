"""Small writes that leave the play of a game alone."""

from collections.abc import Collection

from django.db import transaction

from games.models import Game, Seat


@transaction.atomic
def mark_unrated(game_ids: Collection[int], reason: str) -> None:
    """An empty reason makes them rated again."""
    locked = Game.objects.filter(pk__in=game_ids).order_by("pk").select_for_update(no_key=True)
    Game.objects.filter(pk__in=locked.values("pk")).update(unrated_reason=reason[:300])


def mark_news_told(seat_ids: Collection[int]) -> None:
    if seat_ids:
        # Waiting for a seat could deadlock with a change to several games. At worst news is told twice.
        with transaction.atomic():
            free = Seat.objects.filter(pk__in=seat_ids).select_for_update(skip_locked=True, no_key=True)
            Seat.objects.filter(pk__in=free.values("pk")).update(news=False)
