"""The very commands of the compose file and of the systemd units, behind the real proxy."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.deploy import recipes
from tests.deploy.browsing import chromium
from tests.deploy.hosting import Site
from tests.support.needs import need_postgres_and_redis
from tests.support.servers import Postgres, Redis, family_of, is_alive, kill_family, wait_until
from tests.support.service import PASSWORD

pytestmark = pytest.mark.drill

YOUR_TURN = "#frame[data-your-turn]:not(.sending)"
OVER = "#frame:not([data-following])"


@pytest.fixture(scope="module")
def stores():
    need_postgres_and_redis()
    with Postgres() as postgres, Redis() as redis:
        yield postgres, redis


@pytest.fixture(scope="module", params=[recipes.compose, recipes.systemd])
def installed(request, stores, tmp_path_factory):
    recipe = request.param(tmp_path_factory.mktemp("recipe"))
    with Site(recipe, tmp_path_factory.mktemp("site"), *stores).running() as running:
        yield running


@pytest.fixture
def site(installed):
    """Running, whatever the last test did to it."""
    installed.start()
    return installed


def post(client, path, **body):
    return client.post(f"/api/v1{path}", json=body).raise_for_status().json()


def sign_up(site, name):
    return site.client(key=post(site.client(), "/accounts", username=name, password=PASSWORD)["key"])


def test_the_workers_play_a_game_to_its_end_and_no_fault_is_logged_and_no_file_written(site):
    ada = sign_up(site, "ada")
    players = ["house-expert", "house-greedy"]
    game = post(ada, "/games", variant="block", options={"max_hands": 1}, players=players)

    while game["status"] == "playing":
        game = ada.get(f"/api/v1/games/{game['id']}?after={game['turn']}&wait=60").json()

    assert game["status"] == "finished"
    assert "ERROR" not in site.service.log()
    assert "Warning" not in site.service.log()
    assert not (site.folder / "dominoes-data").exists()


def test_a_limit_counts_against_the_clients_address_whatever_it_claims(site):
    client = site.client("127.0.0.2")
    client.headers["X-Forwarded-For"] = "127.0.0.9"

    post(client, "/accounts", username="grace", password=PASSWORD)

    with psycopg.connect(site.database_url) as database:
        counted = dict(
            database.execute("SELECT subject, used FROM accounts_usage WHERE \"limit\" = 'sign_ups'")
        )
    assert counted["127.0.0.2"] == 1
    assert "127.0.0.9" not in counted


def test_the_admin_signs_in_over_tls(site):
    browser = site.client()
    form = browser.get("/admin/login/")
    fields = {"username": "admin", "password": PASSWORD, "csrfmiddlewaretoken": form.cookies["csrftoken"]}

    signed_in = browser.post("/admin/login/?next=/admin/", data=fields, headers={"Origin": site.url})

    assert "max-age" in signed_in.headers["Strict-Transport-Security"]
    assert all(cookie.secure for cookie in browser.cookies.jar)
    assert browser.get("/admin/").status_code == 200
    assert browser.get("/static/admin/css/base.css").status_code == 200


def test_a_person_signs_in_and_plays_in_a_browser(site):
    katherine = sign_up(site, "katherine")
    players, options = ["katherine", "house-greedy"], {"max_hands": 1, "hand_size": 3}
    game = post(katherine, "/games", variant="block", options=options, players=players, auto=False)
    with chromium() as browser:
        page, errors = browser.new_page(base_url=site.url, ignore_https_errors=True), []
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.goto(f"/sign-in?next=/games/{game['id']}")
        page.get_by_label("Username").fill("katherine")
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")
        clicks = 0
        while page.wait_for_selector(f"{YOUR_TURN}, {OVER}").get_attribute("data-following") is not None:
            page.get_by_role("button", name=re.compile("playable$")).or_(
                page.locator(".ask button")
            ).first.click()
            if page.get_by_role("group", name="Choose an end").count():
                page.locator(".slot.offered:visible").first.click()
            clicks += 1

    record = katherine.get(f"/api/v1/games/{game['id']}/record").json()
    assert (record["status"], errors) == ("finished", [])
    assert [made["by"] for made in record["hands"][0]["moves"] if made["seat"] == 0] == ["player"] * clicks


def test_a_public_servers_metrics_take_the_token(site):
    assert site.client().get("/metrics").status_code == 401
    assert site.client(key="a-guess").get("/metrics").status_code == 401
    assert "dominoes_redis_up 1" in site.client(key=recipes.METRICS_TOKEN).get("/metrics").text


def test_nobody_is_struck_while_the_proxy_is_down(site):
    alan = sign_up(site, "alan")
    post(alan, "/bots", name="alan-bot")
    clock = {"turn": 1, "bank": 0}
    game = post(alan, "/games", variant="block", players=["alan", "alan-bot"], clock=clock)

    kill_family(site.proxy.process)
    time.sleep(2)
    site.proxy.start()

    after = site.client().get(f"/api/v1/games/{game['id']}").json()
    assert (after["turn"], [seat["strikes"] for seat in after["seats"]]) == (game["turn"], [0, 0])
    assert after["time_left"] > 5


def test_sigterm_answers_parked_polls_and_stops_everything_and_the_proxy_then_says_503(site):
    edsger, prometheus = sign_up(site, "edsger"), site.client(key=recipes.METRICS_TOKEN)
    own = list(site.processes.values())
    family = [member for process in own for member in family_of(process.pid)]
    with ThreadPoolExecutor() as pool:
        poll = pool.submit(edsger.get, "/api/v1/turns?wait=60")
        wait_until(lambda: "dominoes_parked_polls 1" in prometheus.get("/metrics").text)

        for process in own:
            process.terminate()

        assert poll.result(timeout=30).json()["turns"] == []
    assert [process.wait(30) for process in own] == [0] * len(own)
    wait_until(lambda: not any(map(is_alive, family)))
    refused = edsger.get("/api/v1/turns")
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
    assert refused.headers["Content-Type"] == "application/problem+json"
    assert refused.headers["Access-Control-Allow-Origin"] == "*"
    assert refused.json()["code"] == "unavailable"
    assert edsger.headers["Authorization"].split()[1] not in (site.folder / "caddy.log").read_text()
