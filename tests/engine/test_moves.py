"""Playing on a line, drawing and passing, and the moves that need no asking."""

import pytest

from dominoes_kit import engine
from dominoes_kit.engine import Tile
from dominoes_kit.engine.moves import move_named
from tests.engine.tables import after, dealt, legal, position, seen

OPEN = "4-4 4-1 4-0"


def test_the_openings_high_half_becomes_the_left_end():
    state = dealt("muggins", "6-3 1-0", "2-1 2-0")
    assert (seen(state)["ends"], seen(state)["table"]["opening"]) == ({}, None)
    assert seen(after(state, "6-3"))["ends"] == {"left": 6, "right": 3}


def test_the_half_written_first_touches_and_the_other_becomes_the_end():
    state = after(position("draw", "5-3", "6-3 1-0", "5-5"), "3-6@right")
    assert seen(state)["ends"] == {"left": 5, "right": 6}
    assert seen(state)["table"] == {"opening": "5-3", "left": [], "right": ["3-6"]}


def test_play_passes_to_the_next_seat_and_round_the_table():
    state = position("block", "6-6", "6-5 1-0", "2-1", "6-4 2-0")
    turns = [after(state, moves).to_move for moves in ("6-5@left", "6-5@left pass")]
    assert turns == [1, 2]
    assert after(position("block", "6-6", "1-0", "2-1", "6-1 2-0"), "pass pass 6-1@left").to_move == 0


def test_moves_are_listed_by_tile_then_by_end_with_draw_last():
    state = position("draw", "5-3 5-6@left", "3-0 6-3 6-6 2-1", "1-0", boneyard=OPEN, drawing="at-will")
    assert legal(state) == "6-6@left 6-3@left 3-6@right 3-0@right draw"


def test_two_ends_that_show_the_same_number_are_two_moves():
    assert legal(position("draw", "5-5", "5-2", "1-0")) == "5-2@left 5-2@right"


def test_a_double_does_not_branch():
    state = position("draw", "5-5 5-1@left 5-2@right", "5-3", "1-0")
    assert (legal(state), seen(state)["open_ends"]) == ("pass", ["left", "right"])


@pytest.mark.parametrize(
    ("drawing", "boneyard", "fitting", "not_fitting"),
    [
        ("until-playable", OPEN, "5-2@right", "draw"),
        ("at-will", OPEN, "5-2@right draw", "draw"),
        ("none", OPEN, "5-2@right", "pass"),
        ("until-playable", "4-4 4-1", "5-2@right", "pass"),
        ("at-will", "4-4 4-1", "5-2@right", "pass"),
    ],
)
def test_when_a_seat_may_draw_or_pass(drawing, boneyard, fitting, not_fitting):
    assert legal(position("draw", "6-5", "5-2", "6-1", boneyard=boneyard, drawing=drawing)) == fitting
    assert legal(position("draw", "6-5", "3-2", "6-1", boneyard=boneyard, drawing=drawing)) == not_fitting


@pytest.mark.parametrize("reserve", [0, 1, 2])
def test_the_reserve_is_never_drawn(reserve):
    state = position("draw", "6-5", "3-2", "6-1", boneyard=OPEN, reserve=reserve)
    state = after(state, "draw " * (3 - reserve))
    assert (legal(state), seen(state)["boneyard"]) == ("pass", reserve)


def test_a_draw_takes_the_front_tile_and_keeps_the_turn():
    state = after(position("draw", "6-5", "3-2", "6-1", boneyard=f"5-0 {OPEN}"), "draw")
    assert (state.to_move, seen(state, 0)["hand"], legal(state)) == (0, ["5-0", "3-2"], "5-0@right")


def test_only_the_seat_that_drew_a_tile_sees_it():
    state = after(position("partners", "6-5", "3-2", "6-1", "6-2", "6-3", boneyard=OPEN), "draw")
    shown = [seen(state, seat)["moves"][-1]["tile"] for seat in (0, 1, 2, 3, None)]
    assert shown == ["4-4", None, None, None, None]


def test_the_opener_never_draws():
    assert legal(dealt("matador", "6-5 2-0", "3-2 1-0", lead="any")) == "6-5 2-0"
    assert legal(dealt("matador", "6-5 2-0", "3-2 1-0")) == "6-5"


def test_only_the_seat_to_move_is_shown_legal_moves():
    state = position("draw", "6-5", "5-2", "6-1")
    assert [seen(state, seat)["legal_moves"] for seat in (0, 1, None)] == [["5-2@right"], [], []]


@pytest.mark.parametrize(
    ("state", "automatic"),
    [
        pytest.param(position("block", "6-5", "3-2", "6-1"), "pass", id="pass"),
        pytest.param(position("draw", "6-5", "3-2", "6-1", boneyard=OPEN), "draw", id="draw until playable"),
        pytest.param(position("matador", "6-5", "3-3", "6-1", boneyard=OPEN), None, id="draw at will"),
        pytest.param(position("draw", "6-5", "5-2", "6-1"), None, id="the only play of a hidden hand"),
        pytest.param(dealt("draw", "6-6", "1-0"), None, id="a forced opening"),
        pytest.param(position("blind-hughie", "6-5", "5-2", "6-1"), "flip", id="flip"),
        pytest.param(after(position("blind-hughie", "6-5", "5-2", "6-1"), "flip"), "5-2@right", id="one end"),
        pytest.param(after(position("blind-hughie", "5-5", "5-2", "6-1"), "flip"), None, id="two ends"),
    ],
)
def test_a_move_is_automatic_only_if_it_is_forced_and_tells_nothing(state, automatic):
    move = engine.automatic_move(state)
    assert (move and str(move)) == automatic


def test_tiles_and_moves_keep_their_documented_numbers():
    halves = sorted(((high + low, high, low) for high in range(7) for low in range(high + 1)), reverse=True)
    texts = []
    for index, (_, high, low) in enumerate(halves):
        assert (Tile(high, low).index, Tile(high, low).bit) == (index, 1 << index)
        ways = dict.fromkeys([f"{high}-{low}", f"{low}-{high}"])
        texts += [
            f"{high}-{low}",
            *(f"{way}@{end}" for end in ("left", "right", "up", "down") for way in ways),
        ]
    assert [move_named(text).index for text in [*texts, "draw", "pass", "flip"]] == list(range(227))
