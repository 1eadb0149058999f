from collections.abc import Sequence
from datetime import timedelta

from django.db.models import F, FloatField, Q, QuerySet
from django.db.models.functions import Cast
from django.utils import timezone

from ladders.models import Ladder, OwnerPair, Rating
from ladders.queries.ladders import current_ratings

LISTED_FOR = timedelta(days=14)
STANDINGS_ORDER = ("-low", "pk")


def standings(ladder: Ladder) -> QuerySet[Rating]:
    """Best first, by the low end of the interval. `ranked` numbers a slice of it."""
    listed = current_ratings().filter(
        ladder=ladder,
        games__gt=0,
        last_played_at__gte=timezone.now() - LISTED_FOR,
        player__banned=False,
        player__retired=False,
    )
    return listed.select_related("player").order_by(*STANDINGS_ORDER)


def ranked(ladder: Ladder, page: Sequence[Rating]) -> Sequence[Rating]:
    """Fill in `rank` on consecutive rows of the standings."""
    if page:
        ahead = standings(ladder).filter(Q(low__gt=page[0].low) | Q(low=page[0].low, pk__lt=page[0].pk))
        for rank, rating in enumerate(page, start=ahead.count() + 1):
            rating.rank = rank
    return page


def top(ladder: Ladder, count: int) -> list[Rating]:
    """The first rows of the standings, with `rank`."""
    leaders = list(standings(ladder)[:count])
    for rank, rating in enumerate(leaders, start=1):
        rating.rank = rank
    return leaders


def owner_pairs() -> QuerySet[OwnerPair]:
    """Most forfeits first, each with its `forfeit_rate`, from 0 to 1."""
    pairs = OwnerPair.objects.filter(games__gt=0).select_related("ladder", "owner", "rival")
    return pairs.annotate(forfeit_rate=Cast("forfeits", FloatField()) / F("games")).order_by(
        "-forfeits", "pk"
    )
