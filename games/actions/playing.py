"""Moves that players send, house bots included."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from dominoes_base.refusals import Refusal
from dominoes_kit import engine
from games.actions.transaction import GameTransaction, locked_games
from games.models import Game, Move, Seat
from games.queries.uptime import charged_until, missed_by_own_fault


class Attempt(NamedTuple):
    """A move as it was sent. With no `turn` it is for the current one."""

    game: str
    turn: int | None
    move: str


class Played(NamedTuple):
    """A move that stands: the game as it is now, and the turn that the move answered."""

    game: Game
    turn: int
    is_resend: bool = False


def play(player_id: int, attempts: Sequence[Attempt], arrived_at: datetime) -> list[Played | Refusal]:
    """Judge each move by itself, and commit all that stand in one transaction."""
    outcomes: list[Played | Refusal] = []
    if attempts:
        with locked_games(*{attempt.game for attempt in attempts}) as txn:
            for attempt in attempts:
                try:
                    outcomes.append(_judge(txn, player_id, attempt, arrived_at))
                except Refusal as refusal:
                    outcomes.append(refusal)
    return outcomes


def require_seat(game: Game, player_id: int) -> Seat:
    seat = game.seat_of(player_id)
    if seat is None or not seat.taken:
        raise Refusal("forbidden", "You have no seat in this game. Use the key of a player who has.")
    return seat


def game_over() -> Refusal:
    return Refusal("game_over", "This game is over.")


def _judge(txn: GameTransaction, player_id: int, attempt: Attempt, arrived_at: datetime) -> Played:
    """The order of these checks is part of the API."""
    game = txn.game(attempt.game)
    require_seat(game, player_id)
    try:
        written = engine.read_move(attempt.move)
    except engine.UnreadableMove as error:
        raise Refusal.invalid({"move": [str(error)]}) from None
    if game.started_at is None:
        why = "was aborted before it began" if game.is_over else "begins when every seat is taken"
        raise Refusal("wrong_state", f"This game {why}.")
    turn = game.turn if attempt.turn is None else attempt.turn
    if turn < game.turn and _was_made(txn, game, turn, player_id, str(written)):
        return Played(game, turn, is_resend=True)
    if game.to_move is None or game.deadline is None:
        raise game_over()
    if turn != game.turn:
        raise Refusal("stale_turn", f"The game is at turn {game.turn}, not {turn}. Fetch it again.")
    seat = game.seating[game.to_move]
    if seat.player_id != player_id:
        raise Refusal("not_your_turn", f"It is {seat.name}'s turn. Wait for yours with GET /turns.")
    if seat.forfeited:
        raise Refusal("not_your_turn", "Your side has forfeited, and the server makes its moves.")
    on_the_clock = not game.duty
    if on_the_clock and missed_by_own_fault(game.deadline, arrived_at):
        txn.time_out(game, seat)
        if game.is_over:
            raise Refusal("game_over", "Your time ran out for the last time, and the game is over.")
        raise Refusal("stale_turn", f"Your time for turn {turn} ran out before this move arrived.")
    move = _resolve(game, written)
    if on_the_clock and seat.bank and (game.deadline - arrived_at).total_seconds() < seat.bank:
        time_left = (game.deadline - charged_until(arrived_at)).total_seconds()
        seat.bank = min(seat.bank, max(0.0, time_left))
        txn.touch(game, seat)
    txn.move(game, move, Move.By.PLAYER, sent=str(written))
    txn.hand_over(game)
    return Played(game, turn)


def _was_made(txn: GameTransaction, game: Game, turn: int, player_id: int, written: str) -> bool:
    made = txn.moves.get((game.pk, turn)) or Move.objects.filter(game=game, turn=turn).first()
    return (
        made is not None
        and made.by == Move.By.PLAYER
        and game.seating[made.seat].player_id == player_id
        and written in (made.sent, made.move)
    )


def _resolve(game: Game, written: engine.WrittenMove) -> engine.Move:
    try:
        return engine.resolve_move(game.state, written)
    except engine.IllegalMove as error:
        legal = [str(move) for move in engine.legal_moves(game.state)]
        raise Refusal("illegal_move", str(error), legal_moves=legal) from None
