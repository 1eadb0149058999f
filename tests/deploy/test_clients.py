"""What ordinary HTTP clients do without being asked, against a running service."""

import json
import re
import secrets
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest

from tests.deploy.browsing import another_origin, chromium
from tests.support.needs import need
from tests.support.service import PASSWORD

ELSEWHERE = {"Origin": "https://bots.example"}
H2C = "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n"


def sign_up_request(headers, chunked=False):
    """The head and the body."""
    body = json.dumps({"username": f"raw-{secrets.token_hex(4)}", "password": PASSWORD})
    framing = "Transfer-Encoding: chunked" if chunked else f"Content-Length: {len(body)}"
    head = "POST /api/v1/accounts HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    return f"{head}{headers}{framing}\r\n\r\n", f"{len(body):x}\r\n{body}\r\n0\r\n\r\n" if chunked else body


def statuses(service, *packets):
    """Of the replies on one connection, until the service closes it."""
    with socket.create_connection(("127.0.0.1", service.port), timeout=60) as connection:
        for packet in packets:
            connection.sendall(packet.encode())
            time.sleep(0.02)
        return [int(status) for status in re.findall(rb"HTTP/1.1 (\d+)", connection.makefile("rb").read())]


def sign_in(service, person):
    browser = service.client()
    token = browser.get(f"{service.url}/sign-in").cookies["csrftoken"]
    fields = {"username": person.name, "password": PASSWORD, "csrfmiddlewaretoken": token}
    assert browser.post(f"{service.url}/sign-in", data=fields).is_redirect
    return browser


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize("apart", [False, True])
@pytest.mark.parametrize("offer", [H2C, "Connection: upgrade\r\nUpgrade: TLS/1.2\r\n"])
def test_an_offer_to_upgrade_is_ignored_and_the_connection_goes_on(service, offer, apart, chunked):
    packets = [*sign_up_request(offer, chunked), *sign_up_request(f"{offer}Connection: close\r\n", chunked)]

    assert statuses(service, *(packets if apart else ["".join(packets)])) == [201, 201]
    assert "upgrade" not in service.log()


def test_a_client_that_waits_for_leave_to_send_its_body_gets_it(service):
    head, body = sign_up_request(f"{H2C}Expect: 100-continue\r\nConnection: close\r\n")
    with socket.create_connection(("127.0.0.1", service.port), timeout=60) as connection:
        replies = connection.makefile("rb")
        connection.sendall(head.encode())
        assert replies.readline() == b"HTTP/1.1 100 Continue\r\n"
        connection.sendall(body.encode())
        assert b"HTTP/1.1 201" in replies.read()


@pytest.mark.drill
def test_javas_default_client_plays_a_whole_game(service):
    need(shutil.which("javac"), "A JDK")
    command = ["java", Path(__file__).with_name("DefaultClient.java"), service.url, "duke"]

    done = subprocess.run(command, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    record = service.client().call("GET", f"/games/{done.stdout.strip()}/record")
    assert (record["result"]["ending"], record["seats"][0]["strikes"]) == ("target", 0)


def test_another_origin_may_read_every_reply_of_the_api_but_never_with_credentials(service):
    bot = service.bot()
    asking = {"Access-Control-Request-Method": "PATCH", "Access-Control-Request-Headers": "authorization"}
    replies = [
        service.client().options("/turns", headers=ELSEWHERE | asking),
        bot.get("/turns", headers=ELSEWHERE),
        bot.get("/games/export?variant=bergen", headers=ELSEWHERE),
        service.client().get("/me", headers=ELSEWHERE),
        bot.post("/turns", content=b" " * 100_000, headers=ELSEWHERE),
    ]

    assert [reply.status_code for reply in replies] == [200, 200, 200, 401, 413]
    assert all(reply.headers["Access-Control-Allow-Origin"] == "*" for reply in replies)
    assert not any("Access-Control-Allow-Credentials" in reply.headers for reply in replies)
    assert "Retry-After" in replies[-1].headers["Access-Control-Expose-Headers"]
    for page in ("/", "/admin/login/", "/metrics"):
        assert "Access-Control-Allow-Origin" not in bot.get(service.url + page, headers=ELSEWHERE).headers


@pytest.mark.drill
def test_a_page_on_another_origin_can_use_a_key_but_not_a_session(service):
    person = service.account()
    session = {
        "name": "sessionid",
        "value": sign_in(service, person).cookies["sessionid"],
        "url": service.url,
    }
    call = "([url, init]) => fetch(url, init).then(reply => reply.json(), () => 'blocked')"
    with chromium() as browser, another_origin() as origin:
        page = browser.new_page()
        page.context.add_cookies([session])
        assert page.goto(f"{service.url}/api/v1/me").json()["name"] == person.name
        page.goto(origin)
        headers = {"Authorization": f"Bearer {person.key}", "Content-Type": "application/json"}

        by_key = {"method": "POST", "headers": headers, "body": "{}"}
        assert page.evaluate(call, [f"{service.url}/api/v1/turns", by_key])["turns"] == []
        assert page.evaluate(call, [f"{service.url}/api/v1/me", {"credentials": "include"}]) == "blocked"


def test_large_replies_and_streams_are_compressed_for_those_who_accept_it(service):
    owner = service.account()
    ada, bob = (service.bot(owner=owner) for _ in range(2))
    for players in [[ada.name, bob.name], [bob.name, ada.name]] * 5:
        game = owner.call("POST", "/games", {"variant": "block", "players": players, "clock": {"turn": 600}})
    ada.call("POST", f"/games/{game['id']}/resign")
    inbox = max((bot.get("/turns") for bot in (ada, bob)), key=lambda reply: len(reply.content))

    assert inbox.headers["Content-Encoding"] == "gzip"
    assert inbox.num_bytes_downloaded < len(inbox.content) / 2
    for path in ("/variants", f"/games/export?player={ada.name}", f"{service.url}/static/admin/css/base.css"):
        packed, plain = ada.get(path), ada.get(path, headers={"Accept-Encoding": "identity"})
        assert (packed.headers["Content-Encoding"], plain.headers.get("Content-Encoding")) == ("gzip", None)
        assert packed.content == plain.content
        assert "Accept-Encoding" in plain.headers["Vary"]
    assert "Content-Encoding" not in ada.get("/me").headers


def test_nothing_but_static_files_is_compressed_for_a_session(service):
    browser = sign_in(service, service.account())

    for path in ("/", "/api/v1/variants"):
        assert "Content-Encoding" in service.client().get(service.url + path).headers
        assert "Content-Encoding" not in browser.get(service.url + path).headers
    assert "Content-Encoding" in browser.get(f"{service.url}/static/admin/css/base.css").headers
