"""What holds in every position of every variant, at every table size and with random options."""

import json
import pickle
import random
from functools import cache
from itertools import pairwise

import pytest

from dominoes_kit import engine
from dominoes_kit.engine import DRAW, FLIP, PASS, legal_moves, view
from dominoes_kit.engine.moves import MOVES
from dominoes_kit.engine.tiles import mask_of
from tests.engine.tables import TABLES, short_games, with_hidden_tiles_moved


@cache
def games_at(table):
    """Kept here, as a fixture's scope would not survive a shuffled order."""
    return list(short_games(*table, count=8))


@pytest.fixture(params=TABLES, ids=lambda table: f"{table[0]}-{table[1]}")
def games(request):
    return games_at(request.param)


@pytest.fixture
def states(games):
    return [state for game in games for state in game]


@pytest.fixture
def some_states(games):
    """For the checks that cost most: the first, second and last position of each game, and three others."""
    rng = random.Random(0)
    return [state for game in games for state in (*game[:2], game[-1], *rng.choices(game, k=3))]


def viewers(state):
    return (None, *range(state.rules.players))


def outcome(state, move):
    """Why the move is refused, or None if it is not."""
    try:
        engine.play(state, move)
    except engine.IllegalMove as refused:
        return str(refused)
    return None


def test_the_whole_set_is_always_there(states):
    for state in states:
        held = [tile for hand in state.hands for tile in hand]
        everywhere = [*held, *state.boneyard, *view(state, None).table.tiles]
        assert tuple(sorted(everywhere, reverse=True)) == state.rules.tiles
        assert not state.rules.blind or tuple(map(mask_of, state.rows)) == state.held


def test_every_listed_move_is_accepted_and_no_other(some_states):
    for state in some_states:
        accepted = [move for move in MOVES if outcome(state, move) is None]
        plays = sorted((move for move in accepted if move.tile), key=lambda move: move.tile, reverse=True)
        assert (*plays, *(move for move in accepted if not move.tile)) == legal_moves(state)


def test_a_listed_move_reads_back_as_itself(states):
    for state in states:
        for move in legal_moves(state):
            assert engine.resolve_move(state, engine.read_move(str(move))) is move


def test_the_ends_and_the_count_are_those_of_the_tiles_on_the_table(states):
    for seen in (view(state, None) for state in states):
        arms = {end: arm[-1] for end, arm in seen.table.arms.items() if arm}
        assert {end: seen.ends[end] for end in arms} == {end: move.exposed for end, move in arms.items()}
        if seen.count is not None and (opening := seen.table.opening):
            outermost = [(move.tile, move.exposed) for move in arms.values()]
            halves = {"left": opening.high, "right": opening.low}
            outermost += [(opening, half) for end, half in halves.items() if end not in arms]
            count = sum(tile.pips if tile.is_double else half for tile, half in outermost)
            assert seen.count == (count if arms else opening.pips)


def test_a_game_ends_as_soon_as_it_is_decided_and_is_ranked_by_score(games):
    for *in_play, last in games:
        rules, (ending, scores, ranks) = last.rules, last.result
        for state in (*in_play, last):
            best, second = sorted(state.scores, reverse=True)[:2]
            assert (best >= rules.target and best > second) == (state is last and ending == "target")
        assert ending == "target" or last.hand_number == rules.max_hands
        assert ranks == tuple(1 + sum(other > score for other in scores) for score in scores)


def test_scores_change_only_by_plays_awards_and_paid_headers(games):
    for before, state in (pair for game in games for pair in pairwise(game)):
        rules, made = state.rules, state.last_move
        scores, pending = list(before.scores), list(before.pending)
        deferred = rules.scoring == "bergen" and not rules.options["instant_headers"]
        (pending if deferred else scores)[rules.side_of(made.seat)] += made.points
        if state.result or state.hand_number != before.hand_number:
            hand = state.last_hand
            if hand.ending == "domino":
                scores = [score + headers for score, headers in zip(scores, pending, strict=True)]
            if hand.winner is not None:
                scores[hand.winner] += hand.award
            if rules.options.get("love") and all(scores):
                scores = [0] * rules.sides
            pending = [0] * rules.sides
        assert (list(state.scores), list(state.pending), state.turn) == (scores, pending, before.turn + 1)
        assert made.points == view(before, made.seat).points(made.move)


def test_a_stored_position_reads_back_equal(states):
    for state in states:
        assert engine.load_position(engine.dump_position(state), state.rules, state.seed) == state


def test_a_position_reads_back_equal_after_a_forfeit(some_states):
    for state in (engine.forfeit(state, 1) for state in some_states if state.result is None):
        assert engine.load_position(engine.dump_position(state), state.rules, state.seed) == state


def test_a_view_is_the_same_after_json_or_a_trip_to_another_process(some_states):
    for state in some_states:
        for seen in (view(state, seat) for seat in viewers(state)):
            sent = json.loads(json.dumps(engine.view_to_json(seen)))
            assert engine.view_from_json(sent, state.rules, turn=state.turn) == seen
        assert pickle.loads(pickle.dumps(seen)) == seen


def test_moving_hidden_tiles_around_changes_no_view(states):
    rng = random.Random(0)
    for state in states:
        seat = rng.choice(viewers(state))
        assert view(with_hidden_tiles_moved(state, seat, rng), seat) == view(state, seat)


def test_moving_hidden_tiles_around_changes_no_refusal(some_states):
    rng = random.Random(0)
    for state in some_states:
        other = with_hidden_tiles_moved(state, state.to_move, rng)
        for move in (*rng.sample(MOVES, 20), DRAW, PASS, FLIP):
            assert outcome(other, move) == outcome(state, move)


def test_no_view_shows_a_tile_that_lies_face_down(games):
    for game in games:
        for state in game:
            if not state.moves:
                face_up = set()
            elif state.last_move.move is FLIP and (state.must_play or state.last_move.tile.is_double):
                face_up.add(state.last_move.tile)
            rows = tuple(tuple(tile if tile in face_up else None for tile in row) for row in state.rows)
            seen = view(state, state.to_move)
            assert seen.rows == (rows if state.rules.blind else None)
            assert not (state.rules.blind and seen.hand)
