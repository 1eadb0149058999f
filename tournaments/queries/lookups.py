"""Finding tournaments, entrants and matches."""

import re

from django.db.models import Count, Exists, OuterRef, Prefetch, Q, QuerySet
from django.utils import timezone

from accounts.names import name_key
from dominoes_base.refusals import Refusal
from tournaments.models import UNDER_WAY, Entrant, LogEntry, Match, MatchGame, Place, Tournament

_BARRED = (
    Q(player__banned=True) | Q(player__retired=True) | Q(partner__banned=True) | Q(partner__retired=True)
)


def list_tournaments() -> QuerySet[Tournament]:
    """Newest first, each with its `entrant_count`."""
    counted = Q(entrants__status=Entrant.Status.ACTIVE) | Q(started_at__isnull=False)
    return Tournament.objects.annotate(entrant_count=Count("entrants", filter=counted)).order_by("-id")


def get_tournament(slug: str, among: QuerySet[Tournament] | None = None) -> Tournament:
    among = Tournament.objects.all() if among is None else among
    if slug.isprintable() and (tournament := among.filter(slug=slug.lower()).first()):
        return tournament
    raise Refusal("not_found", "No tournament has that slug. List the tournaments to see theirs.")


def slugs_to_advance() -> list[str]:
    barred = Entrant.objects.filter(_BARRED, tournament=OuterRef("pk"), status=Entrant.Status.ACTIVE)
    to_start_or_tidy = Q(starts_at__lte=timezone.now()) | Exists(barred)
    due = Q(status__in=UNDER_WAY) | Q(status=Tournament.Status.OPEN) & to_start_or_tidy
    return list(Tournament.objects.filter(due).order_by("id").values_list("slug", flat=True))


def entrants_of(tournament: Tournament) -> QuerySet[Entrant]:
    return tournament.entrants.select_related("player", "partner", "awaiting").order_by("id")


def entrant_key(name: str) -> str:
    return " ".join(name.split()).casefold()


def find_entrant(tournament: Tournament, name: str) -> Entrant | None:
    """By its own name or, for a pair, by a member's."""
    if not name.isprintable():
        return None
    entrants = entrants_of(tournament)
    if entrant := entrants.filter(name_key=entrant_key(name)).first():
        return entrant
    pairs = list(entrants.filter(Q(player__name_key=name_key(name)) | Q(partner__name_key=name_key(name))))
    return pairs[0] if len(pairs) == 1 else None


def get_entrant(tournament: Tournament, name: str) -> Entrant:
    if entrant := find_entrant(tournament, name):
        return entrant
    raise Refusal("not_found", "This tournament has no entrant of that name.")


def matches_of(tournament: Tournament) -> QuerySet[Match]:
    """In the order of pairing, with their entrants and games."""
    places = Place.objects.select_related("entrant__player", "entrant__partner")
    games = MatchGame.objects.select_related("game").only(
        "match", "number", "void", "settled_at", "game__public_id", "game__status", "game__finished_at"
    )
    return tournament.matches.order_by("id").prefetch_related(
        Prefetch("places", places), Prefetch("games", games)
    )


def undecided_matches(tournament: Tournament) -> QuerySet[Match]:
    return matches_of(tournament).filter(decided_by="")


def get_match(tournament: Tournament, match_id: str) -> Match:
    if re.fullmatch("[0-9]{1,18}", match_id) and (
        match := matches_of(tournament).filter(pk=match_id).first()
    ):
        return match
    raise Refusal("not_found", "This tournament has no match with that id.")


def log_of(tournament: Tournament) -> QuerySet[LogEntry]:
    return tournament.log.select_related("by").order_by("-id")


def overdue_withdrawals(tournament: Tournament) -> dict[Entrant, str]:
    """The active entrants who may not go on, each with the reason."""
    no_shows = Count("places", filter=Q(places__forfeit=Place.Forfeit.NO_SHOW))
    due = (
        entrants_of(tournament)
        .filter(status=Entrant.Status.ACTIVE)
        .alias(no_shows=no_shows)
        .filter(_BARRED | Q(no_shows__gte=tournament.no_show_limit))
    )

    def reason(entrant: Entrant) -> str:
        for player in entrant.members:
            if not player.may_play:
                return f"{player.name} was {'banned' if player.banned else 'deleted'}."
        return f"It made no move in {tournament.no_show_limit} of its matches."

    return {entrant: reason(entrant) for entrant in due}
