import random
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import combinations

import pytest

from tournaments import matches
from tournaments.formats import FORMATS
from tournaments.formats.round_robin import rounds_to_meet_everyone
from tournaments.history import FINAL, History, Pairing, Result

FIELDS = range(2, 34)
SWISS = FORMATS["swiss"]


def any_result(rng, pairing, ties):
    sides = len(pairing.entrants)
    merits = [rng.randrange(3) for _ in range(sides)] if ties else rng.sample(range(sides), sides)
    return matches.ranks_by(merits, [index for index in range(sides) if rng.random() < 0.15])


def favourite_wins(rng, pairing, ties):
    return matches.ranks_by([-seed for seed in pairing.entrants], ())


def run(name, count, *, seed=0, leaving=0.0, decide=any_result, **settings):
    """Plays an event, checking what holds in every format. Gives the end, and each round with its past."""
    system, rng = FORMATS[name], random.Random(f"{name} {count} {seed}")
    history, rounds = History(count, **settings), []

    def ranks_of(pairing):
        gone = [index for index, entrant in enumerate(pairing.entrants) if entrant in history.withdrawn]
        return matches.ranks_by([0, 0], gone) if gone else decide(rng, pairing, not system.eliminates)

    while due := system.due(history):
        number = min(fixture.round for fixture in due)
        pairings = [fixture.pairing for fixture in due if fixture.round == number]
        seated = [entrant for pairing in pairings for entrant in pairing.entrants]
        assert seated
        assert len(seated) == len(set(seated))
        assert set(system.contenders(history)) <= set(history.active)
        assert not system.whole_rounds or set(seated) <= set(history.active)
        assert len({(pairing.bracket, pairing.position) for pairing in pairings}) == len(pairings)
        assert number <= system.round_count(history)
        rounds.append((history, pairings))
        results = tuple(Result(number, p, (1,) if p.is_bye else ranks_of(p)) for p in pairings)
        left = {entrant for entrant in history.active if rng.random() < leaving}
        history = replace(history, results=history.results + results, withdrawn=history.withdrawn | left)
    assert system.is_over(history)
    assert sorted(row.entrant for row in system.standings(history)) == list(history.entrants)
    return history, rounds


def defeats(history):
    return Counter(e for r in history.results for e in r.pairing.entrants if r.rank_of(e) > 1)


def fewest_rematches(entrants, meetings):
    @cache
    def best(left):
        if not left:
            return 0
        first, *rest = left
        return min(meetings[first, other] + best(tuple(e for e in rest if e != other)) for other in rest)

    return best(tuple(entrants))


@pytest.mark.parametrize("count", FIELDS)
def test_in_a_round_robin_everyone_meets_everyone_once_and_opens_half_the_time(count):
    history, _ = run("round-robin", count)
    played = [r.pairing.entrants for r in history.results if not r.pairing.is_bye]
    assert sorted(tuple(sorted(pair)) for pair in played) == list(combinations(history.entrants, 2))
    assert history.byes() == Counter(history.entrants if count % 2 else ())
    opened = Counter(first for first, _ in played)
    assert all(abs(2 * opened[entrant] - (count - 1)) <= 1 for entrant in history.entrants)


@pytest.mark.parametrize("count", FIELDS)
def test_those_who_stay_in_a_round_robin_still_all_meet(count):
    history, _ = run("round-robin", count, leaving=0.03)
    meetings = history.meetings()
    assert all(meetings[pair] == 1 for pair in combinations(history.active, 2))


@pytest.mark.parametrize("count", range(2, 17))
def test_a_swiss_plays_every_promised_round_whatever_the_results(count):
    promised = rounds_to_meet_everyone(count)
    for seed in range(3):
        history, rounds = run("swiss", count, seed=seed, swiss_rounds=promised)
        assert history.rounds_played == promised
        assert all(sum(len(p.entrants) for p in pairings) == count for _, pairings in rounds)


def test_a_swiss_has_a_rematch_only_when_there_is_no_other_way():
    forced = 0
    for count, seed in [(count, seed) for count in (6, 7, 8, 10) for seed in range(8)]:
        for before, pairings in run("swiss", count, seed=seed, swiss_rounds=count - 1)[1]:
            pairs, meetings = [p.entrants for p in pairings if not p.is_bye], before.meetings()
            rematches = sum(meetings[pair] for pair in pairs)
            assert rematches == fewest_rematches([e for pair in pairs for e in pair], meetings)
            forced += rematches
    assert forced


def test_a_swiss_looks_down_the_whole_field_to_avoid_a_rematch():
    met = tuple(Result(1, Pairing((1, other)), (1, 1)) for other in range(2, 40))
    pairings = SWISS.pair(History(40, swiss_rounds=39, results=met))
    assert {1, 40} in [set(pairing.entrants) for pairing in pairings]


@pytest.mark.parametrize("count", FIELDS)
def test_a_swiss_bye_goes_to_the_lowest_ranked_with_the_fewest_byes(count):
    for before, pairings in run("swiss", count, leaving=0.05)[1]:
        byes = before.byes()
        fewest = min(byes[entrant] for entrant in before.active)
        due = [r.entrant for r in SWISS.standings(before) if r.entrant in before.active]
        due = [entrant for entrant in due if byes[entrant] == fewest]
        assert [p.entrants[0] for p in pairings if p.is_bye] == (due[-1:] if len(before.active) % 2 else [])


def test_a_swiss_opens_top_half_against_bottom_half_and_then_pairs_equal_scores():
    history, rounds = run("swiss", 16, decide=favourite_wins)
    assert [sorted(p.entrants) for p in rounds[0][1]] == [[seed, seed + 8] for seed in range(1, 9)]
    assert len(rounds) == 4
    for before, pairings in rounds:
        points = {row.entrant: row.points for row in SWISS.standings(before)}
        assert all(points[p.entrants[0]] == points[p.entrants[1]] for p in pairings)
    assert SWISS.standings(history)[0].entrant == 1


@pytest.mark.parametrize("count", [8, 15, 24, 33])
def test_a_swiss_balances_who_opens(count):
    history, _ = run("swiss", count, swiss_rounds=6)
    played = [r.pairing.entrants for r in history.results if not r.pairing.is_bye]
    balance = Counter(first for first, _ in played)
    balance.subtract(second for _, second in played)
    assert max(map(abs, balance.values())) <= 2


@pytest.mark.parametrize("sides", [3, 4, 5])
def test_a_swiss_fills_larger_tables_and_shares_out_the_byes(sides):
    for count in range(sides, 34):
        history, rounds = run("swiss", count, sides=sides)
        assert history.rounds_played == SWISS.round_count(history)
        for _, pairings in rounds:
            assert [len(p.entrants) for p in pairings] == [sides] * (count // sides) + [1] * (count % sides)
        byes = [history.byes()[entrant] for entrant in history.entrants]
        assert max(byes) - min(byes) <= 1
        run("swiss", count, sides=sides, leaving=0.1)


def test_larger_tables_avoid_rematches_in_a_field_with_room():
    history, _ = run("swiss", 32, sides=4, swiss_rounds=3)
    assert set(history.meetings().values()) == {1}


@pytest.mark.parametrize("count", FIELDS)
def test_in_single_elimination_the_best_seeds_have_the_byes_and_meet_last(count):
    system = FORMATS["single-elimination"]
    history, rounds = run("single-elimination", count, decide=favourite_wins)
    assert len(rounds) == system.round_count(History(count))
    assert sorted(history.byes().elements()) == list(range(1, 2 ** len(rounds) - count + 1))
    assert [set(pairing.entrants) for pairing in rounds[-1][1]] == [{1, 2}]
    ranks = [1, 2, 3, 3, *[5] * 4, *[9] * 8, *[17] * 16, 33][:count]
    assert [(row.entrant, row.rank) for row in system.standings(history)] == list(enumerate(ranks, 1))


@pytest.mark.parametrize(("name", "lives"), [("single-elimination", 1), ("double-elimination", 2)])
@pytest.mark.parametrize("count", FIELDS)
def test_elimination_ends_when_all_but_one_have_lost_their_lives_or_left(name, lives, count):
    for seed, leaving in enumerate([0, 0, 0.05, 0.2]):
        history, _ = run(name, count, seed=seed, leaving=leaving)
        lost = defeats(history)
        assert max(lost.values()) <= lives
        survivors = [entrant for entrant in history.active if lost[entrant] < lives]
        assert len(survivors) <= 1
        if survivors:
            assert [row.entrant for row in FORMATS[name].standings(history) if row.rank == 1] == survivors


@pytest.mark.parametrize("count", FIELDS)
def test_double_elimination_takes_the_rounds_it_announced_if_the_unbeaten_wins_the_final(count):
    history, rounds = run("double-elimination", count, decide=favourite_wins)
    assert len(rounds) == FORMATS["double-elimination"].round_count(History(count))
    assert rounds[-1][1] == [Pairing((1, 2), FINAL)]
    assert defeats(history) == dict.fromkeys(range(2, count + 1), 2)


@pytest.mark.parametrize("count", FIELDS)
def test_the_final_is_replayed_if_the_unbeaten_entrant_loses_it(count):
    def upset(rng, pairing, ties):
        ranks = favourite_wins(rng, pairing, ties)
        return ranks[::-1] if pairing.bracket == FINAL else ranks

    history, _ = run("double-elimination", count, decide=upset)
    assert [r.pairing.entrants for r in history.results if r.pairing.bracket == FINAL] == [(1, 2), (2, 1)]
    assert [row.entrant for row in FORMATS["double-elimination"].standings(history)[:2]] == [2, 1]
