"""Tiles, seats, the committed deal and the lead."""

import hashlib
import hmac
import random

import pytest

from dominoes_kit import engine
from dominoes_kit.engine import TILES, Tile, make_rules
from tests.engine.tables import SEED, after, dealt, legal, random_game, seen, tiles, words


def order(seed, label):
    return sorted(TILES, key=lambda tile: hmac.digest(seed, f"{label}:{tile}".encode(), "sha256"))


def test_the_usual_set_is_the_28_tiles_from_double_blank_to_double_six():
    assert sorted(map(str, TILES)) == [f"{high}-{low}" for high in range(7) for low in range(high + 1)]
    with pytest.raises(ValueError, match="no tile 10-1"):
        Tile(10, 1)


def test_a_tile_is_written_high_half_first():
    assert (str(Tile(3, 6)), Tile(3, 6).pips) == ("6-3", 9)


def test_the_heavier_tile_has_more_pips_or_else_the_higher_half():
    assert Tile(4, 3) > Tile(6, 0) > Tile(5, 1) > Tile(4, 2) > Tile(3, 3) > Tile(5, 0)


def test_each_seat_is_its_own_side_unless_partners_sit_across():
    assert engine.view(engine.new_game(make_rules("block", 4), SEED), 0).sides == (0, 1, 2, 3)
    assert engine.view(engine.new_game(make_rules("partner-block", 4), SEED), 0).sides == (0, 1, 0, 1)


def test_the_two_heaviest_tiles_of_the_draw_for_partners_sit_across():
    for number in range(20):
        seed = bytes([number]) * 32
        drawn = order(seed, "seats")
        by_seat = [drawn[listed] for listed in engine.seat_order(make_rules("partners", 4), seed)]
        assert by_seat[0] > by_seat[2] > by_seat[1] > by_seat[3]
        assert engine.seat_order(make_rules("partner-block", 4), seed) == (0, 1, 2, 3)


def test_the_commitment_is_the_sha_256_of_the_seed():
    assert engine.commitment(SEED) == hashlib.sha256(SEED).hexdigest()


def test_a_seed_is_32_bytes():
    with pytest.raises(ValueError, match="32 bytes, not 31"):
        engine.new_game(make_rules("draw", 2), SEED[1:])
    for seed in (1, "x" * 32, None):
        with pytest.raises(TypeError, match=f"32 bytes, not {type(seed).__name__}; use secrets"):
            engine.new_game(make_rules("draw", 2), seed)


@pytest.mark.parametrize("number", [1, 2, 10, 500])
def test_seats_take_their_tiles_in_turn_from_the_hmac_order(number):
    names = list(map(str, order(SEED, f"hand-{number}")))
    assert engine.deal_to_json(make_rules("draw", 3), SEED, number) == {
        "hands": [names[:5], names[5:10], names[10:15]],
        "boneyard": names[15:],
    }


def test_every_hand_is_played_from_its_own_order():
    states = random_game(make_rules("draw", 2, {"max_hands": 3, "target": 1000}), random.Random(1))
    starts = [state for state in states if not state.moves]
    assert len(starts) == 3
    for number, state in enumerate(starts, 1):
        expected = order(state.seed, f"hand-{number}")
        assert list(map(set, state.hands)) == [set(expected[:7]), set(expected[7:14])]
        assert list(state.boneyard) == expected[14:]


def test_a_hand_is_listed_heaviest_tile_first():
    assert words(seen(dealt("draw", "1-0 3-3 6-0", "2-1 2-2 2-0"), 0)["hand"]) == "6-0 3-3 1-0"


@pytest.mark.parametrize(
    ("lead", "hands", "seat", "moves"),
    [
        pytest.param("highest-double", ("6-5 1-1", "2-2 1-0"), 1, "2-2", id="highest double"),
        pytest.param("highest-double", ("5-4 1-0", "6-3 2-0"), 1, "6-3", id="no double: heaviest"),
        pytest.param("lowest-double", ("1-0 5-5", "4-4 6-6"), 1, "4-4", id="lowest double"),
        pytest.param("lowest-double", ("3-0 6-5", "2-1 6-4"), 1, "2-1", id="no double: lightest"),
        pytest.param("highest-double-first", ("6-5 1-1", "2-2 1-0"), 1, "2-2", id="highest double first"),
        pytest.param("any", ("6-5 1-1", "2-2 1-0"), 0, "6-5 1-1", id="any: seat 0"),
    ],
)
def test_who_opens_the_first_hand_and_with_what(lead, hands, seat, moves):
    state = dealt("draw", *hands, lead=lead)
    assert (state.to_move, legal(state)) == (seat, moves)


@pytest.mark.parametrize(
    ("lead", "previous", "seat", "moves"),
    [
        ("highest-double", 0, 2, "6-6"),
        ("lowest-double", 0, 0, "0-0"),
        ("highest-double-first", 0, 1, "5-4 3-3"),
        ("any", 0, 1, "5-4 3-3"),
        ("any", 2, 0, "2-1 0-0"),
    ],
)
def test_who_opens_a_later_hand_and_with_what(lead, previous, seat, moves):
    state = dealt("draw", "2-1 0-0", "5-4 3-3", "6-6 1-0", lead=lead, hand_number=2, previous_opener=previous)
    assert (state.to_move, legal(state)) == (seat, moves)


def test_the_lead_moves_on_from_the_opener_and_not_from_the_winner():
    state = after(dealt("block", "6-1 1-0", "6-6 3-2", "5-4 5-3"), "6-6 pass 6-1@left pass pass 1-0@left")
    assert (state.last_hand.winner, state.hand_number, state.to_move) == (0, 2, 2)


def test_a_double_in_the_boneyard_does_not_lead():
    state = dealt("draw", "2-1", "1-0")
    assert (state.boneyard[:1], legal(state)) == (tiles("6-6"), "2-1")
