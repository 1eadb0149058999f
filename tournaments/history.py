"""A tournament so far, as plain values. Entrants are known by their seed, 1 being the best."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

WINNERS = "winners"
LOSERS = "losers"
FINAL = "final"


@dataclass(frozen=True)
class Pairing:
    """Who meets, in the seat order of the match's first game. One entrant alone has a bye."""

    entrants: tuple[int, ...]
    bracket: str = ""
    position: int = 0

    @property
    def is_bye(self) -> bool:
        return len(self.entrants) == 1


@dataclass(frozen=True)
class Result:
    """A decided match. Whoever forfeited it has the last rank, so (2, 2) is lost by both."""

    round: int
    pairing: Pairing
    ranks: tuple[int, ...]
    differences: tuple[Fraction, ...] = ()

    def rank_of(self, entrant: int) -> int:
        return self.ranks[self.pairing.entrants.index(entrant)]


@dataclass(frozen=True)
class History:
    entrant_count: int
    sides: int = 2
    swiss_rounds: int = 0
    results: tuple[Result, ...] = ()
    withdrawn: frozenset[int] = frozenset()
    disqualified: frozenset[int] = frozenset()

    @property
    def entrants(self) -> range:
        return range(1, self.entrant_count + 1)

    @property
    def active(self) -> list[int]:
        gone = self.withdrawn | self.disqualified
        return [entrant for entrant in self.entrants if entrant not in gone]

    @property
    def rounds_played(self) -> int:
        return max((result.round for result in self.results), default=0)

    def meetings(self) -> Counter[tuple[int, int]]:
        """How often two entrants have met, under both orders of the two."""
        return Counter(
            (one, other)
            for result in self.results
            for one in result.pairing.entrants
            for other in result.pairing.entrants
            if one != other
        )

    def byes(self) -> Counter[int]:
        return Counter(result.pairing.entrants[0] for result in self.results if result.pairing.is_bye)
