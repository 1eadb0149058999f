"""Leaving a game before it has been played out."""

from django.db import transaction

from accounts import actions as accounts
from accounts.models import Player
from dominoes_base.refusals import Refusal
from games.actions.playing import game_over, require_seat
from games.actions.transaction import locked_games
from games.models import Game, Seat


def resign(public_id: str, player: Player) -> Game:
    """The player's side forfeits. A waiting game is aborted, which its maker may also ask for."""
    with locked_games(public_id) as txn:
        game = txn.game(public_id)
        is_maker = player.kind == Player.Kind.PERSON and player.owner_id == game.creator_id
        if game.status == Game.Status.WAITING and (is_maker or game.seat_of(player.pk)):
            txn.finish(game, None)
            return game
        seat = require_seat(game, player.pk)
        if game.is_over:
            raise game_over()
        if not seat.forfeited:
            txn.forfeit(game, seat, Seat.Cause.RESIGNED)
        return game


def decline(public_id: str, player: Player) -> Game:
    with locked_games(public_id) as txn:
        game = txn.game(public_id)
        if game.seat_of(player.pk) is None:
            raise Refusal("forbidden", "You are not invited to this game.")
        if game.status != Game.Status.WAITING:
            raise Refusal("wrong_state", f"This game is {game.status}. Only a waiting one can be declined.")
        txn.finish(game, None)
        return game


def abort(*public_ids: str) -> None:
    """End these games with no result. Those that are over stay as they are."""
    with locked_games(*public_ids) as txn:
        for game in txn.games.values():
            if not game.is_over:
                txn.finish(game, None)


@transaction.atomic
def delete_bot(bot: Player) -> None:
    """Retire the bot and give up its games, so that nobody waits for its clock."""
    accounts.retire_bot(bot)
    with locked_games(*bot.seats.filter(ended_at=None).values_list("game__public_id", flat=True)) as txn:
        for game in txn.games.values():
            seat = game.seat_of(bot.pk)
            if game.status == Game.Status.WAITING:
                txn.finish(game, None)
            elif seat and not (game.is_over or seat.forfeited):
                txn.forfeit(game, seat, Seat.Cause.RESIGNED)
