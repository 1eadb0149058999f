"""Layouts: which ends there are, what each takes, and how a tile changes them."""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from .moves import ENDS, End
from .phrases import listed
from .tiles import Tile


class Stage(IntEnum):
    EMPTY = 0
    LONE_TILE = 1
    CROSSING = 2
    DOUBLES_ONLY = 3
    FREE = 4


class Shape(NamedTuple):
    """All that later play depends on, of the tiles laid so far. Tuples run left, right, up, down."""

    stage: Stage
    numbers: tuple[int, ...] = ()
    weights: tuple[int, ...] = ()
    """How often each end's number goes into the count: twice for a crosswise double."""
    awaited: tuple[End, ...] = ()
    """The ends that need a tile before the layout moves on."""


def _without(ends: tuple[End, ...], end: End) -> tuple[End, ...]:
    return tuple(other for other in ends if other is not end)


def _named(ends: tuple[End, ...]) -> str:
    return listed((f"`{end}`" for end in ends), "and")


class Line:
    """Two ends, matched number to number. The other layouts say how they differ from it."""

    first_ends = ENDS[:2]
    double_weight = 2

    def open(self, tile: Tile) -> Shape:
        weight = self._weight(tile)
        return Shape(Stage.LONE_TILE, (tile.high, tile.low), (weight, weight))

    def extend(self, shape: Shape, tile: Tile, end: End, exposed: int) -> Shape:
        numbers, weights = list(shape.numbers), list(shape.weights)
        numbers[ENDS.index(end)], weights[ENDS.index(end)] = exposed, self._weight(tile)
        return Shape(Stage.FREE, tuple(numbers), tuple(weights))

    def open_ends(self, shape: Shape) -> tuple[End, ...]:
        return ENDS[: len(shape.numbers)]

    def joins(self, tile: Tile, touching: int, number: int) -> bool:
        return touching == number

    def why_shut(self, shape: Shape, end: End) -> str:
        """Why an end that is not among `open_ends` takes no tile."""
        return f"the line has no `{end}` end, only `left` and `right`"

    def why_no_join(self, tile: Tile, touching: int, end: End, number: int) -> str:
        if number in tile:
            return f"`{end}` shows {number}, so the {number} of {tile} must touch it"
        return f"`{end}` shows {number}, and {tile} has no {number}"

    def why_doubles_only(self, shape: Shape) -> str:
        return "only a double fits now"

    def _weight(self, tile: Tile) -> int:
        return self.double_weight if tile.is_double else 1


class Matador(Line):
    double_weight = 1

    def joins(self, tile: Tile, touching: int, number: int) -> bool:
        return tile.pips in (0, 7) or touching + number == 7

    def why_no_join(self, tile: Tile, touching: int, end: End, number: int) -> str:
        if number == 0:
            return f"`{end}` is blank, and only a matador (6-1, 5-2, 4-3 or 0-0) fits a blank"
        return f"{touching} and {number} do not make 7, so `{end}` needs a {7 - number} or a matador"


class Spinner(Line):
    """While there are two ends, `awaited` holds the sides of the spinner that are still bare."""

    def open(self, tile: Tile) -> Shape:
        return super().open(tile)._replace(awaited=self.first_ends if tile.is_double else ())

    def extend(self, shape: Shape, tile: Tile, end: End, exposed: int) -> Shape:
        line = super().extend(shape, tile, end, exposed)
        if len(shape.numbers) == 4:
            return line
        if not shape.awaited:
            return line._replace(awaited=(end,) if tile.is_double else ())
        if awaited := _without(shape.awaited, end):
            return line._replace(awaited=awaited)
        spinner = shape.numbers[ENDS.index(end)]
        return Shape(Stage.FREE, (*line.numbers, spinner, spinner), (*line.weights, 0, 0))

    def why_shut(self, shape: Shape, end: End) -> str:
        if shape.awaited:
            return f"the spinner needs a tile on {_named(shape.awaited)} before `{end}` opens"
        return f"there is no `{end}` end until the first double, the spinner, has a tile on both sides"


class Cross(Line):
    first_ends = ENDS

    def open(self, tile: Tile) -> Shape:
        return Shape(Stage.CROSSING, (tile.high,) * 4, (1,) * 4, ENDS)

    def extend(self, shape: Shape, tile: Tile, end: End, exposed: int) -> Shape:
        line = super().extend(shape, tile, end, exposed)
        if awaited := _without(shape.awaited, end):
            return line._replace(stage=shape.stage, awaited=awaited)
        return self._crossed(line) if shape.stage is Stage.CROSSING else line

    def open_ends(self, shape: Shape) -> tuple[End, ...]:
        return shape.awaited or super().open_ends(shape)

    def why_shut(self, shape: Shape, end: End) -> str:
        if shape.stage is Stage.CROSSING:
            return f"the cross needs a tile on {_named(shape.awaited)} first"
        return f"`{end}` has its double, and is closed until there is one on {_named(shape.awaited)}"

    def _crossed(self, shape: Shape) -> Shape:
        """What follows once every arm has its first tile."""
        return shape


class DoubleCross(Cross):
    def why_doubles_only(self, shape: Shape) -> str:
        return "the cross is complete, and only a double fits until one has been played"

    def _crossed(self, shape: Shape) -> Shape:
        return shape._replace(stage=Stage.DOUBLES_ONLY)


class MalteseCross(Cross):
    def why_doubles_only(self, shape: Shape) -> str:
        return f"only a double fits until there is one on {_named(shape.awaited)}"

    def _crossed(self, shape: Shape) -> Shape:
        return shape._replace(stage=Stage.DOUBLES_ONLY, awaited=ENDS)


Layout = Line

LAYOUTS: Mapping[str, Layout] = {
    "line": Line(),
    "cross": Cross(),
    "double-cross": DoubleCross(),
    "maltese-cross": MalteseCross(),
    "spinner": Spinner(),
    "matador": Matador(),
}
