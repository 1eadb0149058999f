from collections.abc import Sequence
from datetime import timedelta

from django.db.models import Case, F, FloatField, Q, QuerySet, When
from django.db.models.functions import Cast
from django.db.models.lookups import GreaterThan
from django.utils import timezone

from ladders.elo import PROVISIONAL_WIDTH
from ladders.models import Ladder, OwnerPair, Rating
from ladders.queries.ladders import current_ratings

LISTED_FOR = timedelta(days=14)
# Pages are cut on one number, so the provisional are set back by more than any two ratings differ.
_PROVISIONAL_SETBACK = 1_000_000.0
_MERIT = Case(
    When(GreaterThan(F("high") - F("low"), PROVISIONAL_WIDTH), then=F("low") - _PROVISIONAL_SETBACK),
    default=F("low"),
)


def standings(ladder: Ladder) -> QuerySet[Rating]:
    """The established and then the provisional, each by the low end. `ranked` numbers a slice of it."""
    return _listed(ladder).select_related("player").order_by("-merit", "pk")


def ranked(ladder: Ladder, page: Sequence[Rating]) -> Sequence[Rating]:
    """Fill in `rank` on consecutive rows of the standings."""
    if page:
        merit = page[0].merit
        ahead = _listed(ladder).filter(Q(merit__gt=merit) | Q(merit=merit, pk__lt=page[0].pk))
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
    return listed.exclude(player__owner__is_active=False).annotate(merit=_MERIT)  # type: ignore[no-redef]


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
