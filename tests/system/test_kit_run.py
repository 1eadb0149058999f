"""`dominoes run` against the real service."""

import signal
import sqlite3
from contextlib import closing

import pytest

from tests.kit.authors import ONE_HAND, Desk
from tests.kit.proxy import Spoiled, proxy
from tests.support.servers import kill_family
from tests.support.service import Service

SLOW_ONCE_BOT = """
from pathlib import Path
import held

def choose(view):
    return view.legal_moves[0] if Path("asked").exists() else held.choose(view)
"""
FAULTY_BOT = """
import itertools

calls = itertools.count()

def choose(view):
    return "7-7@left" if next(calls) % 2 else 1 / 0
"""
UNSTEADY_BOT = """
import os, time
from pathlib import Path

def choose(view):
    if not Path("died").exists():
        Path("died").touch()
        os._exit(3)
    return view.legal_moves[0], "sure"
"""
# It waits at its first decision, and once more: a few turns on, or in its second game.
TWICE_HELD_BOT = """
import time
from pathlib import Path
import held

def choose(view, until):
    move = held.choose(view)
    if not Path("again").exists() and (view.turn > 1 if until == "turn" else view.seat == 1):
        Path("again").touch()
        while not Path("restored").exists():
            time.sleep(0.02)
    return move
"""


@pytest.fixture
def desk(tmp_path, service):
    with Desk(tmp_path, service.url) as desk:
        yield desk


def games_of(bot):
    return bot.call("GET", "/games", player=bot.name)["results"]


def assert_played_out(bot, run, count):
    """Exactly so many games were made, each was reported once, and the bot missed no turn."""
    games = games_of(bot)
    assert sorted(run.games) == sorted(game["id"] for game in games)
    assert [game["result"]["ending"] for game in games] == ["max_hands"] * count
    assert not any(seat["strikes"] for game in games for seat in game["seats"])


def test_one_slow_decision_holds_up_no_other_game(desk, service):
    bot = service.bot(capacity=6)
    (desk.folder / "slow.py").write_text(SLOW_ONCE_BOT)
    run = desk.run(bot, f"slow.py --against house-greedy --games 12 {ONE_HAND}")
    run.wait_until(lambda: len(run.games) == 11)
    assert len(bot.call("GET", "/turns")["turns"]) == 1
    run.let_go()
    assert_played_out(bot, run.finish(), 12)
    games = games_of(bot)
    assert sum(game["players"][0] == bot.name for game in games) == 6
    wins = sum(game["result"]["ranks"][1 - game["players"].index(bot.name)] == 2 for game in games)
    assert run.output.count("\nWon ") == wins


def test_a_bot_that_raises_or_plays_illegally_is_shown_why_and_plays_on(desk, service):
    bot = service.bot()
    (desk.folder / "faulty.py").write_text(FAULTY_BOT)
    run = desk.run(bot, f"faulty.py --against house-greedy --capacity 1 --games 3 {ONE_HAND}").finish()
    assert_played_out(bot, run, 3)
    for shown in (
        'faulty.py", line 7',
        "ZeroDivisionError",
        "returned '7-7@left'",
        "hand: ",
        "played instead",
    ):
        assert shown in run.output


def test_a_bot_that_dies_is_started_again_and_its_notes_are_sent(desk, service):
    bot = service.bot()
    (desk.folder / "unsteady.py").write_text(UNSTEADY_BOT)
    with proxy(service, lambda call: None) as (url, calls):
        run = desk.run(bot, f"unsteady.py --against house-greedy {ONE_HAND}", url).finish()
    assert_played_out(bot, run, 1)
    assert f"unsteady.py exited with status 3.\n  game {run.games[0]} of draw" in run.output
    assert f"dominoes replay {url}/games/{run.games[0]} --bot unsteady.py --seat 0" in run.output
    first, *others = (move.get("note") for call in calls for move in call.body.get("moves", ()))
    assert (first, set(others)) == (None, {"sure"})


@pytest.mark.drill
def test_an_entry_made_on_the_site_is_played_and_left_in_place(desk, service):
    bot, rules = service.bot(capacity=1), {"options": {"max_hands": 1}, "clock": {"turn": 200}}
    service.admin().call("POST", "/ladders", {"slug": "entered", "variant": "draw", **rules})
    bot.call("POST", "/ladders/entered/entry")
    for words, told in [
        ("", "On the entered ladder, as entered before"),
        ("--ladder entered", "Still entered"),
    ]:
        run = desk.run(bot, f"greedy {words}")
        run.wait_until(lambda run=run: run.games)
        run.process.send_signal(signal.SIGINT)
        assert told in run.finish().output
        assert bot.call("GET", "/ladders/entered/entry")["status"] == "active"


def test_the_first_ctrl_c_finishes_the_games_in_hand_and_takes_no_more(desk, service):
    bot = service.bot(capacity=2)
    run = desk.run(bot, f"held.py --against house-greedy --games 50 {ONE_HAND}")
    run.wait_until(lambda: len(games_of(bot)) == 2)
    run.process.send_signal(signal.SIGINT)
    run.wait_for("Ctrl-C again")
    run.let_go()
    assert_played_out(bot, run.finish(), 2)


def test_the_second_ctrl_c_quits_and_the_next_run_resumes_the_game(desk, service):
    bot = service.bot()
    run = desk.run(bot, f"held.py --against house-greedy {ONE_HAND}")
    run.wait_until_asked()
    run.process.send_signal(signal.SIGINT)
    run.wait_for("Ctrl-C again")
    run.process.send_signal(signal.SIGINT)
    run.finish(130)
    assert [game["status"] for game in games_of(bot)] == ["playing"]
    assert_played_out(bot, desk.run(bot, f"greedy --against house-greedy {ONE_HAND}").finish(), 2)


def test_stopping_calls_off_a_game_that_nobody_joined(desk, service):
    bot, absent = service.bot(), service.bot()
    run = desk.run(bot, f"greedy --against {absent.name}")
    run.wait_for("Waiting for the others")
    run.process.terminate()
    assert "Aborted" in run.finish().output
    assert absent.call("GET", "/turns")["invitations"] == []


def test_a_bot_with_nothing_else_to_play_accepts_invitations_as_it_has_room(desk, service):
    host, guest = service.bot(), service.bot()
    waiting = desk.run(guest, "random --capacity 1 --version 2.0")
    assert_played_out(host, desk.run(host, f"greedy --against {guest.name} --games 3 {ONE_HAND}").finish(), 3)
    waiting.process.send_signal(signal.SIGINT)
    assert_played_out(guest, waiting.finish(), 3)
    assert {seat["version"] for game in games_of(guest) for seat in game["seats"]} == {"", "2.0"}


def test_a_move_is_not_sent_again_before_retry_after(desk, service):
    refused = []

    def refuse_first_move(call):
        if call.body.get("moves") and not refused:
            refused.append(call)
            return Spoiled(503, (("Retry-After", "1"),))
        return None

    bot = service.bot()
    with proxy(service, refuse_first_move) as (url, calls):
        run = desk.run(bot, f"greedy --against house-greedy {ONE_HAND}", url).finish()
    first, again = (call for call in calls if call.body.get("moves") == refused[0].body["moves"])
    assert again.at - first.at >= 1
    assert_played_out(bot, run, 1)


def test_a_move_that_the_server_could_not_deal_with_is_sent_again(desk, service):
    put_off = []

    def put_off_first_move(call):
        if put_off or not call.body.get("moves"):
            return None
        put_off.extend(call.body["moves"])
        results = [{**move, "ok": False, "code": "unavailable", "detail": "Not now."} for move in put_off]
        return Spoiled(200, body=bot.call("GET", "/turns", seeking=False) | {"results": results})

    bot = service.bot()
    with proxy(service, put_off_first_move) as (url, calls):
        run = desk.run(bot, f"random --against house-greedy {ONE_HAND}", url).finish()
    assert sum(call.body.get("moves") == put_off for call in calls) == 2
    assert "refused" not in run.output
    assert_played_out(bot, run, 1)


def test_a_lost_reply_makes_neither_a_game_nor_a_move_twice(desk, service):
    lost = set()

    def lose_first_replies(call):
        if (call.path == "/games" or call.body.get("moves")) and call.path not in lost:
            lost.add(call.path)
            return Spoiled(502, is_passed_on=True)
        return None

    bot = service.bot()
    with proxy(service, lose_first_replies) as (url, calls):
        run = desk.run(bot, f"greedy --against house-greedy --games 2 {ONE_HAND}", url).finish()
    assert lost == {"/games", "/turns"}
    assert "refused" not in run.output
    assert not any(call.body.get("seeking") for call in calls)
    assert_played_out(bot, run, 2)


@pytest.fixture(scope="module")
def own_service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("service"), DOMINOES_RATE_LIMITS="on") as service:
        yield service


def test_a_run_rides_out_a_server_restart(tmp_path, own_service):
    bot = own_service.bot(capacity=3)
    with Desk(tmp_path, own_service.url) as desk:
        run = desk.run(bot, f"held.py --against house-greedy --games 5 {ONE_HAND}")
        run.wait_until(lambda: len(bot.call("GET", "/turns")["turns"]) == 3)
        kill_family(own_service.process)
        run.let_go()
        run.wait_for("Waiting for the server")
        own_service.start()
        assert "The server is back." in run.finish().output
    assert_played_out(bot, run, 5)


@pytest.mark.drill
@pytest.mark.parametrize(("until", "games"), [("turn", 1), ("game", 2)])
def test_a_run_carries_on_after_the_server_goes_back_to_a_backup(tmp_path, own_service, until, games):
    def copy(source, target):
        with closing(sqlite3.connect(source)) as one, closing(sqlite3.connect(target)) as other:
            one.backup(other)

    bot = own_service.bot(capacity=1)
    (database,) = (own_service.folder / "data").glob("*.sqlite3")
    (tmp_path / "twice.py").write_text(TWICE_HELD_BOT)
    with Desk(tmp_path, own_service.url) as desk:
        run = desk.run(bot, f"twice.py:until={until} --against house-greedy --games {games} {ONE_HAND}")
        run.wait_until_asked()
        copy(database, tmp_path / "backup")
        run.let_go()
        run.wait_until((tmp_path / "again").exists)
        kill_family(own_service.process)
        copy(tmp_path / "backup", database)
        own_service.start()
        (tmp_path / "restored").touch()
        run.finish()
    (game,) = games_of(bot)
    assert (game["result"]["ending"], [seat["strikes"] for seat in game["seats"]]) == ("max_hands", [0, 0])
    assert run.games == [game["id"]] * games
    assert run.output.count("the server no longer has game") == games - 1


def test_a_limit_on_new_games_is_named_and_waited_for(tmp_path, own_service):
    bot, absent = own_service.bot(capacity=30), own_service.bot()
    with Desk(tmp_path, own_service.url) as desk, proxy(own_service, lambda call: None) as (url, calls):
        run = desk.run(bot, f"greedy --against {absent.name} --games 21", url)
        run.wait_for("The limit is 20 waiting games")
        run.process.send_signal(signal.SIGINT)
        assert "In all: 20 aborted" in run.finish().output
    assert sum(call.path == "/games" for call in calls) == 21
