from collections.abc import Mapping

from tournaments.formats.base import MAX_ENTRANTS, Format
from tournaments.formats.elimination import DoubleElimination, SingleElimination
from tournaments.formats.round_robin import RoundRobin
from tournaments.formats.swiss import Swiss

__all__ = ["FORMATS", "MAX_ENTRANTS", "SWISS", "Format"]

SWISS = "swiss"

FORMATS: Mapping[str, Format] = {
    "round-robin": RoundRobin(),
    SWISS: Swiss(),
    "single-elimination": SingleElimination(),
    "double-elimination": DoubleElimination(),
}
