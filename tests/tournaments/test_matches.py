import pytest

from tournaments.matches import MatchResult, is_ranking, judge, seating, side_of

FIRST_WINS = (1, 2)
SECOND_WINS = FIRST_WINS[::-1]
TIED = (1, 1)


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


def test_a_forfeit_ends_a_match_of_two_but_not_a_larger_table():
    assert verdict(FIRST_WINS, forfeited={0}) == MatchResult((2, 1))
    game = (1, 3, 2)
    assert verdict(game, seeds=(1, 2, 3), forfeited={0}) is None
    assert verdict(game, game, seeds=(1, 2, 3), forfeited={0}) == MatchResult((3, 2, 1))


@pytest.mark.parametrize(
    ("ranks", "valid"),
    [((1, 2), 1), ((1, 1), 1), ((2, 2), 1), ((1, 3, 3), 1), ((1, 3), 0), ((1, 1, 2), 0), ((0, 1), 0)],
)
def test_a_ranking_has_no_gaps_except_before_the_last_rank(ranks, valid):
    assert is_ranking(ranks) == bool(valid)
