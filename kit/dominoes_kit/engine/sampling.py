"""Guessing a whole position from a view: the hidden tiles are dealt at random, to fit the play so far."""

from __future__ import annotations

from bisect import bisect
from functools import cache, lru_cache
from itertools import accumulate, islice
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from .inference import Batch, hidden_batches, lead_is_forced, seen_tiles, start_of
from .moves import FLIP
from .states import State
from .tiles import Tile, mask_of, tiles_in

if TYPE_CHECKING:
    from .views import View

_BONEYARD = -1


class _Fork(NamedTuple):
    """Where one tile can go, once the heavier ones are placed."""

    bit: int
    limits: list[float]
    """Cuts 0 to 1 into a share for each branch, in proportion to the deals that lie behind it."""
    branches: list[tuple[int, _Fork | None]]
    """The seat that gets the tile, and the fork of the next tile."""


@lru_cache(maxsize=8)
def _first_fork(batches: tuple[Batch, ...], unseen: int) -> _Fork | None:
    """Count the ways to fill the batches, so that a walk of the forks is even and never gets stuck."""
    tiles = tiles_in(unseen)

    @cache
    def count(placed: int, room: tuple[int, ...]) -> tuple[int, _Fork | None]:
        if placed == len(tiles):
            return 1, None
        bit, ways, branches = tiles[placed].bit, [], []
        for index, batch in enumerate(batches):
            if room[index] and batch.possible & bit:
                deals, fork = count(placed + 1, (*room[:index], room[index] - 1, *room[index + 1 :]))
                if deals:
                    ways.append(deals)
                    branches.append((batch.seat, fork))
        total = sum(ways)
        return total, _Fork(bit, [deals / total for deals in accumulate(ways[:-1])], branches)

    return count(0, tuple(batch.size for batch in batches))[1]


class Dealer:
    """Deals the tiles that one view has not seen, as often as asked."""

    def __init__(self, view: View) -> None:
        if view.to_move is None:
            raise ValueError("nobody is to move, so there is no position to sample")
        unseen = mask_of(view.unseen)
        self._view = view
        self._unseen = unseen
        self._batches = (*hidden_batches(view), Batch(_BONEYARD, view.boneyard, unseen))
        # Blind play rules nothing out, and counting the ways to fill five rows would take half a second.
        self._first = None if view.rules.blind else _first_fork(self._batches, unseen)
        self._seen = [*map(mask_of, seen_tiles(view)), 0]
        self._awaits_forced_lead = not view.moves and lead_is_forced(view)

    def deal(self, rng: Random) -> tuple[list[int], int]:
        """The mask of each seat's tiles, and that of the boneyard."""
        random = rng.random
        while True:
            held, fork = self._seen.copy(), self._first
            if fork is None:
                self._deal_freely(held, rng)
            while fork is not None:
                bit, limits, branches = fork
                seat, fork = branches[bisect(limits, random())]
                held[seat] |= bit
            boneyard = held.pop()
            if self._explains_the_turn(held):
                return held, boneyard

    def _deal_freely(self, held: list[int], rng: Random) -> None:
        tiles = iter(shuffled(self._unseen, rng))
        for batch in self._batches:
            held[batch.seat] |= mask_of(islice(tiles, batch.size))

    def _explains_the_turn(self, held: list[int]) -> bool:
        """The turn itself is evidence: its seat has the forced lead, or the hand is not blocked."""
        view = self._view
        if self._awaits_forced_lead:
            return start_of(view.rules, view.hand_number, tuple(held)).seat == view.to_move
        return view.boneyard > view.rules.undrawn or bool(sum(held) & view.board.fitting)

    def state(self, rng: Random) -> State:
        view, rules = self._view, self._view.rules
        held, boneyard = self.deal(rng)
        flipped = _awaiting_play(view)
        return State(
            rules=rules,
            seed=None,
            hand_number=view.hand_number,
            opener=view.moves[0].seat if view.moves else view.to_move or 0,
            turn=view.turn,
            to_move=view.to_move,
            held=tuple(held),
            boneyard=tuple(shuffled(boneyard, rng)),
            rows=_rows(view, held, flipped, rng) if rules.blind else (),
            must_play=(
                start_of(rules, view.hand_number, tuple(held)).must_play
                if self._awaits_forced_lead
                else flipped
            ),
            laid=view.table.opening if rules.lead == "dealt" else None,
            board=view.board,
            moves=view.moves,
            scores=view.scores,
            pending=view.pending,
            forfeited=tuple(sorted(view.forfeited)),
            last_move=view.moves[-1] if view.moves else None,
            last_hand=view.last_hand,
            result=None,
        )


def shuffled(mask: int, rng: Random) -> list[Tile]:
    """The tiles of a mask in a random order. Sorting does it in half the time of `Random.shuffle`."""
    random = rng.random
    return sorted(tiles_in(mask), key=lambda _: random())


def _awaiting_play(view: View) -> Tile | None:
    """The tile that was just flipped, if it fits."""
    if not view.moves or view.moves[-1].move is not FLIP:
        return None
    tile = view.moves[-1].tile
    return tile if tile is not None and tile.bit & view.board.fitting else None


def _rows(view: View, held: list[int], flipped: Tile | None, rng: Random) -> tuple[tuple[Tile, ...], ...]:
    """A tile that did not fit went to the back, so those never flipped are all at the front."""
    rows = []
    for mask, seen in zip(held, seen_tiles(view), strict=True):
        row = shuffled(mask ^ mask_of(seen), rng) + seen
        if row[-1] is flipped:
            row.insert(0, row.pop())
        rows.append(tuple(row))
    return tuple(rows)
