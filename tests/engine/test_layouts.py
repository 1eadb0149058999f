"""The crosses, the spinner and Matador."""

import pytest

from tests.engine.tables import after, legal, points, position, seen

CROSS = "6-6 6-1@left 6-2@right 6-3@up 6-4@down"


def cross(variant, plays, hand):
    return position(variant, plays, hand, "5-5", "5-0", "0-0")


@pytest.mark.parametrize("variant", ["cross", "double-cross", "maltese-cross"])
def test_until_the_cross_is_complete_only_its_bare_ends_are_open(variant):
    assert legal(cross(variant, "6-6", "6-5")) == "6-5@left 6-5@right 6-5@up 6-5@down"
    state = cross(variant, "6-6 6-1@left 6-3@up", "6-5 3-1 1-1")
    assert legal(state) == "6-5@right 6-5@down"
    assert seen(state)["ends"] == {"left": 1, "right": 6, "up": 3, "down": 6}
    assert seen(state)["open_ends"] == ["right", "down"]


def test_a_complete_cross_is_open_at_all_four_ends():
    assert legal(cross("cross", CROSS, "4-3 2-1")) == "3-4@up 4-3@down 1-2@left 2-1@right"


def test_a_complete_double_cross_takes_only_a_double():
    assert legal(cross("double-cross", CROSS, "4-3 2-1 2-2")) == "2-2@right"


def test_one_double_on_any_arm_frees_the_double_cross():
    state = cross("double-cross", f"{CROSS} 2-2@right", "4-3 2-1")
    assert legal(state) == "3-4@up 4-3@down 1-2@left 2-1@right"


def test_an_arm_of_the_maltese_cross_is_closed_until_every_arm_has_its_double():
    state = cross("maltese-cross", f"{CROSS} 2-2@right 3-3@up 4-4@down", "4-3 2-1 1-1")
    assert (legal(state), seen(state)["open_ends"]) == ("1-1@left", ["left"])


def test_four_doubles_free_the_maltese_cross():
    state = cross("maltese-cross", f"{CROSS} 2-2@right 3-3@up 4-4@down 1-1@left", "4-3 2-1")
    assert legal(state) == "3-4@up 4-3@down 1-2@left 2-1@right"


def test_a_seat_without_the_awaited_double_passes():
    state = position("maltese-cross", CROSS, "4-3", "1-1 2-1", "2-2", "0-0")
    assert (legal(state), legal(after(state, "pass"))) == ("pass", "1-1@left")


def test_an_opening_spinner_branches_once_both_its_sides_have_a_tile():
    assert legal(position("spinner-fives", "5-5 5-1@left 1-2@left", "5-3", "0-0")) == "5-3@right"
    state = position("spinner-fives", "5-5 5-1@left 5-2@right", "5-3", "0-0")
    assert legal(state) == "5-3@up 5-3@down"
    assert seen(state)["ends"] == {"left": 1, "right": 2, "up": 5, "down": 5}


def test_a_later_first_double_is_the_spinner_and_branches_once_it_is_covered():
    waiting = position("spinner-fives", "6-4 4-4@right 6-1@left", "4-0", "0-0")
    assert (legal(waiting), seen(waiting)["ends"]) == ("4-0@right", {"left": 1, "right": 4})
    assert legal(position("spinner-fives", "6-4 4-4@right 4-2@right", "4-0", "0-0")) == "4-0@up 4-0@down"


def test_only_the_first_double_is_a_spinner():
    plays = "6-4 4-4@right 6-6@left 6-1@left"
    assert seen(position("spinner-fives", plays, "1-0", "0-0"))["ends"] == {"left": 1, "right": 4}
    state = position("spinner-fives", f"{plays} 4-2@right", "1-0", "0-0")
    assert seen(state)["ends"] == {"left": 1, "right": 2, "up": 4, "down": 4}


def test_up_and_down_join_the_count_once_they_have_a_tile():
    plays = "5-5 5-0@left 5-1@right 1-4@right 5-6@up 6-6@up 5-4@down"
    made = plays.split()
    states = [position("spinner-fives", " ".join(made[: n + 1]), "3-3", "2-2") for n in range(len(made))]
    assert [seen(state)["count"] for state in states] == [10, 10, 1, 4, 10, 16, 20]
    assert points("spinner-fives", plays) == [10, 10, 0, 0, 10, 0, 20]


def test_a_line_is_not_blocked_while_a_tile_fits_the_spinner():
    state = after(position("spinner-fives", "5-5 5-1@left", "5-2 0-0", "5-3"), "5-2@right")
    assert (state.last_hand, legal(state)) == (None, "5-3@up 5-3@down")


def test_in_matador_the_touching_halves_add_up_to_seven():
    state = position("matador", "3-0", "4-2 4-4 3-1", "6-1")
    assert legal(state) == "4-4@left 4-2@left"
    assert [seen(after(state, move))["ends"]["left"] for move in ("4-2@left", "4-4@left")] == [2, 4]


def test_a_matador_fits_any_end_either_way_round_with_the_high_half_first():
    state = position("matador", "6-3", "5-2 0-0", "6-1")
    assert legal(state) == "5-2@left 2-5@left 5-2@right 2-5@right 0-0@left 0-0@right"


def test_only_the_four_matadors_fit_a_blank():
    moves = legal(position("matador", "3-0", "6-6 6-1 6-0 5-2 4-3 1-0 0-0", "1-1")).split()
    on_the_blank = [move.removesuffix("@right") for move in moves if move.endswith("@right")]
    assert on_the_blank == ["6-1", "1-6", "5-2", "2-5", "4-3", "3-4", "0-0"]


def test_matador_is_blocked_when_no_tile_makes_seven():
    state = after(position("matador", "3-0", "4-0 2-0", "5-0"), "4-0@left")
    assert state.last_hand == ("blocked", 0, (2, 5), 5, (5, 0))
