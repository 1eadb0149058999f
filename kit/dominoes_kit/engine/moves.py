"""Every move that can be written down, each made once."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from .tiles import TILES, Tile


class End(StrEnum):
    """An end of the layout. It is equal to its name, so `End.LEFT == "left"`."""

    LEFT = "left"
    RIGHT = "right"
    UP = "up"
    DOWN = "down"


ENDS = tuple(End)


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Move:
    """A move. Take them from `legal_moves`: each exists once, and `str()` gives its written form."""

    index: int
    """Its place in the order in which legal moves are listed."""
    _text: str
    tile: Tile | None = None
    """The tile laid. None for `draw`, `pass` and `flip`."""
    end: End | None = None
    """Where it is laid. None for those three and for an opening."""
    touching: int | None = None
    """The half laid against the end."""
    exposed: int | None = None
    """The half that becomes the end."""

    def __hash__(self) -> int:
        return self.index

    def __reduce__(self) -> tuple[Callable[[str], "Move"], tuple[str]]:
        return move_named, (self._text,)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<Move {self._text}>"


def _every_move() -> tuple[Move, ...]:
    moves: list[Move] = []
    for tile in TILES:
        moves.append(Move(len(moves), str(tile), tile))
        for end in ENDS:
            for touching, exposed in dict.fromkeys([(tile.high, tile.low), (tile.low, tile.high)]):
                moves.append(Move(len(moves), f"{touching}-{exposed}@{end}", tile, end, touching, exposed))
    for word in ("draw", "pass", "flip"):
        moves.append(Move(len(moves), word))
    return tuple(moves)


MOVES = _every_move()
MOVES_BY_TEXT = {str(move): move for move in MOVES}
DRAW, PASS, FLIP = MOVES[-3:]
OPENINGS = tuple(MOVES_BY_TEXT[str(tile)] for tile in TILES)
"""The move that opens a hand with each tile, by `Tile.index`."""


def move_named(text: str) -> Move:
    """The move whose exact written form is `text`. For what people type, use `read_move`."""
    return MOVES_BY_TEXT[text]
