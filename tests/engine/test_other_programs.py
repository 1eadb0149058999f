"""Random hands played side by side with two programs written elsewhere. `make compare` installs them.

Both skip passes, let seat 0 lead anything, and offer one move where two ends show the same number. So a
move is compared as its tile and the number that it touches.
"""

import random
from collections import Counter
from importlib import import_module
from importlib.util import find_spec

import pytest

from dominoes_kit import engine
from dominoes_kit.engine import Tile
from tests.support.needs import need

how_many = pytest.mark.parametrize("count", [500, pytest.param(5000, marks=pytest.mark.drill)])


def installed(package, module):
    need(find_spec(package), f"{package} (`make compare`)")
    return import_module(module)


def play_beside(rules, rng, start):
    """Play a hand here and in the program that `start` deals the same tiles in. Gives both at the end."""
    state = engine.new_game(rules, rng.randbytes(32))
    other = start(state.hands)
    while state.result is None:
        moves = engine.legal_moves(state)
        move = rng.choice(moves)
        if move.tile is not None:
            theirs = other.moves()
            assert (other.seat(), set(theirs)) == (state.to_move, {(one.tile, one.touching) for one in moves})
            other.make(theirs[move.tile, move.touching])
        state = engine.play(state, move)
    return state.last_hand, other


class DominoesGame:
    def __init__(self, dominoes, hands):
        self.game = game = dominoes.Game.new()
        game.hands = [dominoes.Hand(dominoes.Domino(tile.high, tile.low) for tile in hand) for hand in hands]
        game.valid_moves = tuple((domino, True) for domino in game.hands[0])

    def seat(self):
        return self.game.turn

    def moves(self):
        board = self.game.board
        ends = {True: board.left_end(), False: board.right_end()} if board else {}
        return {(Tile(*domino), ends.get(left)): (domino, left) for domino, left in self.game.valid_moves}

    def make(self, move):
        self.game.make_move(*move)


class OpenSpielGame:
    def __init__(self, module, game, hands):
        self.actions, self.state = module._ACTIONS, game.new_initial_state()
        for tile in (*hands[0], *hands[1]):
            self.state.apply_action(module._DECK.index((tile.low, tile.high)))

    def seat(self):
        return self.state.current_player()

    def moves(self):
        legal = {number: self.actions[number] for number in self.state.legal_actions()}
        return {(Tile(*action.tile), action.edge): number for number, action in legal.items()}

    def make(self, move):
        self.state.apply_action(move)


@how_many
def test_partner_block_agrees_with_the_dominoes_package(count):
    dominoes = installed("dominoes", "dominoes")
    rules = engine.make_rules("partner-block", 4, {"lead": "any", "max_hands": 1})
    rng, endings = random.Random(1), Counter()
    for _ in range(count):
        hand, other = play_beside(rules, rng, lambda hands: DominoesGame(dominoes, hands))
        # Its award includes the winners' own pips, and is negative for side 1.
        points = 0 if hand.winner is None else (hand.award + sum(hand.pips[hand.winner :: 2]))
        result = other.game.result
        assert (result.won, result.points) == (hand.ending == "domino", -points if hand.winner else points)
        assert hand.pips == tuple(sum(map(sum, held)) for held in other.game.hands)
        endings[hand.ending, hand.winner] += 1
    assert set(endings) == {("domino", 0), ("domino", 1), ("blocked", 0), ("blocked", 1), ("blocked", None)}


@how_many
def test_block_agrees_with_open_spiel(count):
    module = installed("open_spiel", "open_spiel.python.games.block_dominoes")
    game, rules = module.BlockDominoesGame(), engine.make_rules("block", 2, {"lead": "any", "max_hands": 1})
    rng, endings = random.Random(1), Counter()
    for _ in range(count):
        hand, other = play_beside(rules, rng, lambda hands: OpenSpielGame(module, game, hands))
        # It calls going out against 0-0 a draw. Here that is a win, but of no points.
        assert other.state.is_terminal()
        assert other.state.returns()[0] == hand.scores[0] - hand.scores[1]
        assert (hand.ending == "domino") == (not all(other.state.hands))
        endings[hand.ending, hand.winner] += 1
    assert set(endings) == {("domino", 0), ("domino", 1), ("blocked", 0), ("blocked", 1), ("blocked", None)}
