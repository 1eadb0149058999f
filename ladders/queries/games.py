"""What one game has done to a rating."""

from typing import NamedTuple

from games.models import Seat
from ladders.models import LadderGame, Rating


class RatingAfter(NamedTuple):
    rating: Rating | None
    """None while it is being worked out, and if the game does not count."""
    is_pending: bool


def rating_after(seat: Seat) -> RatingAfter:
    """The rating that this seat played for, once a fit has taken in its game, which is over."""
    row = LadderGame.objects.filter(pk=seat.game_id).first()
    if row is None or row.due or not row.counted:
        return RatingAfter(None, is_pending=bool(row and row.due))
    rating = Rating.objects.get(ladder=row.ladder_id, player=seat.player_id, version=seat.version)
    is_fitted = rating.games == rating.counted_games
    return RatingAfter(rating if is_fitted else None, is_pending=not is_fitted)
