"""A frame, set out as its template wants it: seats around the table, tiles to click, steps of a replay."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import NamedTuple

from dominoes_kit import engine
from dominoes_service.web import wording
from dominoes_service.web.frames import START, Frame, Moment, end_of_hand, latest_moment
from games.models import Game, Seat
from games.queries.clocks import Clocks

HANDS_SPREAD = 25
HANDS_NEARBY = 5
MOVE_SECONDS = 0.7
RESULT_SECONDS = 6
BRIEFEST_SECONDS = 0.02
SHARE_OF_TURN = 0.25
"""The most of a player's turn time that may go on showing them the moves and results that they missed."""


class ShownTile(NamedTuple):
    tile: engine.Tile | None
    """None if it is face down."""
    moves: list[engine.Move]


class ShownSeat(NamedTuple):
    seat: Seat
    name: str
    score: int
    tiles: list[ShownTile]
    to_move: bool
    forfeited: bool
    pips: int | None
    allowance: float
    """The seconds that it will have for its next move."""


class ShownSide(NamedTuple):
    name: str
    score: int
    pending: int


@dataclass(frozen=True)
class GamePage:
    game: Game
    frame: Frame

    @cached_property
    def legal_moves(self) -> tuple[engine.Move, ...]:
        """What the viewer is asked to choose from, which is nothing while the server moves for them."""
        asked = self.frame.is_latest and not self.game.is_over and not self.game.duty
        return self.frame.view.legal_moves if asked else ()

    @property
    def tileless_moves(self) -> list[engine.Move]:
        return [move for move in self.legal_moves if move.tile is None]

    @property
    def can_lay_a_tile(self) -> bool:
        return any(move.tile for move in self.legal_moves)

    @cached_property
    def seats(self) -> list[ShownSeat]:
        """The viewer's seat, then the others clockwise."""
        first = self.frame.view.seat or 0
        return [self._seat(seat) for seat in self.game.seating[first:] + self.game.seating[:first]]

    @property
    def sides(self) -> list[ShownSide]:
        view = self.frame.view
        return [
            ShownSide(wording.side_name(self.game.seating, side), score, view.pending[side])
            for side, score in enumerate(view.scores)
        ]

    @property
    def moves(self) -> list[tuple[engine.MadeMove, ShownSeat]]:
        by_number = {shown.seat.number: shown for shown in self.seats}
        return [(made, by_number[made.seat]) for made in self.frame.moves]

    @property
    def is_final(self) -> bool:
        return self.frame.is_latest and self.game.is_over

    @cached_property
    def time_left(self) -> float | None:
        return Clocks([self.game]).time_left(self.game) if self.frame.is_latest else None

    @property
    def last_move_told(self) -> str:
        view = self.frame.view
        if not view.moves:
            return f"Hand {view.hand_number} is dealt."
        return wording.describe_move(self.game.seating, view.moves[-1])

    @property
    def last_hand_told(self) -> str:
        result = self.frame.view.last_hand
        return wording.describe_hand(self.game.seating, result) if result else ""

    @property
    def commentary(self) -> str:
        """What a screen reader says when the frame arrives."""
        ends = self.frame.view.ends
        showing = ", ".join(f"{end} {ends[end]}" for end in self.frame.view.open_ends)
        parts = [
            self.last_move_told,
            self.frame.hand_result and self.last_hand_told,
            self.is_final and wording.describe_ending(self.game),
            self.legal_moves and "Your turn.",
            self.legal_moves and showing and f"The ends are {showing}.",
        ]
        return " ".join(str(part) for part in parts if part)

    @property
    def moves_behind(self) -> int:
        return self.game.turn - self.frame.view.turn

    @property
    def linger(self) -> float | None:
        """Seconds to show this frame before the next, which is already known."""
        if self.frame.is_latest or self.frame.is_replay:
            return None
        usual = RESULT_SECONDS if self.frame.hand_result else MOVE_SECONDS
        if self.frame.view.seat is None or self.game.is_over:
            return usual
        hands_behind = self.game.state.hand_number - self.frame.view.hand_number
        haste = self._time_to_spare() / (MOVE_SECONDS * self.moves_behind + RESULT_SECONDS * hands_behind)
        return round(max(BRIEFEST_SECONDS, usual * min(1, haste)), 3)

    @property
    def steps(self) -> dict[str, Moment | None]:
        """Where each button of a replay leads."""
        hand, move = moment = self.frame.moment
        latest = latest_moment(self.game)
        back = Moment(hand, move - 1) if move else end_of_hand(self.game, hand - 1)
        forward = Moment(hand, move + 1) if move < len(self.frame.moves) else Moment(hand + 1, 0)
        return {
            "first": START if moment > START else None,
            "back": back if moment > START else None,
            "forward": forward if moment < latest else None,
            "last": latest if moment < latest else None,
        }

    @property
    def hand_numbers(self) -> list[int]:
        """The hands that a replay links to. In a long game, those nearby and a spread of the others."""
        shown, last = self.frame.view.hand_number, latest_moment(self.game).hand
        stride = ceil(last / HANDS_SPREAD)
        nearby = range(max(1, shown - HANDS_NEARBY), min(last, shown + HANDS_NEARBY) + 1)
        return sorted({1, *range(stride, last, stride), *nearby, last})

    def _time_to_spare(self) -> float:
        game, seat = self.game, self.seats[0]
        time_left = Clocks([game]).time_left(game) if game.to_move == seat.seat.number else None
        used = 0 if time_left is None else max(0, seat.allowance - time_left)
        return SHARE_OF_TURN * game.turn_seconds - used

    def _seat(self, seat: Seat) -> ShownSeat:
        view, result = self.frame.view, self.frame.hand_result
        tiles: tuple[engine.Tile | None, ...] = (None,) * view.hand_sizes[seat.number]
        if self.frame.open_hands:
            tiles = self.frame.open_hands[seat.number]
        elif view.rows:
            tiles = view.rows[seat.number]
        elif view.hand and seat.number == view.seat:
            tiles = view.hand
        return ShownSeat(
            seat,
            wording.seat_name(self.game.seating, seat.number),
            view.scores[seat.side],
            [
                ShownTile(tile, [move for move in self.legal_moves if tile and move.tile is tile])
                for tile in tiles
            ],
            to_move=seat.number == view.to_move and not self.is_final,
            forfeited=seat.side in view.forfeited,
            pips=result.pips[seat.number] if result else None,
            allowance=self.game.turn_seconds + seat.bank,
        )
