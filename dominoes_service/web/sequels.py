"""What follows from a game that is over: a new rating, or the next game of a match."""

from typing import NamedTuple

from accounts.models import Player
from games.models import Game, Seat
from games.organisers import Organiser
from ladders.models import LadderGame, Rating
from tournaments.queries import NextUp, next_up


class Sequel(NamedTuple):
    rating: Rating | None = None
    next_up: NextUp | None = None
    is_pending: bool = False
    """It is not known yet, so the page asks again."""


def sequel_of(game: Game, person: Player) -> Sequel:
    organiser, seat = Organiser.of(game.organiser), game.seat_of(person.pk)
    if organiser.ladder and seat:
        return _new_rating(seat)
    if organiser.tournament and (coming := next_up(game, person)):
        return Sequel(next_up=coming, is_pending=coming.is_coming and not coming.game)
    return Sequel()


def _new_rating(seat: Seat) -> Sequel:
    """The rating that this seat played for, once a fit has taken its game in. None if it does not count."""
    row = LadderGame.objects.filter(pk=seat.game_id).first()
    if row is None or row.due or not row.counted:
        return Sequel(is_pending=bool(row and row.due))
    rating = Rating.objects.get(ladder=row.ladder_id, player=seat.player_id, version=seat.version)
    return Sequel(rating) if rating.games == rating.counted_games else Sequel(is_pending=True)
