from fractions import Fraction

from tournaments.history import History, Pairing, Result
from tournaments.standings import rank_entrants

WIN, TIE, BOTH_LOSE = (1, 2), (1, 1), (2, 2)


def match(one, other, ranks, margin=0):
    return Result(1, Pairing((one, other)), ranks, (margin, 0))


def table(count, *results, bye_points=1, **gone):
    return [
        (r.rank, r.entrant, r.points, r.buchholz, r.sonneborn_berger, r.head_to_head, r.points_difference)
        for r in rank_entrants(History(count, results=results, **gone), bye_points)
    ]


def test_tie_breaks_match_a_table_worked_out_by_the_rules():
    results = [
        *(match(1, 4, WIN, 30), match(2, 5, WIN, 10), match(3, 6, TIE, 5)),
        *(match(1, 2, WIN, 20), match(3, 5, WIN, 40), match(4, 6, TIE, -15)),
        *(match(3, 1, WIN, 25), match(2, 6, WIN, 50), match(4, 5, TIE, 0)),
    ]
    assert table(6, *results) == [
        # rank, entrant, points, opponents' points, those weighted by the result, head-to-head, margins
        (1, 3, 2.5, 1 + 0.5 + 2, 1 / 2 + 0.5 + 2, 0, 5 + 40 + 25),
        (2, 1, 2, 1 + 2 + 2.5, 1 + 2, 0, 30 + 20 - 25),
        (3, 2, 2, 0.5 + 2 + 1, 0.5 + 1, 0, 10 - 20 + 50),
        (4, 6, 1, 2.5 + 1 + 2, 2.5 / 2 + 1 / 2, 0, -5 + 15 - 50),
        (5, 4, 1, 2 + 1 + 0.5, 1 / 2 + 0.5 / 2, 0, -30 - 15),
        (6, 5, 0.5, 2 + 2.5 + 1, 1 / 2, 0, -10 - 40),
    ]


def test_sonneborn_berger_parts_those_level_on_buchholz():
    results = [match(2, 1, WIN), match(1, 3, WIN, 90), match(1, 4, WIN, 90)]
    results += [match(2, 3, WIN), match(4, 2, WIN), match(3, 4, TIE)]
    assert table(4, *results)[:2] == [(1, 2, 2, 4, 2.5, 0, 0), (2, 1, 2, 4, 2, 0, 180)]


def test_head_to_head_comes_before_points_difference():
    # Entrants 1 and 2 have 2 points each, and each beat opponents who have 3 points in all.
    results = [match(2, 1, WIN, 1), match(1, 3, WIN, 90), match(1, 4, WIN, 90), match(2, 3, WIN, 1)]
    results += [match(4, 2, WIN, 1), Result(2, Pairing((3,)), (1,)), Result(2, Pairing((4,)), (1,))]
    rows = {row[1]: row for row in table(4, *results)}
    assert rows[2][2:] == (2, 5, 3, 1, 1)
    assert rows[1][2:] == (2, 5, 3, 0, 179)
    assert rows[2][0] < rows[1][0]


def test_points_difference_is_the_last_tie_break_and_full_ties_share_a_rank():
    assert [row[:2] for row in table(2, match(1, 2, TIE, -3))] == [(1, 2), (2, 1)]
    assert [row[:2] for row in table(3, match(1, 2, TIE))] == [(1, 1), (1, 2), (3, 3)]


def test_a_match_lost_by_both_scores_nothing():
    assert [row[2] for row in table(2, match(1, 2, BOTH_LOSE))] == [0, 0]


def test_a_bye_scores_what_the_format_says_and_adds_no_tie_break():
    bye = Result(1, Pairing((1,)), (1,))
    assert table(1, bye) == [(1, 1, 1, 0, 0, 0, 0)]
    assert table(1, bye, bye_points=0) == [(1, 1, 0, 0, 0, 0, 0)]


def test_a_larger_table_is_scored_by_rank_and_weighs_as_one_opponent():
    rows = table(4, Result(1, Pairing((1, 2, 3, 4)), (1, 2, 2, 4)))
    assert [row[2] for row in rows] == [1, 0.5, 0.5, 0]
    assert [row[3] for row in rows] == [Fraction(1, 3), 0.5, 0.5, Fraction(2, 3)]


def test_points_difference_is_against_the_mean_of_the_opponents():
    assert [row[6] for row in table(3, Result(1, Pairing((1, 2, 3)), (1, 2, 3), (100, 40, 10)))] == [
        75,
        -15,
        -60,
    ]


def test_the_disqualified_rank_last_and_the_withdrawn_keep_their_place():
    assert [row[1:3] for row in table(2, match(1, 2, WIN), disqualified={1})] == [(2, 0), (1, 1)]
    assert [row[1:3] for row in table(2, match(1, 2, WIN), withdrawn={1})] == [(1, 1), (2, 0)]
