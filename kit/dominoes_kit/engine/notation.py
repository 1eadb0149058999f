"""Moves as people and programs write them."""

import re
import unicodedata
from typing import NamedTuple

from .errors import IllegalMove, UnreadableMove
from .moves import MOVES_BY_TEXT, End, Move
from .phrases import listed, quoted
from .playing import legal_moves
from .refusals import why_illegal
from .states import State

_LONGEST_TEXT = 100
_HOW_TO_WRITE = "Write a tile such as 6-3, a play such as 3-6@left, or draw, pass or flip."
_TILE_AND_END = re.compile(
    r"""
    \[? \s* (?P<first>[0-9]+) (?: \s* [-|:\u2010-\u2015\u2212] \s* | \s+ ) (?P<second>[0-9]+) \s* \]?
    (?: \s* @? \s* (?P<end>[a-z]+) )?
    """,
    re.VERBOSE,
)


class WrittenMove(NamedTuple):
    """What was written, before any position gives it a meaning. `str()` is its normal form."""

    text: str

    def __str__(self) -> str:
        return self.text


def read_move(text: str) -> WrittenMove:
    """Read a move in any letter case, with stray spaces, or with `|` or `:`. Raises `UnreadableMove`."""
    if not isinstance(text, str):
        raise UnreadableMove(f"A move is text, not {quoted(text)}. {_HOW_TO_WRITE}")
    if len(text) > _LONGEST_TEXT:
        raise UnreadableMove(f"A move has at most {_LONGEST_TEXT} characters. {_HOW_TO_WRITE}")
    tidy = unicodedata.normalize("NFKC", text).strip().lower()
    if tidy in MOVES_BY_TEXT:
        return WrittenMove(tidy)
    match = _TILE_AND_END.fullmatch(tidy)
    if match is None:
        raise UnreadableMove(f"{quoted(text)} is not a move. {_HOW_TO_WRITE}")
    first, second, end = int(match["first"]), int(match["second"]), match["end"]
    if max(first, second) > 6:
        raise UnreadableMove(f"{quoted(text)} names no tile: each half is 0 to 6.")
    if end is not None and end not in tuple(End):
        raise UnreadableMove(f"{quoted(end)} is not an end. The ends are {listed(End, 'and')}.")
    return WrittenMove(f"{first}-{second}@{end}" if end else f"{first}-{second}")


def resolve_move(state: State, written: WrittenMove) -> Move:
    """The legal move that was meant. Raises `IllegalMove`, naming the candidates if there are several."""
    text = written.text
    # Only a bare tile written low half first is not itself a move.
    move = MOVES_BY_TEXT.get(text) or MOVES_BY_TEXT[text[::-1]]
    legal = legal_moves(state)
    if move in legal:
        return move
    if move.tile is not None:
        candidates = [other for other in legal if other.tile is move.tile and move.end in (None, other.end)]
        if len(candidates) == 1:
            return candidates[0]
    raise IllegalMove(why_illegal(state, move))
