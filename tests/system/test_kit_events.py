"""`dominoes run --ladder` and `--tournament` against the real service."""

import secrets
import signal
from datetime import UTC, datetime

import pytest

from tests.kit.authors import Desk
from tests.support.servers import wait_until

ONE_HAND = {"variant": "block", "options": {"max_hands": 1}, "clock": {"turn": 200}}


@pytest.fixture
def desk(tmp_path, service):
    with Desk(tmp_path, service.url) as desk:
        yield desk


@pytest.fixture(scope="module")
def admin(service):
    return service.admin()


def create(admin, kind, **settings):
    slug = f"kit-{secrets.token_hex(3)}"
    return admin.call("POST", f"/{kind}", {"slug": slug, **ONE_HAND, **settings})["slug"]


def test_a_lone_bot_on_a_ladder_gets_rated_games_and_a_place(desk, service, admin):
    bot, slug = service.bot(capacity=2), create(admin, "ladders")
    run = desk.run(bot, f"greedy --ladder {slug.upper()} --version 7")
    run.wait_until(lambda: len(run.games) >= 2)
    run.process.send_signal(signal.SIGINT)
    assert f"Left the {slug} ladder" in run.finish().output
    games = bot.call("GET", "/games", player=bot.name)["results"]
    assert {(game["id"], game["status"], game["rated"], game["ladder"]) for game in games} == {
        (game, "finished", True, slug) for game in run.games
    }
    assert bot.get(f"/ladders/{slug}/entry").status_code == 404

    def rows():
        standings = bot.call("GET", f"/ladders/{slug}/standings")["results"]
        return {(row["player"], row["version"], row["games"]) for row in standings}

    wait_until(lambda: (bot.name, "7", len(games)) in rows())


def test_a_paused_entry_ends_the_run_with_the_reason(desk, service, admin):
    bot = service.bot(capacity=1)
    slug = create(admin, "ladders", clock={"turn": 0.5, "bank": 0, "strikes": 1})
    run = desk.run(bot, f"held.py --ladder {slug}").finish(1)
    assert "by forfeit" in run.output
    assert "paused this entry. It stopped answering in game" in run.output.splitlines()[-1]


def test_a_retired_ladder_ends_the_run(desk, service, admin):
    bot, slug = service.bot(capacity=1), create(admin, "ladders")
    run = desk.run(bot, f"greedy --ladder {slug}")
    run.wait_for("until Ctrl-C")
    admin.call("PATCH", f"/ladders/{slug}", {"status": "retired"})
    assert run.finish(1).output.endswith(f"dominoes: the {slug} ladder has been retired\n")


def test_a_ladder_that_closes_ends_the_run_well_and_counts_its_games(desk, service, admin):
    bot, slug = service.bot(capacity=1), create(admin, "ladders")
    run = desk.run(bot, f"greedy --ladder {slug}")
    run.wait_until(lambda: run.games)
    admin.call("PATCH", f"/ladders/{slug}", {"closes_at": datetime.now(UTC).isoformat()})
    assert f"The {slug} ladder has closed." in run.finish().output
    wait_until(lambda: bot.call("GET", f"/ladders/{slug}")["final_at"])
    standings = bot.call("GET", f"/ladders/{slug}/standings")["results"]
    assert [row["games"] for row in standings if row["player"] == bot.name] == [len(run.games)]


def test_a_bot_enters_a_tournament_and_plays_it_across_its_own_restart(desk, service, admin):
    bot, slug = service.bot(), create(admin, "tournaments", format="round-robin")
    for house_bot in ("house-greedy", "house-random"):
        admin.call("POST", f"/tournaments/{slug}/entrants", {"player": house_bot})
    run = desk.run(bot, f"greedy --tournament {slug}")
    run.wait_for("Waiting for the start")
    run.process.send_signal(signal.SIGINT)
    assert f"Still entered in {slug}" in run.finish().output

    admin.call("POST", f"/tournaments/{slug}/start")
    run = desk.run(bot, f"greedy --tournament {slug}").finish()
    assert len(run.games) == 4
    printed = run.output.partition("Final standings")[2].splitlines()[2:5]
    assert [(int(rank), name, float(points)) for rank, name, points, *_ in map(str.split, printed)] == [
        (row["rank"], row["player"], row["points"])
        for row in bot.call("GET", f"/tournaments/{slug}/standings")["results"]
    ]


def test_two_bots_enter_as_a_pair_once_each_has_named_the_other(desk, service, admin):
    one, other = service.bot(), service.bot()
    slug = create(admin, "tournaments", format="round-robin", variant="partner-block")
    admin.call("POST", f"/tournaments/{slug}/entrants", {"players": ["house-greedy", "house-random"]})
    assert "name yours with --partner" in desk.run(one, f"greedy --tournament {slug}").finish(1).output
    runs = [desk.run(one, f"greedy --tournament {slug} --partner {other.name}")]
    runs[0].wait_for(f"Waiting for {other.name}")
    runs.append(desk.run(other, f"random --tournament {slug} --partner {one.name}"))
    runs[1].wait_for("Waiting for the start")
    admin.call("POST", f"/tournaments/{slug}/start")
    ours, theirs = (sorted(run.finish().games) for run in runs)
    assert len(ours) == 2
    assert ours == theirs


def test_a_cancelled_tournament_ends_the_run(desk, service, admin):
    slug = create(admin, "tournaments", format="swiss")
    run = desk.run(service.bot(), f"greedy --tournament {slug}")
    run.wait_for("Entered as")
    admin.call("POST", f"/tournaments/{slug}/cancel", {"reason": "No hall."})
    assert run.finish(1).output.endswith(f"dominoes: the tournament {slug} was cancelled\n")
