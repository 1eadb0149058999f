"""A tournament's entrants by seed, with its results as the plain values that the formats work on."""

from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter

from ladders.queries import ratings_of
from tournaments import matches
from tournaments.formats import SWISS
from tournaments.formats.round_robin import rounds_to_meet_everyone
from tournaments.history import History, Pairing, Result
from tournaments.models import Entrant, Place, Tournament
from tournaments.queries.lookups import entrants_of


@dataclass(frozen=True)
class SeededEntrants:
    """The entrants by seed, and what has been decided between them."""

    entrants: dict[int, Entrant]
    history: History


def load_seeded(tournament: Tournament) -> SeededEntrants:
    """Before the start, the active entrants in the order of entry."""
    entrants = entrants_of(tournament)
    if tournament.started_at is None:
        return _seeded(tournament, list(entrants.filter(status=Entrant.Status.ACTIVE)))
    return _seeded(tournament, list(entrants.order_by("seed")), _results(tournament))


def seed_for_start(tournament: Tournament) -> SeededEntrants:
    """The seeds as they would be if an open tournament started now. Ties go to the earlier entry."""
    entrants = [
        entrant
        for entrant in load_seeded(tournament).entrants.values()
        if all(player.may_play for player in entrant.members)
    ]
    if tournament.seeding == Tournament.Seeding.LOT:
        entrants.sort(key=lambda entrant: entrant.lot)
    elif tournament.seeding == Tournament.Seeding.MANUAL:
        entrants.sort(key=lambda entrant: (entrant.seed is None, entrant.seed or 0))
    else:
        players = [player for entrant in entrants for player in entrant.members]
        ratings = ratings_of(tournament.ladder or tournament.variant, players)

        def strongest_first(entrant: Entrant) -> tuple[bool, float]:
            known = [ratings[player.pk] for player in entrant.members if player.pk in ratings]
            return not known, -sum(known) / max(len(known), 1)

        entrants.sort(key=strongest_first)
    return _seeded(tournament, entrants)


def obstacle_to_start(tournament: Tournament, entrant_count: int) -> str:
    """Why it cannot be played by this many entrants, or "" if it can."""
    if entrant_count < tournament.rules.sides:
        return f"It needs at least {tournament.rules.sides} entrants, not {entrant_count}."
    most = rounds_to_meet_everyone(entrant_count)
    if tournament.format == SWISS and (tournament.rounds or 0) > most:
        return (
            f"{entrant_count} entrants can play at most {most} Swiss rounds, not {tournament.rounds}. "
            "Set fewer rounds or let more enter."
        )
    return ""


def blank_history(tournament: Tournament, entrant_count: int) -> History:
    return History(entrant_count, tournament.rules.sides, tournament.rounds or 0)


def _seeded(
    tournament: Tournament, entrants: list[Entrant], results: tuple[Result, ...] = ()
) -> SeededEntrants:
    by_seed = dict(enumerate(entrants, start=1))

    def having(status: str) -> frozenset[int]:
        return frozenset(seed for seed, entrant in by_seed.items() if entrant.status == status)

    history = replace(
        blank_history(tournament, len(entrants)),
        results=results,
        withdrawn=having(Entrant.Status.WITHDRAWN),
        disqualified=having(Entrant.Status.DISQUALIFIED),
    )
    return SeededEntrants(by_seed, history)


def _results(tournament: Tournament) -> tuple[Result, ...]:
    places = (
        Place.objects.filter(match__tournament=tournament, rank__isnull=False)
        .order_by("match_id", "number")
        .values_list("match__round", "match__bracket", "match__position", "entrant__seed", "rank", "score")
    )
    results = []
    for (number, bracket, position), rows in groupby(places, key=itemgetter(0, 1, 2)):
        *_, seeds, ranks, scores = zip(*rows, strict=True)
        results.append(Result(number, Pairing(seeds, bracket, position), ranks, matches.differences(scores)))
    return tuple(results)
