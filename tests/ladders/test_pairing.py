from collections import Counter
from itertools import chain
from random import Random

import pytest

from dominoes_kit.ratings.elo import Estimate
from ladders.pairing import HOUSE_WAIT, HouseBot, HouseBudget, Seeker, TableSetup, pair, share_seats

HOUSE = [
    HouseBot(901, Estimate(1300, 30)),
    HouseBot(902, Estimate(1500, 0), True),
    HouseBot(903, Estimate(1700, 30)),
]
HOUSE_IDS = {bot.player for bot in HOUSE}


def seeker(player, owner=None, rating=1500, deviation=50, seats=1, **rest):
    return Seeker(1, player, owner or player, Estimate(rating, deviation), seats, **rest)


def tables(seekers, size=2, free=32, seed=0, house=HOUSE):
    made = pair(seekers, {1: TableSetup(size, house)}, HouseBudget(free), Random(seed))
    return [table.players for table in made]


def opponents_of_first(make_seekers):
    """Who is picked, over many passes, for the entrant that has waited longest."""
    picks = (tables(make_seekers(), seed=seed)[0] for seed in range(400))
    return Counter(player for table in picks for player in table if player != 1)


@pytest.mark.parametrize("size", [2, 3, 4, 5])
def test_tables_are_full_within_each_entrants_seats_and_never_hold_one_owner_twice(size):
    for seed in range(50):
        rng = Random(seed)
        seekers = [
            seeker(
                player, rng.randint(101, 106), rng.gauss(1500, 200), seats=rng.randint(0, 4), waited=seed % 4
            )
            for player in range(1, rng.randint(2, 20))
        ]
        wanted = {entrant.player: entrant.seats for entrant in seekers}
        owners = {entrant.player: entrant.owner for entrant in seekers}
        made = tables(seekers, size, free=5, seed=seed)
        for table in made:
            seated = [owners[player] for player in table if player not in HOUSE_IDS]
            assert len(table) == size
            assert 0 < len(seated) == len(set(seated))
        given = Counter(chain.from_iterable(made))
        assert all(given[entrant.player] + entrant.seats == wanted[entrant.player] for entrant in seekers)
        assert all(entrant.seats >= 0 for entrant in seekers)
        assert sum(bool(HOUSE_IDS.intersection(table)) for table in made) <= 5


def test_two_entrants_meet_at_once():
    assert sorted(*tables([seeker(1), seeker(2)])) == [1, 2]


def test_a_lone_entrant_gets_house_bots_only_after_a_wait():
    assert tables([seeker(1, waited=HOUSE_WAIT - 0.1)], size=4) == []
    [table] = tables([seeker(1, waited=HOUSE_WAIT)], size=4)
    assert set(table) - HOUSE_IDS == {1}


def test_house_bots_take_only_the_seats_that_entrants_cannot():
    [table] = tables([seeker(player, waited=HOUSE_WAIT) for player in (1, 2, 3)], size=4)
    assert set(table) - HOUSE_IDS == {1, 2, 3}


def test_house_bots_do_not_play_among_themselves():
    assert tables([]) == []


def test_one_owner_takes_at_most_half_of_the_house_games():
    assert len(tables([seeker(player, owner=7, seats=100, waited=9) for player in (1, 2, 3)], free=32)) == 16


def test_an_owners_many_bots_do_not_hide_a_stranger():
    family = [seeker(player, owner=7, waited=1) for player in range(1, 200)]
    [table] = tables([*family, seeker(500, rating=2500)])
    assert 500 in table


def test_everybody_gets_one_game_before_anybody_gets_two():
    made = tables([seeker(player, owner=7, seats=5, waited=9) for player in (1, 2, 3)])
    assert set(chain.from_iterable(made[:3])) - HOUSE_IDS == {1, 2, 3}


def test_close_ratings_are_preferred():
    met = opponents_of_first(lambda: [seeker(1, waited=1), seeker(2, rating=1520), seeker(3, rating=1900)])
    assert met[2] > 4 * met[3] > 0


def test_uncertain_ratings_are_preferred():
    met = opponents_of_first(lambda: [seeker(1, waited=1), seeker(2, deviation=200), seeker(3, deviation=20)])
    assert met[2] > 4 * met[3] > 0


def test_a_recent_opponent_is_avoided():
    met = opponents_of_first(lambda: [seeker(1, waited=1, recent=[[2]]), seeker(2), seeker(3)])
    assert met[3] > 3 * met[2] > 0


def test_seats_are_shuffled():
    firsts = Counter(tables([seeker(1, waited=1), seeker(2)], seed=seed)[0][0] for seed in range(200))
    assert 80 < firsts[1] < 120


@pytest.mark.parametrize(("entrants", "least", "most"), [(2, 0.25, 0.4), (20, 0.08, 0.16)])
def test_entrants_who_always_have_company_still_meet_the_house_now_and_then(entrants, least, most):
    seekers = [seeker(player) for player in range(1, entrants + 1)]
    games = []
    for seed in range(100):
        for entrant in seekers:
            entrant.seats = 1
        games += [table for table in tables(seekers, seed=seed) if 1 in table]
    assert least < sum(bool(HOUSE_IDS.intersection(table)) for table in games) / len(games) < most


@pytest.mark.parametrize(
    ("room", "playing", "shares"),
    [(9, [0, 0, 0], [3, 3, 3]), (4, [6, 0], [0, 4]), (3, [2, 1], [1, 2]), (1, [0, 0], [1, 0]), (0, [1], [0])],
)
def test_free_seats_go_to_the_ladders_with_fewest_games(room, playing, shares):
    assert share_seats(room, playing) == shares
