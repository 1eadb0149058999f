"""Limits that only real processes show."""

import asyncio

import httpx
import pytest

from accounts import limits
from tests.support.needs import need_postgres_and_redis
from tests.support.servers import free_port, kill_family, wait_until
from tests.support.service import PASSWORD, full_service

pytestmark = pytest.mark.drill


@pytest.fixture(scope="module")
def two_processes():
    """The service with its limits on, and the addresses of two of its API processes."""
    need_postgres_and_redis()
    settings = {"DOMINOES_RATE_LIMITS": "on", "DOMINOES_TRUSTED_PROXIES": "127.0.0.1"}
    with full_service("--processes", "1", **settings) as service:
        port = free_port()
        second = service.spawn("serve", "--port", str(port), "--processes", "1")
        try:
            service.wait_until_ready(second, f"http://127.0.0.1:{port}")
            yield service, [f"{url}/api/v1" for url in (service.url, f"http://127.0.0.1:{port}")]
        finally:
            kill_family(second)


def new_client(key=None):
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    return httpx.AsyncClient(headers=headers, timeout=90, trust_env=False, limits=httpx.Limits())


def test_sign_ups_are_counted_across_processes_by_the_address_that_the_proxy_saw(two_processes):
    _, apis = two_processes

    def sign_up(number, forwarded_for):
        body = {"username": f"newcomer{number}", "password": PASSWORD}
        headers = {"X-Forwarded-For": forwarded_for}
        url = f"{apis[number % 2]}/accounts"
        return httpx.post(url, json=body, headers=headers, timeout=90, trust_env=False).status_code

    # What the client itself put in the header comes first, and is not believed.
    assert [sign_up(n, f"198.51.100.{n}, 192.0.2.1") for n in range(12)] == [201] * 10 + [429] * 2
    assert sign_up(12, "192.0.2.2") == 201


def test_parked_polls_are_counted_across_processes_and_never_cost_a_move(two_processes):
    service, (first, second) = two_processes
    bot = service.bot()

    async def crowd():
        async with new_client(bot.key) as client:
            polls = [
                asyncio.create_task(client.get(f"{first}/turns?wait=60&seeking=false"))
                for _ in range(limits.PARKED_FOR_KEY.amount)
            ]

            def refused():
                reply = bot.get(f"{second}/turns?wait=0.1")
                return reply.status_code == 429 and reply

            reply = await asyncio.to_thread(wait_until, refused)
            assert reply.json()["limit"] == "parked_polls"
            assert 1 <= int(reply.headers["Retry-After"]) <= 61
            game = bot.call("POST", "/games", {"variant": "block", "players": [bot.name, "house-random"]})
            assert {reply.status_code for reply in await asyncio.gather(*polls)} == {200}
            return game

    path = f"/games/{asyncio.run(crowd())['id']}"
    move = bot.call("GET", path)["view"]["legal_moves"][0]
    assert bot.post(f"{second}{path}/moves", json={"move": move}).status_code == 200
