"""Points and tie-breaks. They are exact fractions, so that thirds of a point tie when they should."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from tournaments import matches
from tournaments.history import History

TIE_BREAKS = ("buchholz", "sonneborn_berger", "head_to_head", "points_difference")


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
    _add_points(table, history, bye_points)
    _add_tie_breaks(table, history)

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


def _add_points(table: Mapping[int, Standing], history: History, bye_points: int) -> None:
    for result in history.results:
        for index, entrant in enumerate(result.pairing.entrants):
            row = table[entrant]
            if result.pairing.is_bye:
                row.byes += 1
                row.points += bye_points
                continue
            row.points += matches.points(result.ranks, index)
            if result.differences:
                row.points_difference += result.differences[index]
            if result.ranks[index] > 1:
                row.losses += 1
            elif matches.winner(result.ranks) == index:
                row.wins += 1
            else:
                row.ties += 1


def _add_tie_breaks(table: Mapping[int, Standing], history: History) -> None:
    taken: dict[tuple[int, int], Fraction] = defaultdict(Fraction)
    for entrant, opponent, share, weight in _encounters(history):
        table[entrant].buchholz += weight * table[opponent].points
        table[entrant].sonneborn_berger += weight * share * table[opponent].points
        taken[entrant, opponent] += weight * share
    level = {entrant: (row.points, row.buchholz, row.sonneborn_berger) for entrant, row in table.items()}
    for (entrant, opponent), points in taken.items():
        if level[entrant] == level[opponent]:
            table[entrant].head_to_head += points


def _encounters(history: History) -> Iterator[tuple[int, int, Fraction, Fraction]]:
    """Each entrant with each opponent, its share against them, and their weight: a match weighs 1 in all."""
    for result in history.results:
        entrants = result.pairing.entrants
        for index, entrant in enumerate(entrants):
            for other, opponent in enumerate(entrants):
                if other != index:
                    weight = Fraction(1, len(entrants) - 1)
                    yield entrant, opponent, matches.share(result.ranks, index, other), weight
