"""A tournament so far, as plain values. Entrants are known by their seed, 1 being the best."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Self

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
class Fixture:
    """A pairing in its round."""

    round: int
    pairing: Pairing

    @property
    def slot(self) -> tuple[int, str, int]:
        return self.round, self.pairing.bracket, self.pairing.position


@dataclass(frozen=True)
class Result(Fixture):
    """A decided match. Whoever forfeited it has the last rank, so (2, 2) is lost by both."""

    ranks: tuple[int, ...]
    scores: tuple[int, ...] = ()

    @property
    def winners(self) -> tuple[int, ...]:
        return tuple(entrant for entrant in self.pairing.entrants if self.rank_of(entrant) == 1)

    def rank_of(self, entrant: int) -> int:
        return self.ranks[self.pairing.entrants.index(entrant)]


@dataclass(frozen=True)
class History:
    """`left_early` are those who forfeited a match by leaving. For `walkovers`, see `Tournament`."""

    entrant_count: int
    sides: int = 2
    swiss_rounds: int = 0
    results: tuple[Result, ...] = ()
    withdrawn: frozenset[int] = frozenset()
    disqualified: frozenset[int] = frozenset()
    undecided: tuple[Fixture, ...] = ()
    left_early: frozenset[int] = frozenset()
    walkovers: bool = True

    @property
    def fixtures(self) -> tuple[Fixture, ...]:
        return *self.results, *self.undecided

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

    def before(self, number: int) -> Self:
        """As it was when that round began, if all the earlier ones are decided."""
        return replace(
            self, results=tuple(each for each in self.results if each.round < number), undecided=()
        )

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
