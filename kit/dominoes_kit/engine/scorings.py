"""Scorings: what a play is worth, and what the winner of a hand is awarded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from .boards import Board
from .moves import Move


@dataclass(frozen=True)
class Scoring:
    """A scoring's fields are the options that apply to it."""

    scores_plays: ClassVar[bool] = True
    has_count: ClassVar[bool] = False

    @property
    def defers_points(self) -> bool:
        """Whether a play's points are pending until the hand ends in a domino."""
        return False

    @property
    def must_finish_exactly(self) -> bool:
        return False

    def points(self, move: Move, board: Board) -> int:
        """What the play that left this board is worth, whatever the scores are."""
        return 0

    def award(self, own: int, others: Sequence[int], domino: bool) -> int:
        """What the winning side gets, from its own pips and those of each other side."""
        raise NotImplementedError


@dataclass(frozen=True)
class Pips(Scoring):
    subtract_own: bool

    scores_plays: ClassVar[bool] = False

    def award(self, own: int, others: Sequence[int], domino: bool) -> int:
        return max(sum(others) - own, 0) if self.subtract_own else sum(others)


@dataclass(frozen=True)
class _Counting(Pips):
    round_each: bool

    scores_plays: ClassVar[bool] = True
    has_count: ClassVar[bool] = True
    multiple: ClassVar[int] = 5

    def award(self, own: int, others: Sequence[int], domino: bool) -> int:
        if self.round_each:
            own, others = self._rounded(own), [self._rounded(pips) for pips in others]
        return self._rounded(super().award(own, others, domino))

    def _rounded(self, pips: int) -> int:
        return (pips + self.multiple // 2) // self.multiple * self.multiple


@dataclass(frozen=True)
class Fives(_Counting):
    pegs: bool

    def points(self, move: Move, board: Board) -> int:
        return 0 if board.count % self.multiple else self._pegged(board.count)

    def award(self, own: int, others: Sequence[int], domino: bool) -> int:
        return self._pegged(super().award(own, others, domino))

    def _pegged(self, points: int) -> int:
        return points // self.multiple if self.pegs else points


class Threes(Fives):
    multiple = 3


@dataclass(frozen=True)
class FivesAndThrees(_Counting):
    exact_finish: bool
    chip_out: bool

    @property
    def must_finish_exactly(self) -> bool:
        return self.exact_finish

    def points(self, move: Move, board: Board) -> int:
        count = board.count
        return (0 if count % 5 else count // 5) + (0 if count % 3 else count // 3)

    def award(self, own: int, others: Sequence[int], domino: bool) -> int:
        return int(domino) if self.chip_out else super().award(own, others, domino) // self.multiple


@dataclass(frozen=True)
class Bergen(Scoring):
    instant_headers: bool
    triple_either_way: bool

    @property
    def defers_points(self) -> bool:
        return not self.instant_headers

    def points(self, move: Move, board: Board) -> int:
        left, right = board.ends_state.numbers
        if left != right:
            return 0
        if move.end is None:
            return 2
        played_double = move.touching == move.exposed
        return 3 if played_double or (self.triple_either_way and 2 in board.ends_state.weights) else 2

    def award(self, own: int, others: Sequence[int], domino: bool) -> int:
        return 1


SCORINGS: Mapping[str, type[Scoring]] = {
    "pips": Pips,
    "fives": Fives,
    "threes": Threes,
    "fives-and-threes": FivesAndThrees,
    "bergen": Bergen,
}
