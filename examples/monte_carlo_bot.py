"""A bot that guesses the hidden tiles many times, and plays each of its moves out on every guess.

dominoes arena examples/monte_carlo_bot.py greedy --variant partner-block --games 40
"""

from random import Random

from dominoes_kit import Move, View
from dominoes_kit.engine import State, legal_moves, play

GUESSES = 50


def choose(view: View, rng: Random) -> Move:
    if len(view.legal_moves) == 1:
        return view.legal_moves[0]
    # All moves meet the same guesses, so that none wins by being dealt better ones.
    guesses = [view.sample(rng) for _ in range(GUESSES)]

    def total_lead(move: Move) -> int:
        return sum(lead(play(guess, move), view.side) for guess in guesses)

    return max(view.legal_moves, key=total_lead)


def lead(state: State, side: int) -> int:
    """How far the side is ahead when the hand ends, if everyone plays their heaviest tile from here."""
    while state.to_move is not None:
        state = play(state, legal_moves(state)[0])
    scores = list(state.scores)
    return scores.pop(side) - max(scores)
