"""How moves are read, and the words in which illegal ones are refused."""

import pytest

from dominoes_kit import engine
from tests.engine.tables import after, dealt, meant, position, refusal

LINE = position("draw", "6-5", "5-2 6-3 4-1", "6-1", boneyard="4-4 3-3 2-2")
BOTH_ENDS = position("draw", "6-4 4-3@right", "6-3", "6-1")
STUCK = ("6-5", "4-1", "6-1")
OPENING = dealt("muggins", "6-3 1-0", "2-1 2-0")
CROSS = "6-6 6-1@left 6-2@right 6-3@up"
MATADOR = position("matador", "2-0", "4-1 5-3 6-1", "4-3")
BLIND = position("blind-hughie", "6-5", "5-2 6-3", "6-1")
LAST_TILE = ("block", "6-5", "5-2", "6-1")


def cross(variant, plays):
    return position(variant, plays, "2-1 3-3", "6-5", "5-0", "0-0")


REFUSALS = {
    "you do not hold 6-1": (LINE, "6-1@left"),
    "you do not hold 4-4": (LINE, "4-4"),
    "`left` shows 6, and 5-2 has no 6": (LINE, "5-2@left"),
    "4-1 fits no open end: `left` shows 6, and 4-1 has no 6; `right` shows 5, and 4-1 has no 5": (
        LINE,
        "4-1",
    ),
    "the line has no `up` end, only `left` and `right`": (LINE, "5-2@up"),
    "say where 6-3 goes: 6-3@left or 3-6@right": (BOTH_ENDS, "3-6"),
    "you cannot draw while you can play 6-3 or 5-2": (LINE, "draw"),
    "you cannot pass while you can play 6-3 or 5-2": (LINE, "pass"),
    "`flip` is only for blind play": (LINE, "flip"),
    "you cannot pass while the boneyard is open: `draw`": (
        position("draw", *STUCK, boneyard="4-4 3-3 2-2"),
        "pass",
    ),
    "the last two tiles stay in the boneyard": (position("draw", *STUCK, boneyard="4-4 3-3"), "draw"),
    "the last tile stays in the boneyard": (position("draw", *STUCK, boneyard="4-4", reserve=1), "draw"),
    "the boneyard is empty": (position("standard-draw", *STUCK), "draw"),
    "there is no drawing in this game": (position("block", *STUCK, boneyard="4-4 3-3 2-2"), "draw"),
    "the opener cannot draw: open with any tile": (OPENING, "draw"),
    "the opener cannot pass: open with 1-1": (dealt("draw", "6-3 1-1", "2-1 2-0"), "pass"),
    "there are no ends before the opening tile: write just 6-3": (OPENING, "6-3@left"),
    "the highest double opens this hand: play 1-1": (dealt("draw", "6-3 1-1", "2-1 2-0"), "6-3"),
    "the lowest double opens this hand: play 1-1": (dealt("bergen", "6-6 1-1", "2-1 2-0"), "6-6"),
    "no double was dealt, so the heaviest tile opens this hand: play 6-3": (
        dealt("draw", "6-3 1-0", "2-1 2-0"),
        "1-0",
    ),
    "no double was dealt, so the lightest tile opens this hand: play 1-0": (
        dealt("bergen", "6-3 1-0", "2-1 2-0"),
        "6-3",
    ),
    "the cross needs a tile on `down` first": (cross("cross", CROSS), "1-2@left"),
    "the cross needs a tile on `right`, `up` and `down` first": (cross("cross", "6-6 6-1@left"), "1-2@left"),
    "2-1 fits no open end: the cross needs a tile on `down` first; `down` shows 6, and 2-1 has no 6": (
        cross("cross", CROSS),
        "2-1",
    ),
    "the cross is complete, and only a double fits until one has been played": (
        cross("double-cross", f"{CROSS} 6-4@down"),
        "1-2@left",
    ),
    "only a double fits until there is one on `right`, `up` and `down`": (
        cross("maltese-cross", f"{CROSS} 6-4@down 1-1@left"),
        "2-1@right",
    ),
    "`left` has its double, and is closed until there is one on `right`, `up` and `down`": (
        cross("maltese-cross", f"{CROSS} 6-4@down 1-1@left"),
        "1-2@left",
    ),
    "the spinner needs a tile on `right` before `up` opens": (
        position("spinner-fives", "5-5 5-1@left", "5-3", "0-0"),
        "5-3@up",
    ),
    "there is no `down` end until the first double, the spinner, has a tile on both sides": (
        position("spinner-fives", "5-1", "5-3", "0-0"),
        "5-3@down",
    ),
    "4 and 2 do not make 7, so `left` needs a 5 or a matador": (MATADOR, "4-1@left"),
    "`right` is blank, and only a matador (6-1, 5-2, 4-3 or 0-0) fits a blank": (MATADOR, "5-3@right"),
    "say where 6-1 goes: 6-1@left, 1-6@left, 6-1@right or 1-6@right": (MATADOR, "6-1"),
    "in blind play you must `flip` the first tile of your row": (BLIND, "5-2@right"),
    "you flipped 5-2, and must play it": (after(BLIND, "flip"), "flip"),
    "the game is over": (after(position(*LAST_TILE, max_hands=1), "5-2@right"), "pass"),
    "the hand is over": (after(engine.this_hand_only(position(*LAST_TILE)), "5-2@right"), "pass"),
}


@pytest.mark.parametrize("reason", REFUSALS)
def test_an_illegal_move_is_explained_in_the_games_own_terms(reason):
    assert refusal(*REFUSALS[reason]) == reason


def test_play_itself_takes_a_move_only_as_it_is_listed():
    with pytest.raises(engine.IllegalMove, match="`right` shows 5, so the 5 of 5-2 must touch it"):
        after(LINE, "2-5@right")


@pytest.mark.parametrize(
    "text",
    [
        "5-2@right",
        " 5-2@RIGHT\r\n",
        "5 - 2 @ Right",
        "5|2@right",
        "5:2@right",
        "2-5@right",
        "5-2 right",
        "5-2",
        "2|5",
        "[5|2]",
        "5 2",
        "5\N{EN DASH}2\N{NO-BREAK SPACE}@right",
        "\N{FULLWIDTH DIGIT FIVE}\N{FULLWIDTH HYPHEN-MINUS}\N{FULLWIDTH DIGIT TWO}",
    ],
)
def test_a_move_is_understood_however_it_is_typed(text):
    assert meant(LINE, text) == "5-2@right"


def test_a_word_is_understood_in_any_case_and_an_opening_either_way_round():
    assert (meant(BLIND, " Flip "), meant(OPENING, "3:6")) == ("flip", "6-3")


def test_a_move_that_is_legal_as_written_is_taken_as_written():
    assert [meant(MATADOR, text) for text in ("6-1@left", "1-6@left")] == ["6-1@left", "1-6@left"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "'' is not a move. Write a tile such as 6-3"),
        ("63", "'63' is not a move"),
        ("6-3@", "is not a move"),
        ("6-3@left 2-1", "is not a move"),
        ("6-3\0", r"'6-3\\x00' is not a move"),
        ("10-1", "'10-1' names no tile: each half is 0 to 9"),
        ("6-3@north", "'north' is not an end. The ends are left, right, up and down"),
        ("6" * 5000 + "-3", "at most 100 characters"),
        (63, "A move is text, not 63"),
        (None, "A move is text, not null"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_text_that_is_no_move_is_unreadable_rather_than_illegal(text, reason):
    with pytest.raises(engine.UnreadableMove, match=reason):
        engine.read_move(text)
