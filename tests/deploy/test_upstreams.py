"""The real proxy in front of two API hosts, one of which fails."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import psycopg
import pytest

from tests.deploy.hosting import Caddy
from tests.support.needs import need_postgres_and_redis
from tests.support.servers import Postgres, Redis, free_port, frozen, kill_family, wait_until
from tests.support.service import FOR_TESTS, Client, Service

pytestmark = pytest.mark.drill


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def hosts(tmp_path_factory):
    """The failing one has a database role of its own, so that it alone can be cut off."""
    need_postgres_and_redis()
    folder = tmp_path_factory.mktemp("hosts")
    with Postgres() as postgres, Redis() as redis, ExitStack() as stack:
        database = stack.enter_context(psycopg.connect(postgres.url(), autocommit=True))
        database.execute("CREATE ROLE failing SUPERUSER LOGIN")
        sound, failing = (
            Service(folder, **FOR_TESTS, DATABASE_URL=url, REDIS_URL=redis.url)
            for url in (postgres.url(), postgres.url().replace("dominoes@", "failing@"))
        )
        assert sound.run("prepare").returncode == 0
        for host in (sound, failing):
            host.process = host.spawn("serve", "--port", str(host.port), "--processes", "1")
            stack.callback(kill_family, host.process)
        for host in (sound, failing):
            wait_until(lambda port=host.port: is_listening(port))
            Client(host.url).get(f"{host.url}/livez").raise_for_status()
        yield SimpleNamespace(sound=sound, failing=failing, database=database)


def assert_that_the_sound_host_serves(sound, other_port, folder):
    """With a poll parked on it, so that the other has fewer connections."""
    bot, proxy = sound.bot(), Caddy(folder)
    proxy.configure(f"127.0.0.1:{other_port}", f"127.0.0.1:{sound.port}")
    with ThreadPoolExecutor() as pool, proxy:
        wait_until(lambda: "health_checker.active" in (folder / "caddy.log").read_text())
        pool.submit(proxy.client(key=bot.key).get, "/api/v1/turns?wait=60")
        wait_until(lambda: "dominoes_parked_polls 1" in bot.get(f"{sound.url}/metrics").text)

        client = proxy.client(key=bot.key)
        assert [client.get("/api/v1/me", timeout=5).status_code for _ in range(10)] == [200] * 10
    wait_until(lambda: "dominoes_parked_polls 0" in bot.get(f"{sound.url}/metrics").text)


def test_a_dead_host_is_left_out(hosts, tmp_path):
    assert_that_the_sound_host_serves(hosts.sound, free_port(), tmp_path)


def test_a_hung_host_is_left_out(hosts, tmp_path):
    with frozen(hosts.failing.process):
        assert_that_the_sound_host_serves(hosts.sound, hosts.failing.port, tmp_path)


def test_a_host_that_cannot_reach_the_database_is_left_out_until_it_can(hosts, tmp_path):
    def readiness():
        return hosts.failing.client().get(f"{hosts.failing.url}/readyz").status_code

    hosts.database.execute("ALTER ROLE failing NOLOGIN")
    try:
        hosts.database.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'failing'"
        )
        wait_until(lambda: readiness() == 503, pause=0.5)
        assert_that_the_sound_host_serves(hosts.sound, hosts.failing.port, tmp_path)
    finally:
        hosts.database.execute("ALTER ROLE failing LOGIN")
    wait_until(lambda: readiness() == 200)
