"""The batched simulator, played beside the engine."""

import random
from collections import Counter

import numpy as np
import pytest

from dominoes_kit import engine
from dominoes_kit.engine import IllegalMove, InvalidRules, make_rules, view
from dominoes_kit.engine.dealing import deal_hand
from dominoes_kit.learn import Simulator
from tests.engine.tables import TABLES, random_options

FOUR_ENDS = ("cross", "double-cross", "maltese-cross", "spinner-fives")
ON_A_LINE = [table for table in TABLES if table[0] not in FOUR_ENDS]


def play_beside_the_engine(rules, count, seed, observed=1):
    """Random hands in both, compared at every step. The first `observed` have their observations compared."""
    sim, rng = Simulator(rules, count, seed), np.random.default_rng(seed)
    encoding, deals = sim.encoding, sim.shuffle()
    sim.reset(deals)
    states = [deal_hand(rules, None, [encoding.tiles[place] for place in deal]) for deal in deals]
    while True:
        assert sim.to_move.tolist() == [-1 if state.to_move is None else state.to_move for state in states]
        assert sim.scores.tolist() == [list(state.scores) for state in states]
        for state, mask in zip(states, sim.masks(), strict=True):
            assert {encoding.moves[action] for action in mask.nonzero()[0]} == set(engine.legal_moves(state))
        seats = rng.integers(rules.players, size=count)
        for state, seat, row in zip(states[:observed], seats.tolist(), sim.observations(seats), strict=False):
            assert row.tolist() == list(encoding.observe(view(state, seat)))
        if sim.done.all():
            break
        actions = sim.random_actions()
        sim.step(actions)
        states = [
            state if state.to_move is None else engine.play(state, encoding.move(action))
            for state, action in zip(states, actions, strict=True)
        ]
    winners = [state.last_hand.winner for state in states]
    assert sim.winners.tolist() == [-1 if winner is None else winner for winner in winners]
    return states


def options_at(table, rng):
    """Often with a target that plays can reach."""
    return random_options(*table, rng) | ({"target": rng.randint(1, 30)} if rng.random() < 0.5 else {})


@pytest.mark.parametrize("table", ON_A_LINE, ids=lambda table: f"{table[0]}-{table[1]}")
def test_it_plays_as_the_engine_does(table):
    play_beside_the_engine(make_rules(*table, options_at(table, random.Random(str(table)))), 8, seed=1)


@pytest.mark.drill
def test_it_plays_as_the_engine_does_with_many_more_options():
    rng = random.Random(2)
    for seed, table in enumerate(ON_A_LINE * 3):
        options = {} if seed < len(ON_A_LINE) else options_at(table, rng)
        play_beside_the_engine(make_rules(*table, options), 30, seed, observed=3)


@pytest.mark.parametrize(
    ("table", "options", "endings"),
    [
        (("dominican", 4), {"target": 60}, {"domino", "blocked"}),
        (("fives-and-threes-pub", 2), {"target": 9}, {"domino", "blocked", "stopped"}),
    ],
)
def test_bonuses_and_an_exact_finish_are_the_engines(table, options, endings):
    states = play_beside_the_engine(make_rules(*table, options), 100, seed=3)
    assert {state.last_hand.ending for state in states} == endings


def test_observations_are_of_the_seat_to_move_unless_told_otherwise():
    sim = Simulator(make_rules("block", 3), 50, seed=1)
    assert len(set(sim.to_move)) == 3
    assert (sim.observations() == sim.observations(sim.to_move)).all()
    assert (sim.observations(2) == sim.observations([2] * 50)).all()


def test_a_seed_repeats_its_deals_and_each_reset_brings_new_ones():
    first, second = (Simulator(make_rules("draw", 2), 5, seed=7) for _ in range(2))
    assert (first.observations() == second.observations()).all()
    second.reset()
    assert (first.observations() != second.observations()).any()


def test_random_actions_are_even():
    sim = Simulator(make_rules("matador", 2, {"hand_size": 3}), 8000, seed=1)
    dealt = [engine.Tile(*halves) for halves in [(6, 6), (0, 0), (2, 0), (4, 3), (1, 1), (5, 5)]]
    order = dealt + [tile for tile in engine.TILES if tile not in dealt]
    sim.reset([[sim.encoding.tiles.index(tile) for tile in order]] * sim.count)
    sim.step(sim.random_actions())
    counts = Counter(sim.random_actions().tolist())
    assert sorted(counts) == sim.masks()[0].nonzero()[0].tolist()
    assert list(counts.values()) == pytest.approx([8000 / 7] * 7, rel=0.1)


@pytest.mark.parametrize("variant", FOUR_ENDS)
def test_layouts_with_four_ends_are_refused_by_name(variant):
    with pytest.raises(InvalidRules, match=f"plays on a line, and {variant} has four ends"):
        Simulator(make_rules(variant, 4), 8)


@pytest.mark.parametrize(
    ("action", "named"), [(1, "6-6@left"), (-1, "no move"), (129, "no move"), (127, "pass")]
)
def test_an_illegal_action_is_refused_and_nothing_moves(action, named):
    sim = Simulator(make_rules("partner-block", 4), 3, seed=1)
    before = sim.observations()
    with pytest.raises(IllegalMove, match=rf"action {action} \({named}\) is not legal in hand 2"):
        sim.step([0, 0, action])
    assert (sim.observations() == before).all()


def test_arrays_that_do_not_fit_are_refused():
    sim = Simulator(make_rules("partner-block", 4), 2, seed=1)
    with pytest.raises(ValueError, match=r"actions must be integers of shape \(2,\), not float64"):
        sim.step([0.0, 0.0])
    with pytest.raises(ValueError, match="deal 1 does not have each of 0 to 27 once"):
        sim.reset([list(range(28)), [0] * 28])
    with pytest.raises(ValueError, match="no seat 4"):
        sim.observations(4)
    with pytest.raises(ValueError, match="at least 1 hand"):
        Simulator(sim.rules, 0)
