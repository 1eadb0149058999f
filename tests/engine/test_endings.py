"""How hands and games end."""

import pytest

from dominoes_kit import engine
from dominoes_kit.engine import forfeit
from tests.engine.tables import after, legal, position

# After this play both ends show 6.
SHUT = "5-6@right"
LINE = "6-1 1-5@right"


def test_a_domino_wins_the_pips_of_all_the_other_sides():
    state = after(position("block", "6-5", "5-1", "4-4 2-1", "3-0"), "5-1@right")
    assert state.last_hand == ("domino", 0, (0, 11, 3), 14, (14, 0, 0))


def test_going_out_wins_even_against_a_lone_double_blank():
    state = after(position("block", "6-5", "5-1", "0-0"), "5-1@right")
    assert state.last_hand == ("domino", 0, (0, 0), 0, (0, 0))


def test_going_out_wins_however_much_the_partner_holds():
    state = after(position("partner-block", "6-5", "5-1", "1-0", "6-6 5-5", "2-0"), "5-1@right")
    assert state.last_hand == ("domino", 0, (0, 1, 22, 2), 3, (3, 0))


def test_a_last_tile_that_shuts_the_line_is_a_domino():
    assert after(position("block", LINE, "6-5", "1-0"), SHUT).last_hand.ending == "domino"


def test_a_hand_is_blocked_at_once_and_the_fewest_pips_win():
    state = after(position("block", LINE, "6-5 4-4", "2-1", "5-0"), SHUT)
    assert state.last_hand == ("blocked", 1, (8, 3, 5), 13, (0, 13, 0))
    assert (state.turn, state.hand_number) == (3, 2)


def test_a_hand_is_not_blocked_while_any_seat_can_play():
    state = after(position("block", LINE, "6-5 6-4", "2-1", "5-0"), SHUT)
    assert (state.last_hand, legal(state)) == (None, "pass")


def test_a_hand_is_not_blocked_until_the_boneyard_closes_whatever_the_reserve_holds():
    state = after(position("draw", LINE, "6-5 4-4", "2-1", boneyard="1-0 6-6 6-2"), SHUT)
    assert (state.last_hand, legal(state)) == (None, "draw")
    assert after(state, "draw").last_hand == ("blocked", 1, (8, 4), 8, (0, 8))


def test_partners_add_their_pips_in_a_blocked_hand():
    state = after(position("partner-block", LINE, "6-5 0-0", "2-1", "5-4", "3-1"), SHUT)
    assert state.last_hand == ("blocked", 1, (0, 3, 9, 4), 9, (0, 9))


def test_nobody_wins_a_block_tied_for_fewest():
    state = after(position("block", LINE, "6-5 3-0", "2-1", "5-5"), SHUT)
    assert state.last_hand == ("blocked", None, (3, 3, 10), 0, (0, 0, 0))


def test_a_tie_among_the_losers_of_a_block_does_not_matter():
    assert after(position("block", LINE, "6-5 3-0", "2-1", "1-0"), SHUT).last_hand.winner == 2


def test_subtract_own_takes_the_winners_pips_off():
    state = position("standard-draw", LINE, "6-5 2-0", "5-4")
    assert after(state, SHUT).last_hand.award == 7


def test_subtract_own_never_goes_below_nothing():
    state = position("partner-block", "6-5", "5-1", "1-0", "6-6", "2-0", subtract_own=True)
    assert after(state, "5-1@right").last_hand[1:] == (0, (0, 1, 12, 2), 0, (0, 0))


def test_a_game_ends_when_a_side_reaches_the_target():
    assert after(position("block", "6-5", "5-1", "2-1", scores=(96, 50)), "5-1@right").result is None
    state = after(position("block", "6-5", "5-1", "2-1", scores=(97, 50)), "5-1@right")
    assert (state.result, state.to_move, legal(state)) == (("target", (100, 50), (1, 2)), None, "")


def test_a_game_won_in_mid_hand_stops_the_hand():
    state = after(position("muggins", "6-5", "6-0 1-0", "5-4", scores=(95, 0)), "6-0@left")
    assert state.last_hand == ("stopped", None, (1, 9), 0, (100, 0))
    assert state.result == ("target", (100, 0), (1, 2))


@pytest.mark.parametrize("hand", [pytest.param("6-0", id="last tile"), pytest.param("6-0 2-1", id="block")])
def test_a_winning_play_stops_the_hand_even_if_it_would_have_ended_it(hand):
    state = after(position("muggins", "6-5", hand, "4-4", scores=(95, 0)), "6-0@left")
    assert (state.last_hand.ending, state.last_hand.award, state.scores) == ("stopped", 0, (100, 0))


def test_of_two_sides_past_the_target_together_the_higher_wins():
    state = position("bergen", "6-5", "5-1", "2-1", scores=(13, 14), pending=(2, 3))
    assert after(state, "5-1@right").result == ("target", (16, 17), (2, 1))


def test_two_sides_level_past_the_target_play_on():
    state = after(position("bergen", "6-5", "5-1", "2-1", scores=(13, 14), pending=(2, 2)), "5-1@right")
    assert (state.scores, state.result, state.hand_number) == ((16, 16), None, 2)


def test_a_game_ends_after_max_hands_and_level_sides_share_a_rank():
    state = position("block", "6-5", "5-1", "1-0", "2-0", "3-0", scores=(4, 30, 10, 2), max_hands=1)
    assert after(state, "5-1@right").result == ("max_hands", (10, 30, 10, 2), (2, 1, 2, 4))


def test_reaching_the_target_in_the_last_hand_is_a_win_by_target():
    state = position("block", "6-5", "5-1", "2-1", scores=(99, 0), max_hands=1)
    assert after(state, "5-1@right").result.ending == "target"


def test_when_one_side_is_left_the_hand_stops_and_the_earliest_forfeit_ranks_lowest():
    state = forfeit(position("block", "6-5", "5-1", "2-1", "1-0", scores=(50, 0, 20)), 0)
    assert (state.result, legal(state)) == (None, "5-1@right")
    assert forfeit(state, 0) == state
    state = forfeit(state, 2)
    assert (state.last_hand.ending, state.result) == ("stopped", ("forfeit", (50, 0, 20), (3, 1, 2)))


def test_a_side_that_forfeited_neither_reaches_the_target_nor_keeps_another_from_it():
    state = position("block", "6-5", "5-1", "2-1", "1-0", scores=(99, 150, 0))
    assert after(forfeit(state._replace(scores=(99, 0, 0)), 0), "5-1@right").result is None
    assert after(forfeit(state, 1), "5-1@right").result == ("target", (103, 150, 0), (1, 3, 2))


def test_only_a_side_of_a_game_in_play_can_forfeit():
    state = position("partner-block", "6-5", "5-1", "2-1", "1-0", "2-0")
    with pytest.raises(ValueError, match="no side 2"):
        forfeit(state, 2)
    with pytest.raises(engine.IllegalMove, match="the game is over"):
        forfeit(forfeit(state, 1), 0)


def test_a_position_for_this_hand_only_deals_no_other():
    state = after(engine.this_hand_only(position("block", "6-5", "5-1", "2-1")), "5-1@right")
    assert (state.to_move, state.hand_number, state.scores, state.result) == (None, 1, (3, 0), None)
