"""Points and tie-breaks. They are exact fractions, so that thirds of a point tie when they should."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import permutations

from tournaments import matches
from tournaments.history import History

TIE_BREAKS = ("buchholz", "sonneborn_berger", "head_to_head", "points_difference")

# Fractions are slow to add, so sums are whole numbers of small parts. A match has 1 to 4 opponents, which
# share its weight, and what is taken from each is a number of halves.
_WEIGHT = 12
_POINT = 2 * _WEIGHT


@dataclass
class Standing:
    entrant: int
    rank: int = 0
    points: Fraction = Fraction(0)
    buchholz: Fraction = Fraction(0)
    sonneborn_berger: Fraction = Fraction(0)
    head_to_head: Fraction = Fraction(0)
    points_difference: Fraction = Fraction(0)
    wins: int = 0
    ties: int = 0
    losses: int = 0
    byes: int = 0


def rank_entrants(
    history: History, bye_points: int, progress: Mapping[int, int] | None = None
) -> list[Standing]:
    """Best first: by points and tie-breaks, or by `progress` through a bracket. The disqualified are last."""
    table = {entrant: Standing(entrant) for entrant in history.entrants}
    _add_counts(table, history)
    _add_points_and_tie_breaks(table, history, bye_points)

    def merit(row: Standing) -> tuple[Fraction | int, ...]:
        eligible = row.entrant not in history.disqualified
        if progress is not None:
            return eligible, progress[row.entrant]
        return eligible, row.points, *(getattr(row, name) for name in TIE_BREAKS)

    rows = sorted(table.values(), key=merit, reverse=True)
    for place, row in enumerate(rows):
        level = place > 0 and merit(rows[place - 1]) == merit(row)
        row.rank = rows[place - 1].rank if level else place + 1
    return rows


def _add_counts(table: Mapping[int, Standing], history: History) -> None:
    for result in history.results:
        for entrant, rank in zip(result.pairing.entrants, result.ranks, strict=True):
            row = table[entrant]
            if result.pairing.is_bye:
                row.byes += 1
            elif rank > 1:
                row.losses += 1
            elif result.ranks.count(1) == 1:
                row.wins += 1
            else:
                row.ties += 1


def _add_points_and_tie_breaks(table: Mapping[int, Standing], history: History, bye_points: int) -> None:
    points = {entrant: row.byes * bye_points * _POINT for entrant, row in table.items()}
    buchholz, berger, direct, difference = (dict.fromkeys(table, 0) for _ in range(4))
    encounters = []
    for result in history.results:
        entrants, scores = result.pairing.entrants, result.scores
        for index, other, weight, taken in _encounters(result.ranks):
            encounters.append((entrants[index], entrants[other], weight, taken))
            points[entrants[index]] += taken
            if scores:
                difference[entrants[index]] += weight * (scores[index] - scores[other])
    for entrant, opponent, weight, taken in encounters:
        buchholz[entrant] += weight * points[opponent]
        berger[entrant] += taken * points[opponent]
    level = {entrant: (points[entrant], buchholz[entrant], berger[entrant]) for entrant in table}
    for entrant, opponent, _, taken in encounters:
        if level[entrant] == level[opponent]:
            direct[entrant] += taken
    for entrant, row in table.items():
        row.points = Fraction(points[entrant], _POINT)
        row.buchholz = Fraction(buchholz[entrant], _WEIGHT * _POINT)
        row.sonneborn_berger = Fraction(berger[entrant], _POINT * _POINT)
        row.head_to_head = Fraction(direct[entrant], _POINT)
        row.points_difference = Fraction(difference[entrant], _WEIGHT)


@cache
def _encounters(ranks: tuple[int, ...]) -> list[tuple[int, int, int, int]]:
    """Each side of a match with each opponent, that opponent's weight, and the points taken from it."""
    opponents = len(ranks) - 1
    return [
        (index, other, _WEIGHT // opponents, int(_POINT * matches.share(ranks, index, other) / opponents))
        for index, other in permutations(range(len(ranks)), 2)
    ]
