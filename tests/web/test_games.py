"""Making a game, finding one, and taking a seat."""

import pytest
from django.test import Client

from dominoes_kit import engine
from dominoes_service.web.views import games as games_views
from games.actions import create_game
from games.models import Game
from games.queries import get_game
from tests.web.visiting import seat


def start(visitor, path, **changes):
    """Send the form at `path` as it is offered, but for these changes."""
    form = visitor.get(path).response.context["form"]
    fields = {field.name: field.value() for field in form}
    return visitor.post(path, **fields | {"auto": fields["auto"] or "yes"} | changes)


def game_on(page):
    return get_game(page.element("frame")["data-game"])


def listed(page):
    return [link.removeprefix("/games/") for link in page.values("href") if link.startswith("/games/")]


@pytest.mark.parametrize("variant", engine.VARIANTS.values(), ids=engine.VARIANTS)
def test_the_form_as_offered_starts_the_usual_game_at_the_largest_table(ada, variant):
    size = variant.players[-1]
    game = game_on(start(ada, f"/play/{variant.name}?players={size}"))
    assert (game.status, game.options) == ("playing", engine.make_rules(variant.name, size).options)
    assert sorted(each.name for each in game.seating) == ["ada", *["house-expert"] * (size - 1)]
    assert game.auto != variant.blind


def test_playing_again_keeps_the_opponent_and_the_options(ada):
    game = game_on(start(ada, "/play/muggins", seat2="house-random", target=61, pegs="True", clock="quick"))
    assert (game.options["target"], game.options["pegs"], game.turn_seconds) == (61, True, 15)
    over = ada.post(f"/games/{game.public_id}/resign")
    assert "house-random wins by forfeit" in over.text
    again = game_on(start(ada, next(link for link in over.values("href") if link.startswith("/play/"))))
    assert (again.options, again.seating[1].name) == (game.options, "house-random")


@pytest.mark.parametrize(
    ("change", "reason"),
    [({"target": 0}, "greater than or equal to 1"), ({"seat2": "ada"}, "ada is listed twice")],
)
def test_a_refused_game_says_why(ada, change, reason):
    assert reason in start(ada, "/play/draw", **change).text
    assert not Game.objects.exists()


def test_a_friend_takes_the_open_seat_by_its_link(ada, bob, stranger):
    waiting = start(ada, "/play/draw", seat2="")
    game_id = game_on(waiting).public_id
    assert f"http://testserver/games/{game_id}" in waiting.text
    assert f"/sign-up?next=/games/{game_id}" in stranger.get(waiting.path).values("href")
    assert listed(bob.get("/play")) == [game_id]
    assert game_on(bob.post(bob.get(waiting.path).element("join")["formaction"])).status == "playing"


def test_a_challenge_invites_that_player_who_may_decline(ada, bob):
    assert "/play/block?seat2=bob" in ada.get("/play?seat2=BOB").values("href")
    waiting = start(ada, "/play/block?seat2=bob")
    assert "invited" in bob.get("/").text
    assert "never started" in bob.post(bob.get(waiting.path).element("decline")["formaction"]).text


def test_a_button_that_comes_too_late_says_so(ada, bob):
    game = create_game(ada.person, "draw", ["ada", None])
    ada.post(f"/games/{game.public_id}/resign")
    assert "This game is aborted" in bob.post(f"/games/{game.public_id}/join").text


def test_the_front_page_tells_a_person_when_it_is_their_turn(ada, bob):
    seat("muggins", ada, bob)
    assert "your turn" in ada.get("/").text
    assert "your turn" not in bob.get("/").text


def test_visitors_share_one_game_of_the_house_bots(stranger, ada):
    game = game_on(stranger.post("/watch/muggins"))
    assert [each.name for each in game.seating] == ["house-expert", "house-greedy"]
    assert game_on(ada.post("/watch/all-fives")) == game


def test_one_address_cannot_keep_the_house_bots_busy(house, settings):
    settings.RATE_LIMITS = True
    for _ in range(20):
        assert Client().post("/watch/block").status_code == 302
        Game.objects.all().delete()
    refused = Client().post("/watch/block")
    assert (refused.status_code, "Retry-After" in refused) == (429, True)
    assert "The limit is 20" in refused.text


def test_the_list_filters_and_pages(ada, bob, stranger, monkeypatch):
    playing = seat("block", ada, bob)
    first, second = (create_game(bob.person, "draw", ["bob", None]).public_id for _ in range(2))
    assert listed(stranger.get("/games?status=open")) == [second, first]
    assert (
        listed(stranger.get("/games?variant=block"))
        == listed(stranger.get("/games?player=+ADA"))
        == [playing]
    )
    assert "No games match" in stranger.get("/games?player=nobody").text
    monkeypatch.setattr(games_views, "PAGE_SIZE", 2)
    assert f"?before={first}" in stranger.get("/games").values("href")
    assert listed(stranger.get(f"/games?before={first}")) == [playing]


@pytest.mark.parametrize("path", ["/", "/play", "/games", "/players/ada"])
def test_a_list_takes_as_many_queries_for_many_games_as_for_one(
    ada, bob, django_assert_max_num_queries, path
):
    seat("block", ada, bob)
    with django_assert_max_num_queries(15) as for_one:
        ada.get(path)
    most = len(for_one)
    for _ in range(5):
        seat("block", ada, bob)
    with django_assert_max_num_queries(most):
        ada.get(path)
