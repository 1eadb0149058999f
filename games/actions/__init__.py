from games.actions.arranging import Booking, Pinned, arrange_game, arrange_games
from games.actions.capacity import release_seats, reserve_seats
from games.actions.endings import abort, call_off, decline, delete_bot, resign
from games.actions.flags import mark_unrated
from games.actions.friendly import create_game
from games.actions.playing import Attempt, Played, Submission, play, play_together
from games.actions.seating import join, leave

__all__ = [
    "Attempt",
    "Booking",
    "Pinned",
    "Played",
    "Submission",
    "abort",
    "arrange_game",
    "arrange_games",
    "call_off",
    "create_game",
    "decline",
    "delete_bot",
    "join",
    "leave",
    "mark_unrated",
    "play",
    "play_together",
    "release_seats",
    "reserve_seats",
    "resign",
]
