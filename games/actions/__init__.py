from games.actions.arranging import Booking, arrange_game, arrange_games
from games.actions.capacity import release_seats, reserve_seats
from games.actions.endings import abort, decline, delete_bot, resign
from games.actions.flags import mark_unrated
from games.actions.friendly import create_game
from games.actions.playing import Attempt, Played, Submission, play, play_together
from games.actions.seating import join

__all__ = [
    "Attempt",
    "Booking",
    "Played",
    "Submission",
    "abort",
    "arrange_game",
    "arrange_games",
    "create_game",
    "decline",
    "delete_bot",
    "join",
    "mark_unrated",
    "play",
    "play_together",
    "release_seats",
    "reserve_seats",
    "resign",
]
