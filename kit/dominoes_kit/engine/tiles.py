"""The 28 tiles, and sets of them as bit masks."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import total_ordering


@total_ordering
@dataclass(frozen=True, slots=True, init=False, eq=False, repr=False)
class Tile:
    """A tile. `Tile(3, 6)` and `Tile(6, 3)` are the same object, and a heavier tile compares greater."""

    high: int
    low: int
    pips: int
    is_double: bool
    index: int
    """Its place in `TILES`, so 0 for 6-6."""
    bit: int
    """`1 << index`: the tile as a member of a mask."""
    _text: str

    def __new__(cls, first: int, second: int) -> "Tile":
        try:
            return _BY_HALVES[first, second]
        except KeyError:
            raise ValueError(f"there is no tile {first}-{second}: each half is 0 to 6") from None

    def __contains__(self, number: int) -> bool:
        return number == self.high or number == self.low

    def __lt__(self, other: "Tile") -> bool:
        return self.index > other.index

    def __hash__(self) -> int:
        # Not the address, so that sets of tiles iterate alike in every run and seeded bots repeat.
        return self.index

    def __reduce__(self) -> tuple[type["Tile"], tuple[int, int]]:
        return Tile, (self.high, self.low)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"Tile({self.high}, {self.low})"


def _make_tile(index: int, high: int, low: int) -> Tile:
    tile = object.__new__(Tile)
    values = (high, low, high + low, high == low, index, 1 << index, f"{high}-{low}")
    for name, value in zip(Tile.__dataclass_fields__, values, strict=True):
        object.__setattr__(tile, name, value)
    return tile


_HALVES = sorted(
    ((high, low) for high in range(7) for low in range(high + 1)),
    key=lambda halves: (sum(halves), halves[0]),
    reverse=True,
)
TILES: tuple[Tile, ...] = tuple(_make_tile(index, *halves) for index, halves in enumerate(_HALVES))
"""The whole set, heaviest first."""

_BY_HALVES = {halves: tile for tile in TILES for halves in ((tile.high, tile.low), (tile.low, tile.high))}
TILES_BY_TEXT = {str(tile): tile for tile in TILES}

ALL_TILES = (1 << len(TILES)) - 1
DOUBLES = sum(tile.bit for tile in TILES if tile.is_double)


def _subsets(tiles: tuple[Tile, ...]) -> list[tuple[Tile, ...]]:
    subsets: list[tuple[Tile, ...]] = [()]
    for tile in tiles:
        subsets += [(*subset, tile) for subset in subsets]
    return subsets


# A mask is looked up seven bits at a time.
_TILES_0, _TILES_1, _TILES_2, _TILES_3 = (_subsets(TILES[start : start + 7]) for start in (0, 7, 14, 21))
_PIPS_0, _PIPS_1, _PIPS_2, _PIPS_3 = (
    [sum(tile.pips for tile in subset) for subset in subsets]
    for subsets in (_TILES_0, _TILES_1, _TILES_2, _TILES_3)
)


def tiles_in(mask: int) -> tuple[Tile, ...]:
    """The tiles of a mask, heaviest first."""
    return (
        _TILES_0[mask & 127] + _TILES_1[mask >> 7 & 127] + _TILES_2[mask >> 14 & 127] + _TILES_3[mask >> 21]
    )


def heaviest_in(mask: int) -> Tile:
    return TILES[(mask & -mask).bit_length() - 1]


def lightest_in(mask: int) -> Tile:
    return TILES[mask.bit_length() - 1]


def pips_in(mask: int) -> int:
    return _PIPS_0[mask & 127] + _PIPS_1[mask >> 7 & 127] + _PIPS_2[mask >> 14 & 127] + _PIPS_3[mask >> 21]


def mask_of(tiles: Iterable[Tile]) -> int:
    mask = 0
    for tile in tiles:
        mask |= tile.bit
    return mask
