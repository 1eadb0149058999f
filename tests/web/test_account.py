import re

import pytest

from accounts.actions import set_banned
from accounts.queries import get_player, key_digest, key_holders
from tests.support.api import make_bot
from tests.support.service import PASSWORD
from tests.web.visiting import Visitor


def player_with_key(key):
    return key_holders([key_digest(key)]).get(key_digest(key))


def key_on(page):
    (key,) = set(re.findall(r"dom_[0-9a-f]+_[0-9a-f]+", page.text))
    return key


def test_signing_up_leads_on_to_the_page_that_asked_for_it(stranger):
    assert stranger.get("/play/muggins").path == "/sign-up"
    page = stranger.post("/sign-up?next=/play/muggins", username=" Grace ", password=PASSWORD)
    assert page.path == "/play/muggins"
    assert get_player("grace").name == "Grace"


@pytest.mark.parametrize("elsewhere", ["https://example.com/", "//example.com", "/\\example.com", "web:play"])
@pytest.mark.any_database
def test_signing_in_never_leads_to_another_site(ada, stranger, elsewhere):
    page = stranger.post(f"/sign-in?next={elsewhere}", username="ADA", password=PASSWORD)
    assert page.response.redirect_chain == [("/", 302)]


@pytest.mark.parametrize(
    ("username", "password", "reason"),
    [
        ("Ada", PASSWORD, "The name Ada is taken"),
        ("house-cat", PASSWORD, "are reserved"),
        ("a b", PASSWORD, "Use 2 to 30"),
        ("grace", "password", "too common"),
    ],
)
def test_a_refused_sign_up_says_why_and_keeps_the_name(ada, stranger, username, password, reason):
    page = stranger.post("/sign-up", username=username, password=password)
    assert reason in page.text
    assert page.element("id_username")["value"] == username
    assert "value" not in page.element("id_password")


def test_guessing_passwords_meets_a_limit(ada, stranger, settings):
    settings.RATE_LIMITS = True
    for _ in range(10):
        assert "do not match" in stranger.post("/sign-in", username="ada", password="wrong").text
    assert "The limit is 10" in stranger.post("/sign-in", 429, username="ada", password=PASSWORD).text


def test_a_new_password_takes_the_old_one_and_signs_other_browsers_out(ada):
    laptop, new = Visitor(ada.person), "another long password"
    assert "not your password" in ada.post("/account/password", old_password="no", new_password=new).text
    assert ada.post("/account/password", old_password=PASSWORD, new_password=new).path == "/account"
    assert laptop.get("/account/password").path == "/sign-in"
    assert laptop.post("/sign-in", username="ada", password=new).path == "/"


def test_after_signing_out_a_button_leads_to_signing_in_and_not_back_to_itself(ada):
    ada.post("/sign-out")
    assert ada.post("/account/players/ada/new-key").response.redirect_chain == [("/sign-in", 302)]


def test_a_bots_key_is_shown_once_beside_a_command_to_paste(ada):
    page = ada.post("/account", name="pipsqueak")
    key = key_on(page)
    assert player_with_key(key).name == "pipsqueak"
    assert f"DOMINOES_KEY={key} dominoes run mybot.py --server http://testserver --against" in page.text
    assert "no-store" in page.response["Cache-Control"]
    assert key not in ada.get("/account/players/pipsqueak").source


def test_a_revoked_key_stops_working_and_the_others_do_not(ada):
    first, second = (key_on(ada.post("/account/players/ada/new-key")) for _ in range(2))
    ada.post("/account/players/ada/revoke-key", key=first.split("_")[1])
    assert (player_with_key(first), player_with_key(second)) == (None, ada.person)


def test_a_key_id_with_a_nul_is_one_that_nobody_has(ada):
    assert "has no key with that id" in ada.post("/account/players/ada/revoke-key", key="a\0").text


def test_an_owner_changes_enters_and_deletes_a_bot(ada, ladders):
    bot, path = make_bot("pipsqueak", ada.person), "/account/players/pipsqueak"
    ada.post(path, capacity=3, version=" v2 ")
    ada.post(f"{path}/enter", ladder="block")
    ada.post(f"{path}/enter", ladder="draw")
    ada.post(f"{path}/leave", ladder="block")
    bot.refresh_from_db()
    assert (bot.capacity, bot.version, bot.ladder_entries.get().ladder.slug) == (3, "v2", "draw")
    assert "pipsqueak is deleted" in ada.post(f"{path}/delete").text
    ada.get(path, 404)


@pytest.mark.parametrize("action", ["", "/new-key", "/revoke-key", "/enter", "/leave", "/delete"])
@pytest.mark.parametrize("name", ["bob", "bobs-bot", "house-greedy"])
@pytest.mark.any_database
def test_nobody_manages_a_player_that_is_not_theirs(ada, bob, name, action):
    make_bot("bobs-bot", bob.person)
    ada.post(f"/account/players/{name}{action}", 404, capacity=1, ladder="draw")


def test_a_banned_person_manages_no_bot(ada):
    make_bot("robo", ada.person)
    set_banned(ada.person, True)
    assert "banned" in ada.post("/account/players/robo/new-key", status=403).text
