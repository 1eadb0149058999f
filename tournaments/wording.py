"""A match's report in words, for the public page and the desk."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

Report = Mapping[str, Any]

_FORFEITS = {"no_show": "made no move", "no_room": "had no room"}


class Line(NamedTuple):
    """One entrant's part in a match. `result` is its games won, unless something else decided it."""

    name: str
    result: str
    is_winner: bool
    is_disqualified: bool


def points(value: float) -> str:
    return f"{round(value, 2):g}"


def score_line(values: Sequence[float]) -> str:
    return " – ".join(map(points, values))


def lines(match: Report, disqualified: Collection[str]) -> list[Line]:
    return [
        Line(name, _result(match, index), name == match["winner"], name in disqualified)
        for index, name in enumerate(match["players"])
    ]


def note(match: Report, status: str) -> str:
    """What the lines leave unsaid."""
    if match["decided_by"] == "director":
        return f"Decided by the director, as the log says. The games stood {score_line(match['wins'])}."
    if match["decided_by"] == "seed":
        return "Still level, so the higher seed goes on."
    if match["decided_by"] == "forfeit":
        return "Decided by forfeit."
    return (
        "Not finished: the tournament was cancelled."
        if not match["decided_by"] and status == "cancelled"
        else ""
    )


def _result(match: Report, index: int) -> str:
    if match["decided_by"] == "bye":
        return "bye"
    if cause := match["forfeits"][index]:
        return str(_FORFEITS.get(cause, cause))
    if match["decided_by"] == "forfeit":
        return "won"
    if match["decided_by"] == "director":
        earned = match["points"][index]
        return {1: "won by ruling", 0: "lost"}.get(earned, f"{points(earned)} by ruling")
    return str(match["wins"][index])
