"""Asking for an analysis, and what becomes of it. The test stands in for Celery, and the child is real."""

import os
import sys
from datetime import timedelta

import pytest
from django.db.models import F

from accounts import limits
from analyses import actions, computing
from analyses.models import Analysis
from analyses.queries import awaiting_a_worker
from dominoes_kit.analysis import FORMAT, analyse
from games import service_clock
from games.actions import abort
from tests.api.test_growth import game_of
from tests.support.playing import Duel, play_out, race

EFFORT = 0.02
put_behind_everything = computing.put_behind_everything


@pytest.fixture(autouse=True)
def _quickly(settings, monkeypatch):
    settings.ANALYSIS_EFFORT = EFFORT
    monkeypatch.setattr(computing, "put_behind_everything", lambda pid: None)


@pytest.fixture
def child_does(monkeypatch):
    return lambda code: monkeypatch.setattr(computing, "COMMAND", (sys.executable, "-S", "-c", code))


def resigned(*callers):
    duel = Duel(*callers)
    callers[0].call("POST", f"{duel.path}/resign")
    return f"{duel.path}/analysis"


def let_leases_lapse():
    Analysis.objects.update(leased_until=service_clock.now() - timedelta(seconds=1))


def test_an_analysis_is_made_once_and_is_what_the_kit_gives_offline(ada, bob, anyone):
    duel = Duel(ada, bob, variant="draw", options={"max_hands": 1})
    play_out(duel.id)
    path = f"{duel.path}/analysis"
    assert anyone.refused("GET", path)["code"] == "not_found"

    assert [caller.request("POST", path).status_code for caller in (ada, bob)] == [202, 202]
    assert anyone.call("GET", path) == {"status": "queued", "game": duel.id}
    assert actions.analyse_next()

    offline = analyse(anyone.call("GET", f"{duel.path}/record"), effort=EFFORT)
    assert offline["decisions"]
    assert anyone.call("GET", path) == {"status": "ready", **offline}
    assert Analysis.objects.get().format == FORMAT
    again = bob.request("POST", path)
    assert (again.status_code, again.json()["decisions"]) == (200, offline["decisions"])
    assert not actions.analyse_next()


@pytest.mark.any_database
def test_a_game_that_is_not_over_is_refused(duel, ada):
    waiting = ada.call("POST", "/games", {"variant": "draw", "players": ["ada", None]})["id"]
    for game in (duel.id, waiting):
        for method in ("POST", "GET"):
            assert ada.refused(method, f"/games/{game}/analysis")["code"] == "wrong_state"
    assert ada.refused("POST", "/games/nothing/analysis")["code"] == "not_found"
    assert not Analysis.objects.exists()


@pytest.mark.any_database
@pytest.mark.parametrize("kind", ["no choices", "aborted", "never dealt"])
def test_a_game_with_little_to_judge_gets_an_answer_that_says_why(ada, bob, kind):
    if kind == "no choices":
        game = play_out(Duel(ada, bob, options={"max_hands": 1, "hand_size": 1}).id).public_id
    elif kind == "aborted":
        abort(game := Duel(ada, bob).id, reason="A test.")
    else:
        game = ada.call("POST", "/games", {"variant": "draw", "players": ["ada", None]})["id"]
        ada.call("POST", f"/games/{game}/resign")

    ada.call("POST", f"/games/{game}/analysis")
    actions.analyse_next()

    analysis = ada.call("GET", f"/games/{game}/analysis")
    assert analysis["status"] == "ready"
    assert ("choice" if kind == "no choices" else "aborted") in " ".join(analysis["remarks"])
    assert analysis["decisions"] == []


def test_the_quota_is_the_accounts_and_only_new_work_spends_it(new_person, new_bot, bob, limits_on):
    owner = new_person("owner")
    bot = new_bot("robo", owner, capacity=5)
    first, second, third = (resigned(bot, bob) for _ in range(3))
    limits.ANALYSES.charge(owner.player.owner_id, limits.ANALYSES.amount - 2)

    for caller, path in ((bot, first), (bot, first), (owner, first), (owner, second)):
        caller.call("POST", path)

    problem = bot.refused("POST", third)
    assert (problem["code"], problem["limit"]) == ("rate_limited", "analyses")
    assert bot.refused("GET", third)["code"] == "not_found"
    assert bob.call("POST", third)["status"] == bot.call("POST", third)["status"] == "queued"


def test_one_accounts_pile_does_not_hold_up_anothers_however_long_it_has_waited(ada, bob):
    for caller in (ada, ada, ada, bob):
        Analysis.objects.update(place=F("place") - timedelta(hours=1))
        caller.call("POST", resigned(ada, bob))

    askers = [analysis.asked_by_id for analysis in awaiting_a_worker()]

    assert askers == [caller.player.owner_id for caller in (ada, bob, ada, ada)]


@pytest.mark.any_database
@pytest.mark.parametrize(
    ("code", "logged"),
    [
        ("raise ValueError('a bug')", "ValueError: a bug"),
        ("import os, signal; os.kill(os.getpid(), signal.SIGXCPU)", "s of CPU"),
    ],
)
def test_a_failure_is_tried_again_only_when_asked(ada, bob, child_does, caplog, code, logged):
    child_does(f"import resource; resource.setrlimit(resource.RLIMIT_CORE, (0, 0)); {code}")
    ada.call("POST", path := resigned(ada, bob))

    actions.analyse_next()
    let_leases_lapse()

    assert not actions.analyse_next()
    assert ada.call("GET", path)["status"] == "failed"
    assert logged in caplog.text
    child_does("""print('{"format": 1}')""")
    assert ada.request("POST", path).status_code == 202
    assert actions.analyse_next()
    assert ada.call("GET", path)["status"] == "ready"


def test_an_interrupted_analysis_is_begun_again_but_not_for_ever(ada, bob, child_does):
    child_does("import os; os.kill(os.getpid(), 9)")
    ada.call("POST", path := resigned(ada, bob))

    for _ in range(actions.MOST_ATTEMPTS):
        assert actions.analyse_next()
        assert not actions.analyse_next()
        assert ada.call("GET", path)["status"] == "queued"
        let_leases_lapse()

    assert actions.analyse_next()
    assert ada.call("GET", path)["status"] == "failed"
    assert not actions.analyse_next()


@pytest.mark.any_database
def test_a_slow_analysis_keeps_its_lease_and_stops_if_it_is_taken_over(ada, bob, child_does, monkeypatch):
    child_does("import signal; signal.pause()")
    monkeypatch.setattr(computing, "REPORT_SECONDS", 0.01)
    ada.call("POST", resigned(ada, bob))
    renew, was_free = actions._renew_lease, []

    def renew_late(attempt):
        let_leases_lapse()
        if len(was_free) == 2:
            actions._take_next()
        renew(attempt)
        was_free.append(awaiting_a_worker().exists())

    monkeypatch.setattr(actions, "_renew_lease", renew_late)
    actions.analyse_next()

    assert was_free == [False, False]
    assert Analysis.objects.values_list("status", "attempts").get() == ("queued", 2)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has the idle policy.")
def test_the_child_runs_behind_everything(child_does, monkeypatch):
    child_does("import signal; signal.pause()")
    monkeypatch.setattr(computing, "REPORT_SECONDS", 0.01)
    children = []
    monkeypatch.setattr(
        computing, "put_behind_everything", lambda pid: children.append(pid) or put_behind_everything(pid)
    )

    def look():
        (pid,) = children
        raise computing.Interrupted(os.getpriority(os.PRIO_PROCESS, pid), os.sched_getscheduler(pid))

    with pytest.raises(computing.Interrupted) as seen:
        computing.analyse_in_child({}, EFFORT, look)

    assert seen.value.args == (19, os.SCHED_IDLE)


@pytest.mark.postgres
def test_those_who_race_queue_it_once_and_take_it_once(transactional_db, ada, bob, limits_on):
    path = resigned(ada, bob)

    asked = race(*(lambda caller=caller: caller.request("POST", path).status_code for caller in (ada, bob)))
    taken = race(actions._take_next, actions._take_next)

    assert asked == [202, 202]
    assert [usage.used for usage in limits.Usage.objects.filter(limit="analyses")] == [1]
    assert taken.count(None) == 1


@pytest.mark.drill
def test_a_game_of_500_hands_gets_an_answer_and_a_page_of_bounded_size(ada, bob, new_bot, client):
    game = game_of(500, ada, bob, new_bot("cy"))
    ada.call("POST", f"/games/{game}/analysis")

    actions.analyse_next()

    reply = ada.request("GET", f"/games/{game}/analysis")
    assert "too long" in " ".join(reply.json()["remarks"])
    assert reply.json()["decisions"][-1]["hand"] > 490
    assert len(reply.content) < 1_000_000
    page = client.get(f"/games/{game}").text
    assert 'id="plot"' in page
    assert len(page) < 250_000
