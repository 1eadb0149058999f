"""A tournament's matches, set out as a bracket or a cross-table."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

Report = Mapping[str, Any]


class Column(NamedTuple):
    round: int
    slots: list[Report | None]


class Cell(NamedTuple):
    round: int
    points: float | None
    """None until the match is decided."""
    outcome: str
    opponents: list[str]
    opponent_rows: list[int]


def tree(matches: Sequence[Report], entrant_count: int) -> list[Column]:
    """The winners' bracket, with an empty slot for every match that is still to come."""
    placed = {
        (match["round"], match["position"]): match for match in matches if match["bracket"] == "winners"
    }
    depth = (entrant_count - 1).bit_length()
    return [
        Column(number, [placed.get((number, position)) for position in range(2 ** (depth - number))])
        for number in range(1, depth + 1)
    ]


def columns(matches: Sequence[Report], bracket: str) -> list[Column]:
    """A bracket that has no fixed slots, round by round."""
    by_round: dict[int, list[Report | None]] = defaultdict(list)
    for match in matches:
        if match["bracket"] == bracket:
            by_round[match["round"]].append(match)
    return [Column(number, slots) for number, slots in by_round.items()]


def cross_table(
    standings: Sequence[Report], matches: Sequence[Report], rounds: int | None
) -> list[list[Cell | None]]:
    """A row for each entrant, and a column for each of `rounds` or, with None, for each opponent."""
    row_of = {row["player"]: number for number, row in enumerate(standings, 1)}
    table: list[list[Cell | None]] = [[None] * (rounds or len(standings)) for _ in standings]
    for match in matches:
        for place, name in enumerate(match["players"]):
            opponents = [other for other in match["players"] if other != name]
            points = match["points"][place] if match["points"] else None
            cell = Cell(match["round"], points, _outcome(points), opponents, [row_of[n] for n in opponents])
            for column in [cell.round] if rounds else cell.opponent_rows:
                table[row_of[name] - 1][column - 1] = cell
    return table


def _outcome(points: float | None) -> str:
    if points is None:
        return "undecided"
    return "won" if points > 0.5 else "lost" if points < 0.5 else "tied"
