"""Events from release 1.0, in which those due to meet an entrant who had left got a bye."""

from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from tournaments.formats import FORMATS
from tournaments.history import History
from tournaments.models import Match, Place, Tournament, draw_lot

migration = import_module("tournaments.migrations.0003_walkovers_for_byes")


def with_byes_for_walkovers(event):
    for match in Match.objects.filter(decided_by="forfeit", games=None):
        match.places.exclude(forfeit="").delete()
        Place.objects.filter(match=match).update(number=0)
        Match.objects.filter(pk=match.pk).update(decided_by="bye")
    migration.award_walkovers(apps, SimpleNamespace(connection=connection))
    Tournament.objects.update(revision=draw_lot())
    return event


def test_the_migration_knows_whom_each_entrant_was_due_to_meet():
    for count in range(2, 12):
        everyone_gone = History(count, withdrawn=frozenset(range(1, count + 1)))
        for fixture in FORMATS["round-robin"].due(everyone_gone):
            one, other = fixture.pairing.entrants
            assert [migration.opponent(seed, fixture.round, count) for seed in (one, other)] == [other, one]


def test_an_event_under_way_gets_its_walkovers(new_event, bots):
    event = new_event(bots(5)).start()
    event.withdraw("eve")
    with_byes_for_walkovers(event.advance()).play_to_the_end()
    assert event.table() == [("ann", 4), ("bob", 3), ("cat", 2), ("dan", 1), ("eve", 0)]


@pytest.mark.any_database
def test_a_finished_event_stays_as_it_is_and_a_correction_does_not_reopen_it(new_event, bots):
    event = new_event(bots(4)).start()
    event.withdraw("dan")
    event.advance().play_to_the_end()
    assert with_byes_for_walkovers(event).table() == [("ann", 3), ("bob", 1), ("cat", 0), ("dan", 0)]
    event.post(f"matches/{event.match_of('bob')['id']}/correct", winner="bob", reason="Checked.")
    assert (event.get()["status"], dict(event.table())["bob"]) == ("finished", 1)
