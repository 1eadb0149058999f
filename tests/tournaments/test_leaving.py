"""The rule for those who leave, over formats, sizes and moments, with matches ending in any order."""

import random
from dataclasses import replace

import pytest

from tournaments import matches
from tournaments.formats import FORMATS
from tournaments.history import History, Result

FIXED_DRAWS = ["round-robin", "single-elimination", "double-elimination"]
SIZES = range(3, 13)


def play(name, count, leaving, pace=0):
    """`leaving` has, for each of the weakest, how many matches end before it goes. Gives the history.

    Who beats whom is fixed by the size alone, and is no order of strength.
    """
    system, rng, history = FORMATS[name], random.Random(pace), History(count)

    def decided(fixture):
        entrants = fixture.pairing.entrants
        if fixture.pairing.is_bye:
            return Result(fixture.round, fixture.pairing, (1,))
        gone = [index for index, entrant in enumerate(entrants) if entrant in history.withdrawn]
        luck = [random.Random(f"{count} {sorted(entrants)} {entrant}").random() for entrant in entrants]
        merits = [
            -entrant if entrant in leaving else own for entrant, own in zip(entrants, luck, strict=True)
        ]
        scores = () if gone else tuple(int(100 * own) for own in luck)
        return Result(fixture.round, fixture.pairing, matches.ranks_by(merits, gone), scores)

    ended = 0
    while not system.is_over(history):
        history = replace(history, withdrawn=frozenset(each for each in leaving if leaving[each] <= ended))
        pending = [*history.undecided, *system.due(history)]
        unplayed = [
            each
            for each in pending
            if each.pairing.is_bye or history.withdrawn.intersection(each.pairing.entrants)
        ]
        playing = [entrant for each in pending if each not in unplayed for entrant in each.pairing.entrants]
        assert len(playing) == len(set(playing))
        ending = unplayed or rng.sample(pending, min(1, len(pending)))
        ended += not unplayed
        forfeiting = {
            entrant for each in unplayed if not each.pairing.is_bye for entrant in each.pairing.entrants
        }
        history = replace(
            history,
            results=tuple(sorted((*history.results, *map(decided, ending)), key=lambda each: each.round)),
            undecided=tuple(each for each in pending if each not in ending),
            left_early=history.left_early | forfeiting & history.withdrawn,
        )
    return history


def order_of_the_rest(name, history, leaving):
    rows = [row for row in FORMATS[name].standings(history) if row.entrant not in leaving]
    return [sorted(other.entrant for other in rows if other.rank <= row.rank) for row in rows]


def leavings(count):
    """The same one or two entrants, at several moments."""
    rng = random.Random(count)
    leavers = rng.sample(range(1, count + 1), 1 + (count > 4 and count % 2))
    moments = [0, 1, 2, *(rng.randrange(2 * count) for _ in range(3))]
    return [dict(zip(leavers, (moment, rng.choice(moments)), strict=False)) for moment in moments]


@pytest.mark.parametrize("name", FIXED_DRAWS)
def test_the_order_of_those_who_stay_does_not_depend_on_when_a_loser_left(name):
    for count in SIZES:
        # One leaver only in a double elimination: two who meet both lose, which thins the losers' bracket.
        cases = [
            dict(list(each.items())[:1]) if name == "double-elimination" else each for each in leavings(count)
        ]
        ends = [(play(name, count, leaving, pace), leaving) for pace, leaving in enumerate(cases)]
        orders = [
            order_of_the_rest(name, history, leaving)
            for history, leaving in ends
            if name != "round-robin" or history.left_early == set(leaving)
        ]
        assert len(orders) > 1
        assert all(order == orders[0] for order in orders), count


def test_in_a_round_robin_everyone_who_stays_has_a_point_for_each_who_left():
    for count in SIZES:
        for leaving in leavings(count):
            history = play("round-robin", count, leaving)
            won = {
                (*each.winners, *sorted(set(each.pairing.entrants) - set(each.winners)))
                for each in history.results
            }
            stayers = set(history.entrants) - set(leaving)
            assert won >= {(stayer, leaver) for stayer in stayers for leaver in leaving}


def test_a_swiss_gives_everyone_who_stays_a_match_or_a_bye_in_every_round_and_no_loss_to_one_who_left():
    for count in SIZES:
        for leaving in leavings(count):
            history = play("swiss", count, leaving)
            for stayer in set(history.entrants) - set(leaving):
                own = [each for each in history.results if stayer in each.pairing.entrants]
                assert [each.round for each in own] == list(range(1, history.rounds_played + 1))
                assert all(
                    each.rank_of(stayer) == 1 for each in own if leaving.keys() & set(each.pairing.entrants)
                )


@pytest.mark.parametrize("name", FIXED_DRAWS)
def test_the_order_in_which_matches_end_changes_no_pairing(name):
    for count in SIZES:
        first, *others = (
            {(each.round, each.pairing.entrants) for each in play(name, count, {}, pace).results}
            for pace in range(3)
        )
        assert others == [first, first]
