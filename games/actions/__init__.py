from games.actions.endings import abort, decline, delete_bot, resign
from games.actions.playing import Attempt, Played, play
from games.actions.seating import (
    Booking,
    arrange_game,
    arrange_games,
    create_game,
    join,
    release_seats,
    reserve_seats,
)
from games.actions.stamps import mark_unrated

__all__ = [
    "Attempt",
    "Booking",
    "Played",
    "abort",
    "arrange_game",
    "arrange_games",
    "create_game",
    "decline",
    "delete_bot",
    "join",
    "mark_unrated",
    "play",
    "release_seats",
    "reserve_seats",
    "resign",
]
