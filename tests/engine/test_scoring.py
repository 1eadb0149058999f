"""The games in which plays score. Where a book or a league gives an example, the test names it."""

import pytest

from dominoes_kit import engine
from tests.engine.tables import after, points, position, seen

OUT = "6-2@left"


def count(plays, variant="muggins"):
    return seen(position(variant, plays, "1-1", "2-2"))["count"]


def award(variant, *others, **options):
    """For going out with a play that scores nothing."""
    return after(position(variant, "6-5", "6-2", *others, **options), OUT).last_hand.award


def blocked(variant, own, other, **settings):
    return after(position(variant, "6-1 1-5@right", f"6-5 {own}", other, **settings), "5-6@right")


def test_the_count_is_the_sum_of_the_open_ends():
    assert count("6-5 5-3@right") == 9


def test_a_double_at_an_end_counts_both_halves_until_it_is_covered():
    assert [count("6-5 5-5@right"), count("6-5 5-5@right 5-3@right"), count("4-4 4-3@left")] == [16, 9, 11]


def test_a_lone_opening_tile_counts_its_pips_once():
    assert [count("5-5"), count("6-4")] == [10, 10]


def test_a_game_without_a_count_shows_none():
    assert [count("5-5", "draw"), count("5-5", "bergen")] == [None, None]


@pytest.mark.parametrize("variant", ["muggins", "all-threes", "fives-and-threes"])
def test_a_count_of_nothing_scores_nothing(variant):
    assert points(variant, "0-0") == [0]


def test_muggins_as_in_fosters_complete_hoyle():
    assert points("muggins", "5-5 5-0@left 0-0@left 5-6@right 0-4@left") == [10, 10, 10, 0, 10]


def test_a_double_laid_in_muggins_scores_both_halves():
    assert points("muggins", "4-2 4-4@left") == [0, 10]


def test_all_threes_scores_multiples_of_three():
    assert points("all-threes", "6-3 3-4@right 6-6@left 4-0@right") == [9, 0, 0, 12]


def test_a_play_scores_for_the_side_of_its_seat():
    state = position("muggins", "6-5", "1-0", "2-1", "6-0 2-0", "5-4", teams="fixed")
    assert after(state, "pass pass 6-0@left").scores == (5, 0)


def test_a_leftover_of_27_rounds_to_25_and_28_to_30():
    assert [award("muggins", "6-6 5-5 5-0"), award("muggins", "6-6 5-5 5-1")] == [25, 30]


def test_all_threes_rounds_the_leftover_to_the_nearest_three():
    assert [award("all-threes", hand) for hand in ("1-0", "2-0", "4-3", "4-4")] == [0, 3, 6, 9]


def test_round_each_rounds_every_side_before_adding():
    assert [award("muggins", "4-3", "6-1", round_each=each) for each in (False, True)] == [15, 10]


def test_round_each_rounds_partners_together():
    assert award("muggins", "4-3", "1-0", "6-1", teams="fixed", round_each=True) == 15


def test_round_each_rounds_the_winners_own_pips_too():
    hands = [blocked("muggins", "2-0", "4-4", subtract_own=True, round_each=each) for each in (False, True)]
    assert [state.last_hand.award for state in hands] == [5, 10]


def test_pegs_divide_every_score():
    assert (points("muggins", "5-5", pegs=True), award("muggins", "6-6 5-5 5-1", pegs=True)) == ([2], 6)
    assert (points("all-threes", "6-6", pegs=True), award("all-threes", "4-4", pegs=True)) == ([4], 3)


def test_a_last_tile_scores_as_well_as_winning_the_hand():
    state = after(position("muggins", "6-5", "6-0", "4-4"), "6-0@left")
    assert (state.last_move.points, state.last_hand.award, state.scores) == (5, 10, (15, 0))


def test_fives_and_threes_as_on_qcsalon():
    assert points("fives-and-threes", "3-1 1-6@right 3-4@left") == [0, 3, 2]


def test_fifteen_scores_eight_in_fives_and_threes():
    assert points("fives-and-threes", "6-6 6-3@left") == [4, 8]


def test_fives_and_threes_awards_a_peg_for_every_five_pips():
    assert award("fives-and-threes", "6-6 5-5 5-1") == 6


def test_chip_out_awards_one_for_a_domino_and_nothing_for_a_block():
    assert award("fives-and-threes-pub", "6-6 5-5 5-1") == 1
    assert blocked("fives-and-threes-pub", "1-0", "5-5").last_hand[:4] == ("blocked", 0, (1, 10), 0)


def test_on_60_a_play_worth_two_is_a_bust_as_in_the_teesdale_league():
    state = position("fives-and-threes-pub", "6-5", "6-1 2-0", "5-4", scores=(60, 0))
    move = engine.legal_moves(state)[0]
    bust = engine.play(state, move)
    assert (engine.view(state, 0).points(move), bust.last_move.points) == (0, 0)
    assert (bust.scores, bust.result) == ((60, 0), None)


def test_landing_on_the_target_exactly_wins():
    state = position("fives-and-threes-pub", "6-5", "6-1 2-0", "5-4", scores=(59, 0))
    assert after(state, "6-1@left").result == ("target", (61, 0), (1, 2))


def test_a_last_tile_that_busts_still_chips_out():
    state = position("fives-and-threes-pub", "6-5", "6-1", "5-4", scores=(60, 0))
    assert after(state, "6-1@left").last_hand == ("domino", 0, (0, 9), 1, (61, 0))


def test_an_award_can_bust_too():
    awards = [award("fives-and-threes", "5-5", exact_finish=True, scores=(score, 0)) for score in (59, 60)]
    assert awards == [2, 0]


def test_without_exact_finish_a_side_may_pass_the_target():
    state = position("fives-and-threes", "6-5", "6-1 2-0", "5-4", scores=(60, 0))
    assert after(state, "6-1@left").result.scores == (62, 0)


def test_bergen_as_on_domino_games_com():
    assert points("bergen", "6-6 6-2@left 6-4@right 4-2@right 2-2@left") == [2, 0, 0, 2, 3]


def test_only_a_double_is_an_opening_header_and_it_is_always_worth_two():
    assert [points("bergen", tile, triple_either_way=True) for tile in ("6-5", "0-0")] == [[0], [2]]


def test_triple_either_way_counts_a_double_at_the_other_end():
    plays = "6-6 6-2@left 2-3@left 3-6@left"
    assert [points("bergen", plays, triple_either_way=way)[-1] for way in (False, True)] == [2, 3]
    assert points("bergen", "6-2 2-3@right 3-6@right", triple_either_way=True)[-1] == 2


def test_a_header_is_pending_and_cannot_win_in_mid_hand():
    state = blocked("bergen", "6-4", "1-0", scores=(14, 0))
    assert (state.scores, seen(state)["pending"], state.result) == ((14, 0), [2, 0], None)


def test_a_domino_pays_every_sides_headers_and_one_for_the_hand():
    state = after(position("bergen", "6-5", "6-2", "6-6", pending=(2, 5)), OUT)
    assert (state.last_hand, state.pending) == (("domino", 0, (0, 12), 1, (3, 5)), (0, 0))


def test_a_header_made_with_the_last_tile_is_paid():
    assert blocked("bergen", "", "1-0").last_hand == ("domino", 0, (0, 1), 1, (3, 0))


def test_headers_are_lost_to_a_block():
    state = blocked("bergen", "4-4", "1-0", pending=(3, 5))
    assert (state.last_hand, state.pending) == (("blocked", 1, (8, 1), 1, (0, 1)), (0, 0))


def test_instant_headers_survive_a_block_and_can_win_in_mid_hand():
    assert blocked("bergen", "4-4", "1-0", instant_headers=True).scores == (2, 1)
    assert blocked("bergen", "4-4", "1-0", instant_headers=True, scores=(13, 0)).last_hand.ending == "stopped"
