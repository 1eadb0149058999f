from collections.abc import Sequence
from datetime import timedelta

from django.db.models import F, FloatField, Q, QuerySet
from django.db.models.functions import Cast
from django.utils import timezone

from ladders.models import MERIT, Ladder, OwnerPair, Rating
from ladders.queries.ladders import current_ratings

LISTED_FOR = timedelta(days=14)


def standings(ladder: Ladder) -> QuerySet[Rating]:
    """The established and then the provisional, each by the low end. `ranked` numbers a slice of it."""
    return _listed(ladder).select_related("player").order_by("-merit", "pk")


def ranked(ladder: Ladder, page: Sequence[Rating]) -> Sequence[Rating]:
    """Fill in `rank` on consecutive rows of the standings."""
    if page:
        merit = page[0].merit
        ahead = _listed(ladder).filter(Q(merit__gte=merit) & ~Q(merit=merit, pk__gte=page[0].pk))
        for rank, rating in enumerate(page, start=ahead.count() + 1):
            rating.rank = rank
    return page


def _listed(ladder: Ladder) -> QuerySet[Rating]:
    listed = current_ratings().filter(
        ladder=ladder,
        games__gt=0,
        last_played_at__gte=timezone.now() - LISTED_FOR,
        player__banned=False,
        player__retired=False,
    )
    return listed.exclude(player__owner__is_active=False).annotate(merit=MERIT)  # type: ignore[no-redef]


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
