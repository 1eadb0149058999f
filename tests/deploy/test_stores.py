"""The ways in which operators reach PostgreSQL and Redis."""

import os
import secrets
import shutil
import subprocess
from contextlib import contextmanager, suppress

import psycopg
import pytest
import redis
from django.core.exceptions import ImproperlyConfigured
from django.db.utils import ConnectionHandler

from dominoes_service import environment
from tests.support.needs import need, need_postgres_and_redis
from tests.support.servers import Postgres, free_port, kill_family, wait_until
from tests.support.service import FOR_TESTS, Service


@pytest.fixture(scope="module")
def postgres():
    need_postgres_and_redis()
    with Postgres() as running:
        yield running


@contextmanager
def serving(command, connect, **options):
    def answers():
        assert process.poll() is None
        with suppress(psycopg.OperationalError, redis.ConnectionError):
            return connect()

    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    try:
        wait_until(answers, what=command[0])
        yield
    finally:
        kill_family(process)


@contextmanager
def pgbouncer(postgres):
    """In session mode, and otherwise as it comes. Gives its port."""
    program = need(shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin"), "PgBouncer")
    port, config = free_port(), postgres.folder / "pgbouncer.ini"
    config.write_text(
        f"[databases]\n* = host=127.0.0.1 port={postgres.port} user=dominoes\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        "auth_type = any\npool_mode = session\ndefault_pool_size = 50\n"
    )
    url = f"postgresql://dominoes@127.0.0.1:{port}/postgres"
    with serving([program, config], lambda: not psycopg.connect(url).close(), user=postgres.folder.owner()):
        yield port


@contextmanager
def redis_on_a_socket(folder):
    password = secrets.token_hex(4)
    url = f"unix://:{password}%40@{folder}/redis.sock?db=3"
    options = ["--port", "0", "--unixsocket", "redis.sock", "--save", "", "--requirepass", f"{password}@"]
    with serving(["redis-server", *options], redis.Redis.from_url(url).ping, cwd=folder):
        yield url


@pytest.mark.parametrize(
    ("hosts", "expected"),
    [
        ("a:5433,b:5434", ("a,b", "5433,5434")),
        ("a,b:5434", ("a,b", ",5434")),
        ("[::1]:5433,b", ("::1,b", "5433,")),
        ("%2Frun%2FPostgres:5433", ("/run/Postgres", "5433")),
    ],
)
def test_each_host_of_a_database_url_keeps_its_own_port(monkeypatch, tmp_path, hosts, expected):
    monkeypatch.setenv("DATABASE_URL", f"postgresql://ada:p%2Cw@{hosts}/games?sslmode=require")

    config = environment.database(tmp_path)

    assert (config["HOST"], config["PORT"]) == expected
    assert (config["PASSWORD"], config["NAME"], config["OPTIONS"]["sslmode"]) == ("p,w", "games", "require")


@pytest.mark.parametrize(
    ("variable", "value", "read"),
    [
        ("DATABASE_URL", "postgresql://a:5432,b:port/games", environment.database),
        ("REDIS_URL", "unix://redis.sock", lambda _: environment.redis_url()),
        ("REDIS_URL", "redis://a:6379,b:6379", lambda _: environment.redis_url()),
        ("DOMINOES_PUBLIC_URL", "https://dominó.example", lambda _: environment.public_url()),
    ],
)
def test_an_address_that_could_not_work_is_refused_by_name(monkeypatch, tmp_path, variable, value, read):
    monkeypatch.setenv(variable, value)

    with pytest.raises(ImproperlyConfigured, match=variable):
        read(tmp_path)


@pytest.mark.drill
def test_of_several_hosts_the_one_that_can_write_is_used(postgres, monkeypatch, tmp_path, django_db_blocker):
    with Postgres() as standby, standby.read_only(), django_db_blocker.unblock():
        hosts = ",".join(f"127.0.0.1:{port}" for port in (free_port(), standby.port, postgres.port))
        monkeypatch.setenv("DATABASE_URL", f"postgresql://dominoes@{hosts}/postgres")
        database = ConnectionHandler({"default": environment.database(tmp_path)})["default"]

        assert database.cursor().execute("SHOW port").fetchone() == (str(postgres.port),)
        database.close()


@pytest.mark.drill
def test_a_game_is_played_through_pgbouncer_with_redis_on_a_socket(postgres, tmp_path_factory):
    folder, name = tmp_path_factory.mktemp("unix"), postgres.new_database().rpartition("/")[2]
    with pgbouncer(postgres) as port, redis_on_a_socket(folder) as redis_url:
        database_url = f"postgresql://dominoes@127.0.0.1:{free_port()},127.0.0.1:{port}/{name}"
        stores = {"DATABASE_URL": database_url, "REDIS_URL": redis_url}
        with Service(folder, "--processes", "1", **FOR_TESTS, **stores) as service:
            ada, players = service.account(), ["house-expert", "house-greedy"]
            game = ada.call(
                "POST", "/games", {"variant": "block", "options": {"max_hands": 1}, "players": players}
            )
            while game["status"] == "playing":
                game = ada.call("GET", f"/games/{game['id']}", after=game["turn"], wait=60)

            assert game["status"] == "finished"
            assert "ERROR" not in service.log()
            assert "Redis is not answering" not in service.log()
            clients = redis.Redis.from_url(redis_url).client_list()
            assert {client["db"] for client in clients} == {"3"}
            assert "brpop" in {client["cmd"] for client in clients}
