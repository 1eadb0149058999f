from dominoes_kit.engine import TILES, HandResult, Tile, make_rules, new_game, view
from dominoes_kit.engine.inference import known_absent
from tests.bots.positions import every_table, position, random_positions, tiles


def may_hold(state, *, viewer, seat):
    return set(TILES) - view(state, viewer).lacks(seat)


def suits(*numbers):
    return {tile for tile in TILES if any(number in tile for number in numbers)}


@every_table
def test_no_seat_is_ever_said_to_lack_a_tile_that_it_holds(rules):
    for state in random_positions(rules, games=2):
        for viewer in (state.to_move, None):
            # `lacks` would work out every seat's tiles again for each seat.
            for lacked, hand in zip(known_absent(view(state, viewer)), state.hands, strict=True):
                assert lacked.isdisjoint(hand)


def test_a_seat_lacks_exactly_what_is_not_in_its_own_hand():
    state = position("block", ["6-6 6-5", "6-1 1-0"], "6-6", hand_size=2)
    assert may_hold(state, viewer=1, seat=1) == set(tiles("6-1 1-0"))


def test_a_pass_rules_out_the_numbers_on_both_ends():
    state = position("block", ["6-5 5-1", "2-1 1-0"], "6-5 pass", hand_size=2, lead="any")
    assert may_hold(state, viewer=0, seat=1) == set(TILES) - suits(6, 5)


def test_a_forced_draw_rules_out_the_ends_even_once_the_drawn_tile_is_played():
    state = position("muggins", ["6-5 5-1", "2-1 1-0"], "6-5 draw draw 6-2", "3-3 6-2", hand_size=2)
    assert may_hold(state, viewer=0, seat=1) == set(TILES) - suits(6, 5)


def test_a_draw_at_will_rules_out_nothing():
    state = position("muggins", ["6-5 5-1", "6-1 1-0"], "6-5 draw 6-1", "3-3", hand_size=2, drawing="at-will")
    assert may_hold(state, viewer=0, seat=1) == set(TILES) - set(tiles("6-5 5-1 6-1"))


def test_a_tile_drawn_later_may_have_a_number_that_the_seat_lacked_before():
    hands = ["6-6 6-4 3-3", "2-1 1-0 0-0"]
    state = position("muggins", hands, "6-6 draw 6-5@left 6-4 draw draw 4-2", "6-5 6-1 4-2", hand_size=3)
    assert Tile(6, 1) in state.hands[1]
    assert may_hold(state, viewer=0, seat=1) == set(TILES) - suits(5, 4) - set(tiles("6-6 3-3"))


def test_a_pass_says_nothing_of_an_end_that_is_closed():
    hands = [
        "6-6 6-4 5-5 5-4 5-3 4-4 4-3",
        "6-1 6-0 6-5 5-2 5-1 5-0 4-2",
        "4-1 4-0 3-2 3-1 3-0 2-1 1-0",
        "6-2 6-3 3-3 2-2 1-1 0-0 2-0",
    ]
    state = position("cross", hands, "6-6 6-1@left pass")
    assert may_hold(state, viewer=None, seat=2) == set(TILES) - suits(6)


def test_a_forced_double_shows_that_no_higher_one_was_dealt():
    state = position("block", ["4-4 1-0", "4-1 2-0"], "4-4", hand_size=2)
    assert may_hold(state, viewer=None, seat=1) == set(TILES) - set(tiles("6-6 5-5 4-4"))


def test_the_opener_knows_what_its_forced_lead_shows_before_playing_it():
    state = position("bergen", ["2-2 1-0", "4-1 2-0"], hand_size=2)
    assert may_hold(state, viewer=0, seat=1) == set(TILES) - set(tiles("0-0 1-1 2-2 1-0"))


def test_a_forced_lead_that_is_no_double_rules_out_doubles_and_heavier_tiles():
    state = position("block", ["5-4 1-0", "4-1 2-0"], "5-4", hand_size=2)
    doubles = {tile for tile in TILES if tile.is_double}
    assert may_hold(state, viewer=None, seat=1) == set(TILES) - doubles - set(tiles("6-5 6-4 6-3 5-4"))


def test_a_free_lead_rules_out_nothing():
    state = position("muggins", ["4-4 1-0", "6-6 2-0"], "4-4", hand_size=2)
    assert may_hold(state, viewer=None, seat=1) == set(TILES) - {Tile(4, 4)}


def test_tiles_that_one_seat_must_hold_are_ruled_out_for_the_others():
    hands = [
        "6-5 4-4 4-3 4-2 4-1 4-0 3-3",
        "3-2 3-1 3-0 2-2 2-1 2-0 1-1",
        "6-6 6-4 6-3 6-2 6-1 6-0 1-0",
        "5-5 5-4 5-3 5-2 5-1 5-0 0-0",
    ]
    state = position("partner-block", hands, "6-5 pass 6-1 5-0 4-0 1-1 1-0 0-0", lead="any")
    assert may_hold(state, viewer=0, seat=1) == set(state.hands[1])
    assert may_hold(state, viewer=0, seat=3).isdisjoint(state.hands[1])


def test_a_tile_flipped_and_turned_down_again_is_remembered():
    state = position("blind-hughie", ["6-6 6-5", "2-1 6-0"], "flip 6-6 flip", hand_size=2)
    assert view(state, 0).rows[1] == (None, None)
    assert Tile(2, 1) in may_hold(state, viewer=0, seat=1) - may_hold(state, viewer=0, seat=0)


def test_the_winners_lead_says_nothing_of_the_doubles_but_a_lead_after_a_tie_or_a_reset_does():
    state = position("block", ["3-3 6-5", "3-1 1-0"], "3-3", hand_size=2, lead="winner")
    state = state._replace(hand_number=2)

    def may_hold_double_six(winner, award, scores):
        last_hand = HandResult("blocked", winner, (4, 4), award, scores)
        return Tile(6, 6) in may_hold(state._replace(last_hand=last_hand), viewer=0, seat=1)

    assert may_hold_double_six(0, 4, (4, 0))
    assert may_hold_double_six(0, 0, (0, 0))
    assert not may_hold_double_six(None, 0, (4, 0))
    assert not may_hold_double_six(0, 1, (0, 0))


def test_only_tiles_of_the_games_own_set_are_unseen_or_lacked():
    for rules in (make_rules("cut-throat", 3), make_rules("cuban", 4)):
        seen = view(new_game(rules, bytes(32)), 0)
        assert set(seen.unseen) == seen.lacks(0) == set(rules.tiles) - set(seen.hand)
