"""The parts of the Caribbean games: who wins a block, the winner's lead, the two scorings and their names."""

import pytest

from dominoes_kit import engine
from dominoes_kit.engine import Bonus
from tests.engine.tables import after, position


def blocked(hands, variant="jamaican", **options):
    """Seat 0 can block the hand with `4-6@right`, and the seats would be left with these tiles."""
    first, *others = hands.split()
    return position(variant, "6-5 5-4@right", f"6-4 {first}", *others, **options)


def ended(state, moves):
    return after(engine.this_hand_only(state), moves)


def names(state):
    return engine.hand_bonuses(state.rules, state.hand_number, state.moves, state.last_hand)


def opens_freely(state):
    return state.must_play is None and len(engine.legal_moves(state)) == state.rules.hand_size


def opens_with_the_double_six(state):
    return [str(move) for move in engine.legal_moves(state)] == ["6-6"]


@pytest.mark.parametrize(
    ("block_by", "hands", "seat"),
    [
        ("side", "1-0 2-1 5-5 2-0", 3),
        ("side", "5-5 2-1 5-3 3-0", 1),
        ("side", "1-0 2-0 4-0 3-0", None),
        ("seat", "1-0 2-1 5-5 2-0", 0),
        ("seat", "5-5 2-1 5-3 3-0", 1),
        ("seat", "2-0 1-1 5-5 5-3", None),
        ("blocker", "5-3 5-2 1-0 5-5", 1),
        ("blocker", "5-2 5-3 5-5 1-0", 0),
        ("blocker", "5-2 4-3 5-5 1-0", 0),
    ],
)
def test_who_wins_a_blocked_hand_and_opens_the_next(block_by, hands, seat):
    state = after(blocked(hands, block_by=block_by), "4-6@right")
    assert state.last_hand.ending == "blocked"
    if seat is None:
        assert (state.last_hand.winner, state.scores) == (None, (0, 0))
        assert opens_with_the_double_six(state)
    else:
        assert (state.last_hand.winner, state.last_hand.award, state.to_move) == (seat % 2, 1, seat)
        assert opens_freely(state)


def test_the_seat_that_went_out_opens_the_next_hand_in_an_older_variant_too():
    state = after(position("block", "6-5", "1-0", "2-0", "6-1", lead="winner"), "pass pass 6-1@left")
    assert (state.hand_number, state.to_move, opens_freely(state)) == (2, 2, True)


def going_out(variant, tile="6-1", **settings):
    return position(variant, "6-5", tile, "2-1", "4-3", "5-4", **settings)


def test_with_love_the_scores_go_back_to_nothing_once_every_side_has_a_point():
    state = going_out("jamaican", scores=(0, 5), love=True)
    assert names(ended(state, "6-1@left")) == (Bonus("love_reset", 0),)
    state = after(state, "6-1@left")
    assert (state.last_hand.award, state.scores, opens_with_the_double_six(state)) == (1, (0, 0), True)


def test_in_cut_throat_the_scores_stand_while_any_seat_has_none():
    for scores, standing in [((0, 4, 0, 1), (1, 4, 0, 1)), ((0, 4, 2, 1), (0, 0, 0, 0))]:
        assert after(going_out("cut-throat", scores=scores, love=True), "6-1@left").scores == standing


@pytest.mark.parametrize(
    ("variant", "scores", "is_six_love"),
    [("jamaican", (5, 0), True), ("jamaican", (5, 1), False), ("cut-throat", (5, 3, 0, 2), True)],
)
def test_six_hands_while_a_side_has_none_is_six_love(variant, scores, is_six_love):
    state = after(going_out(variant, scores=scores), "6-1@left")
    assert state.result.ending == "target"
    assert names(state) == (Bonus("six_love", 0),) * is_six_love


@pytest.mark.parametrize(("count_all", "award"), [(False, 12), (True, 19)])
def test_the_award_is_the_leftover_or_all_the_pips(count_all, award):
    assert after(going_out("cuban", count_all=count_all), "6-1@left").last_hand.award == award


@pytest.mark.parametrize(("number", "bonus"), [(1, 100), (2, 75), (3, 50), (4, 25), (5, 0)])
def test_the_first_four_hands_have_a_bonus_even_if_blocked(number, bonus):
    out = ended(going_out("puerto-rican")._replace(hand_number=number), "6-1@left")
    block = after(blocked("1-0 2-1 2-0 5-5", "puerto-rican")._replace(hand_number=number), "4-6@right")
    assert (out.last_hand.award, block.last_hand.award) == (19 + bonus, 16 + bonus)
    assert names(out) == ((Bonus("early_bonus", bonus),) if bonus else ())


@pytest.mark.parametrize(
    ("plays", "tile", "move", "earned"),
    [
        ("6-5 5-1@right", "6-1", "6-1@left", [Bonus("capicua", 30)]),
        ("6-5 5-1@right", "6-1", "1-6@right", [Bonus("capicua", 30)]),
        ("6-5 5-1@right", "6-2", "6-2@left", []),
        ("6-5 5-1@right 1-6@right", "6-2", "6-2@left", []),
        ("6-5 5-1@right 1-6@right", "6-6", "6-6@left", []),
        ("6-5 5-0@right", "0-0", "0-0@right", [Bonus("chuchazo", 70)]),
        ("6-5 5-0@right 6-0@left", "0-0", "0-0@right", [Bonus("chuchazo", 70)]),
    ],
)
def test_going_out_on_both_ends_or_with_the_double_blank(plays, tile, move, earned):
    state = ended(position("cuban", plays, tile, "2-1", "4-3", "5-4", capicua=30, chuchazo=70), move)
    assert list(names(state)) == earned
    assert state.last_hand.award == 12 + sum(bonus.points for bonus in earned)


def test_a_blocking_tile_is_no_capicua():
    state = ended(position("dominican", "6-5 5-4@right", "6-4 1-0", "2-1", "2-0", "3-0"), "4-6@right")
    assert (state.last_hand.award, names(state)) == (9, ())


@pytest.mark.parametrize(
    ("hands", "moves", "points"),
    [
        (("6-6 1-0", "2-1", "6-3 3-3", "3-2"), "6-6 pass 6-3@left", 25),
        (("6-5 1-0", "2-1", "6-3 3-3", "3-2"), "6-5 pass 6-3@left", 50),
        (("6-5 1-0", "2-1", "3-2", "6-3 3-3"), "6-5 pass pass 6-3@left", 0),
        (("6-5 6-3 3-3", "2-1", "3-2", "1-0"), "6-5 pass pass pass 6-3@left", 25),
        (("6-5 1-0", "6-3 3-3", "2-1", "5-2 2-2"), "6-5 6-3@left pass 5-2@right", 0),
        (("6-5 1-0", "6-3 3-3 4-4", "2-1", "2-2"), "6-5 6-3@left pass pass pass 3-3@left", 25),
    ],
)
def test_the_play_that_ends_the_passing_scores_the_pass_bonus(hands, moves, points):
    state = after(position("dominican", "", *hands), moves)
    made = state.last_move
    assert made.points == points
    assert engine.move_bonuses(state.rules, made) == ((Bonus("pass_bonus", points),) if points else ())


@pytest.mark.parametrize(("score", "points"), [(174, 25), (175, 0)])
def test_a_pass_bonus_never_brings_a_side_to_the_target(score, points):
    state = position("dominican", "", "6-6 1-0", "2-1", "6-3 3-3", "3-2", scores=(score, 0))
    assert after(state, "6-6 pass 6-3@left").scores == (score + points, 0)


def test_the_other_games_points_have_no_name():
    state = ended(position("muggins", "6-5", "5-4", "2-1"), "5-4@right")
    assert state.last_move.points == 10
    assert (engine.move_bonuses(state.rules, state.last_move), names(state)) == ((), ())
