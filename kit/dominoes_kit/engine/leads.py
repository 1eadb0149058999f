"""Leads: who starts a hand, and with what."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from .tiles import DOUBLES, TILES, Tile, heaviest_in, lightest_in


class Start(NamedTuple):
    seat: int
    must_play: Tile | None = None
    """The tile that the seat has to open with."""
    laid: Tile | None = None
    """The tile that the deal itself puts on the table."""


Lead = Callable[[tuple[int, ...], tuple[Tile, ...], int, int | None], Start]
"""From the seats' masks, the boneyard, the hand's number and the previous opener (None in the first hand)."""


def _holder(held: tuple[int, ...], tile: Tile) -> int:
    for seat, hand in enumerate(held):
        if hand & tile.bit:
            return seat
    raise ValueError(f"{tile} was not dealt")


def _doubles_or_all(held: tuple[int, ...]) -> int:
    dealt = sum(held)
    return dealt & DOUBLES or dealt


def _highest_double(
    held: tuple[int, ...], boneyard: tuple[Tile, ...], hand: int, previous: int | None
) -> Start:
    tile = heaviest_in(_doubles_or_all(held))
    return Start(_holder(held, tile), tile)


def _lowest_double(
    held: tuple[int, ...], boneyard: tuple[Tile, ...], hand: int, previous: int | None
) -> Start:
    tile = lightest_in(_doubles_or_all(held))
    return Start(_holder(held, tile), tile)


def _any(held: tuple[int, ...], boneyard: tuple[Tile, ...], hand: int, previous: int | None) -> Start:
    return Start(0 if previous is None else (previous + 1) % len(held))


def _highest_double_first(
    held: tuple[int, ...], boneyard: tuple[Tile, ...], hand: int, previous: int | None
) -> Start:
    return (_highest_double if previous is None else _any)(held, boneyard, hand, previous)


def _dealt(held: tuple[int, ...], boneyard: tuple[Tile, ...], hand: int, previous: int | None) -> Start:
    if boneyard:
        return Start((hand - 1) % len(held), laid=boneyard[0])
    return Start((_holder(held, TILES[0]) + 1) % len(held), laid=TILES[0])


LEADS: Mapping[str, Lead] = {
    "highest-double-first": _highest_double_first,
    "highest-double": _highest_double,
    "lowest-double": _lowest_double,
    "any": _any,
    "dealt": _dealt,
}
