"""Gets a legal move from a bot, whatever it does."""

import reprlib
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from dominoes_kit._formatting import format_view
from dominoes_kit.engine import Move, UnreadableMove, View, read_move

# What a seat starts with on the service's default clock, so that a bot that budgets its time runs offline.
OFFLINE_TIME_LEFT = 40.0

Chooser = Callable[[View, Random], object]


class Decision(NamedTuple):
    move: Move
    fault: str | None = None
    """If the move is not the bot's own: the traceback or the complaint, and the position."""


@dataclass(frozen=True)
class Bot:
    name: str
    choose: Chooser

    def decide(self, view: View, rng: Random) -> Decision:
        try:
            choice = self.choose(view, rng)
        except (Exception, SystemExit) as error:
            complaint = f"{self.name} raised an exception:\n{_authors_traceback(error)}"
        else:
            if move := _legal_move(choice, view):
                return Decision(move)
            complaint = f"{self.name} returned {reprlib.repr(choice)}, which is not one of view.legal_moves."
        move = rng.choice(view.legal_moves)
        return Decision(move, "\n  ".join([complaint, *format_view(view), f"played instead: {move}"]))


def _legal_move(choice: object, view: View) -> Move | None:
    if isinstance(choice, Move):
        return choice if choice in view.legal_moves else None
    if isinstance(choice, str):
        with suppress(UnreadableMove):
            written = str(read_move(choice))
            return next((move for move in view.legal_moves if str(move) == written), None)
    return None


def _authors_traceback(error: BaseException) -> str:
    frames = error.__traceback__
    while frames is not None and frames.tb_frame.f_globals.get("__package__") == __package__:
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()
