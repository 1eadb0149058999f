from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from games.actions import Attempt, Played, play
from games.actions.outages import beat
from games.models import Game, Heartbeat
from games.notify import SENDER
from tests.support.playing import service_is_up, set_time_left, sweep


def let_pass_in_silence(seconds):
    ago = timedelta(seconds=seconds)
    Heartbeat.objects.update(**{name: F(name) - ago for name in ("beat_at", "settled_at", "recovered_at")})
    Game.objects.update(deadline=F("deadline") - ago)


def time_left(duel):
    return duel.game.time_left(timezone.now())


def strikes(duel):
    return sum(seat.strikes for seat in duel.game.seating)


def test_nobody_is_timed_out_while_no_process_takes_moves(duel):
    service_is_up()
    let_pass_in_silence(3600)
    assert not sweep()
    assert strikes(duel) == 0


def test_an_outage_is_given_back_in_full(duel):
    set_time_left(duel.id, 5000)
    service_is_up()
    let_pass_in_silence(3600)
    beat("restarted", timezone.now())
    assert time_left(duel) == pytest.approx(5000, abs=60)


def test_after_an_outage_a_seat_has_at_least_fifteen_seconds(duel):
    set_time_left(duel.id, 1)
    service_is_up()
    let_pass_in_silence(3)
    recovery = timezone.now()
    beat("restarted", recovery)
    assert duel.game.deadline >= recovery + timedelta(seconds=15)


def test_a_deadline_missed_before_the_outage_stands(duel):
    set_time_left(duel.id, -1)
    service_is_up()
    let_pass_in_silence(100)
    beat("restarted", timezone.now())
    sweep()
    assert strikes(duel) == 1


def test_two_processes_give_one_outage_back_once(duel):
    set_time_left(duel.id, 5000)
    service_is_up()
    let_pass_in_silence(3600)
    began = timezone.now() - timedelta(seconds=3600)
    for process in ("one", "two"):
        beat(process, timezone.now(), disrupted_since=began)
    assert time_left(duel) == pytest.approx(5000, abs=60)


def test_a_move_that_beats_the_recovery_is_not_late_and_costs_no_bank(duel):
    seat = duel.game.to_move
    service_is_up()
    let_pass_in_silence(3600)
    duel.step()
    assert (duel.game.seating[seat].strikes, duel.game.seating[seat].bank) == (0, 30)


@pytest.mark.parametrize(
    ("quiet_process", "stands"), [(SENDER, False), ("another", True)], ids=["this", "other"]
)
def test_a_move_just_past_its_deadline_stands_if_another_process_may_have_dropped_it(
    duel, quiet_process, stands
):
    deadline, moment = duel.game.deadline, timedelta(seconds=0.1)
    last_beat = dict.fromkeys(("beat_at", "settled_at", "recovered_at"), deadline - moment)
    Heartbeat.objects.create(process=quiet_process, **last_beat)
    (outcome,) = play(duel.mover.player.pk, [Attempt(**duel.next_move())], deadline + moment)
    assert (isinstance(outcome, Played), strikes(duel)) == (stands, 0 if stands else 1)
