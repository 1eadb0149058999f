import pytest

from tournaments.matches import GameResult, MatchResult, differences, is_ranking, judge, seating, side_of

FIRST_WINS = (GameResult(1), GameResult(2))
SECOND_WINS = FIRST_WINS[::-1]
TIED = (GameResult(1), GameResult(1))


def silent(rank):
    return GameResult(rank, moved=False, missed=True)


def verdict(*games, needs_winner=False, seeds=(5, 3), **more):
    return judge(games, seeds, games_per_match=2, needs_winner=needs_winner, **more)


def test_seats_rotate_and_pairs_stay_across_the_table():
    assert ["".join(seating(["aA", "bB"], game)) for game in (1, 2, 3, 5)] == ["abAB", "bABa", "ABab", "abAB"]
    for game in range(1, 8):
        assert [seating("abc", game)[side_of(index, 3, game)] for index in range(3)] == list("abc")


def test_most_wins_takes_a_match_once_all_its_games_are_played():
    assert verdict(FIRST_WINS) is None
    assert verdict(TIED, SECOND_WINS) == MatchResult((2, 1))
    assert verdict(FIRST_WINS, SECOND_WINS) == MatchResult((1, 1))


def test_a_tie_in_elimination_gets_ten_extra_games_and_then_the_higher_seed_advances():
    assert verdict(FIRST_WINS, SECOND_WINS, needs_winner=True) is None
    assert verdict(FIRST_WINS, SECOND_WINS, FIRST_WINS, needs_winner=True) == MatchResult((1, 2))
    assert verdict(*[TIED] * 11, needs_winner=True) is None
    assert verdict(*[TIED] * 12, needs_winner=True) == MatchResult((2, 1), by_seed=True)


def test_if_neither_entrant_moves_both_lose_even_in_elimination():
    games = [(silent(1), silent(2)), (silent(2), silent(1))]
    assert verdict(*games, needs_winner=True) == MatchResult((2, 2), frozenset({0, 1}))


def test_a_no_show_loses_even_if_the_moves_made_for_it_won():
    assert verdict(*[(silent(1), GameResult(2))] * 2) == MatchResult((2, 1), frozenset({0}))


def test_an_entrant_that_comes_late_loses_only_the_game_it_missed():
    assert verdict((silent(2), GameResult(1)), FIRST_WINS) == MatchResult((1, 1))


def test_an_entrant_that_was_never_asked_to_move_gets_a_game_in_which_to_show_up():
    unasked = [(GameResult(1, moved=False), silent(2))] * 2
    assert verdict(*unasked) is None
    assert verdict(*unasked, (GameResult(1), silent(2))) == MatchResult((1, 2), frozenset({1}))
    assert verdict(*unasked, (silent(2), GameResult(1, moved=False))) == MatchResult(
        (2, 2), frozenset({0, 1})
    )
    assert verdict(*unasked * 6) == MatchResult((1, 2), frozenset({1}))


def test_a_forfeit_ends_a_match_of_two_but_not_a_larger_table():
    assert verdict(FIRST_WINS, forfeited={0}) == MatchResult((2, 1))
    game = (GameResult(1), GameResult(3), GameResult(2))
    assert verdict(game, seeds=(1, 2, 3), forfeited={0}) is None
    assert verdict(game, game, seeds=(1, 2, 3), forfeited={0}) == MatchResult((3, 2, 1))


def test_points_difference_is_against_the_mean_of_the_opponents():
    assert differences([100, 40, 10]) == (75, -15, -60)


@pytest.mark.parametrize(
    ("ranks", "valid"),
    [((1, 2), 1), ((1, 1), 1), ((2, 2), 1), ((1, 3, 3), 1), ((1, 3), 0), ((1, 1, 2), 0), ((0, 1), 0)],
)
def test_a_ranking_has_no_gaps_except_before_the_last_rank(ranks, valid):
    assert is_ranking(ranks) == bool(valid)
