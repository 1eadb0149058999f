"""Blind Hughie."""

import pytest

from dominoes_kit import engine
from dominoes_kit.engine.dealing import deal_hand
from tests.engine.tables import SEED, after, dealt, legal, position, seen, words


def hughie(plays, *rows, **settings):
    return position("blind-hughie", plays, *rows, **settings)


def rows(state, seat=None):
    return [words(row) for row in seen(state, seat)["rows"]]


def full_deal(players, order, hand_number=1):
    return deal_hand(engine.make_rules("blind-hughie-full", players), SEED, order, hand_number)


def test_rows_lie_in_the_order_dealt_unseen_even_by_their_owner():
    state = dealt("blind-hughie", "1-0 6-6 3-2", "2-0 5-5 4-1")
    assert [words(row) for row in state.rows] == ["1-0 6-6 3-2", "2-0 5-5 4-1"]
    assert (seen(state, 0)["hand"], rows(state, 0)) == (None, ["? ? ?", "? ? ?"])


def test_the_opener_flips_lays_that_tile_and_ends_its_turn():
    state = dealt("blind-hughie", "1-0 6-1", "2-0 5-5")
    assert (legal(state), legal(after(state, "flip"))) == ("flip", "1-0")
    state = after(state, "flip 1-0")
    assert (state.to_move, legal(state)) == (1, "flip")


def test_a_flip_shows_the_tile_to_everyone():
    state = after(hughie("6-5", "2-1 4-0", "6-1"), "flip")
    assert [seen(state, seat)["moves"][-1]["tile"] for seat in (0, 1, None)] == ["2-1"] * 3


def test_a_tile_that_fits_stays_face_up_and_must_be_played_on_an_end_of_the_seats_choice():
    state = after(hughie("6-4 4-5@right", "6-5 4-0", "6-1"), "flip")
    assert (state.to_move, legal(state), rows(state)) == (0, "6-5@left 5-6@right", ["6-5 ?", "?"])


def test_a_seat_that_has_played_flips_again():
    state = after(hughie("6-5", "5-2 4-0", "6-1"), "flip 5-2@right")
    assert (state.to_move, legal(state), rows(state)) == (0, "flip", ["?", "?"])


def test_a_tile_that_does_not_fit_goes_to_the_back_face_down_and_ends_the_turn():
    state = after(hughie("6-5", "2-1 4-0 6-2", "6-1"), "flip")
    assert (state.to_move, words(state.rows[0]), rows(state, 0)[0]) == (1, "4-0 6-2 2-1", "? ? ?")


def test_a_double_that_does_not_fit_stays_face_up_at_the_back():
    assert rows(after(hughie("6-5", "2-2 4-0", "6-1"), "flip")) == ["? 2-2", "?"]


def test_a_face_up_double_waits_for_its_turn_and_is_flipped_like_any_other():
    state = after(hughie("6-5", "2-2 4-0", "5-2 1-0 3-1"), "flip flip 5-2@right flip")
    assert (state.to_move, legal(state)) == (0, "flip")
    state = after(state, "flip flip")
    assert (rows(state)[0], legal(state), legal(after(state, "flip"))) == ("2-2 ?", "flip", "2-2@right")


def test_a_blind_hand_is_blocked_when_no_tile_of_any_row_fits_whatever_is_left_over():
    state = after(hughie("6-5", "5-2 1-0", "4-3 3-3", boneyard="6-6 6-1 6-2"), "flip 5-2@right")
    assert state.last_hand == ("blocked", 0, (1, 13), 13, (13, 0))


def test_a_tile_at_the_back_of_a_row_keeps_the_hand_alive():
    assert after(hughie("6-5", "5-2 1-0", "4-3 6-3"), "flip 5-2@right").last_hand is None


def test_emptying_the_row_is_a_domino():
    state = after(hughie("6-5", "5-2 2-1", "4-3"), "flip 5-2@right flip 2-1@right")
    assert state.last_hand == ("domino", 0, (0, 7), 7, (7, 0))


@pytest.mark.parametrize(("players", "sizes", "starter"), [(2, [14, 13], 0), (4, [7, 7, 6, 7], 3)])
def test_with_every_tile_dealt_the_double_six_is_lifted_and_the_next_seat_starts(players, sizes, starter):
    state = full_deal(players, engine.TILES[12:] + engine.TILES[:12])
    assert (seen(state)["table"]["opening"], seen(state)["hand_sizes"]) == ("6-6", sizes)
    assert (state.to_move, state.turn, seen(state)["moves"], legal(state)) == (starter, 0, [], "flip")


@pytest.mark.parametrize(("players", "opening", "left_over"), [(3, "0-0", 0), (5, "1-1", 2)])
def test_otherwise_the_first_tile_left_over_is_laid_and_the_start_goes_round(players, opening, left_over):
    states = [full_deal(players, engine.TILES, number) for number in range(1, players + 2)]
    assert (seen(states[0])["table"]["opening"], seen(states[0])["boneyard"]) == (opening, left_over)
    assert [state.to_move for state in states] == [*range(players), 0]


def test_the_starter_of_a_full_deal_flips_again_after_its_first_play():
    state = after(full_deal(3, engine.TILES[::-1][1:] + engine.TILES[-1:]), "flip 0-1@left")
    assert (state.to_move, legal(state)) == (0, "flip")


def test_the_deal_of_a_record_is_from_before_the_opening_tile_is_laid():
    deal = engine.deal_to_json(engine.make_rules("blind-hughie-full", 2), SEED, 1)
    assert [len(row) for row in deal["hands"]] == [14, 14]
