"""The real service in real processes, for tests and benchmarks."""

import os
import secrets
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from dominoes_service.environment import DATABASE_FILE
from tests.support import migrated
from tests.support.servers import (
    Postgres,
    Redis,
    family_of,
    free_port,
    is_alive,
    kill_family,
    outside_environment,
    wait_until,
)

PASSWORD = "a long enough password"
COMMAND = (sys.executable, "-m", "dominoes_service")
# Environments that choose a service's settings.
AS_SHIPPED = {"DJANGO_SETTINGS_MODULE": "dominoes_service.settings"}
FOR_TESTS = {"DJANGO_SETTINGS_MODULE": "tests.support.service_settings"}
SHARED = {"DJANGO_SETTINGS_MODULE": "tests.support.shared_settings"}


def luck_environment():
    return {name: value for name, value in os.environ.items() if name == "DOMINOES_TEST_LUCK"}


class Client(httpx.Client):
    """Paths are under /api/v1. `call` insists on success, and gives the JSON."""

    def __init__(self, url, key=None, name=None):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        super().__init__(base_url=f"{url}/api/v1", headers=headers, timeout=90, trust_env=False, verify=False)
        self.key, self.name = key, name

    def call(self, method, path, body=None, **params):
        response = self.request(method, path, json=body, params=params or None)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text}"
        return response.json() if response.content else None


class Service:
    """`dominoes-service up` on a free port. Keyword arguments are environment variables."""

    # conftest.py makes it FOR_TESTS, except for drills and releases. Another `command` never gets it.
    usual_settings = AS_SHIPPED

    def __init__(self, folder, *arguments, command=COMMAND, **environment):
        self.folder = Path(folder)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.command, self.arguments = command, arguments
        self.environment = {
            **outside_environment(),
            **({**self.usual_settings, **luck_environment()} if command == COMMAND else {}),
            "DOMINOES_DATA_DIR": str(self.folder / "data"),
            "DOMINOES_ADMIN_PASSWORD": PASSWORD,
            "DOMINOES_RATE_LIMITS": "off",
            **environment,
        }
        self.process = None

    def spawn(self, *arguments):
        """A subcommand, in the background, writing to the service's log."""
        with (self.folder / "log").open("ab") as log:
            return subprocess.Popen(
                [*self.command, *arguments],
                env=self.environment,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def run(self, *arguments):
        """A subcommand, to its end."""
        return subprocess.run(
            [*self.command, *arguments], env=self.environment, cwd=self.folder, capture_output=True, text=True
        )

    def start(self):
        database = Path(self.environment["DOMINOES_DATA_DIR"], DATABASE_FILE)
        is_for_tests = self.environment.get("DJANGO_SETTINGS_MODULE", "").startswith("tests.")
        if is_for_tests and "DATABASE_URL" not in self.environment and not database.exists():
            migrated.copy_sqlite(database)
        self.process = self.spawn("up", "--port", str(self.port), *self.arguments)
        try:
            self.wait_until_ready(self.process, self.url)
        except BaseException:
            kill_family(self.process)
            raise
        return self

    def wait_until_ready(self, process, url):
        def is_ready():
            assert process.poll() is None, self.log()
            with suppress(httpx.TransportError), Client(url) as client:
                return client.get(f"{url}/healthz").status_code == 200

        wait_until(is_ready, 120, what="the service")

    def stop(self):
        family = family_of(self.process.pid) if self.process.poll() is None else []
        self.process.terminate()
        try:
            self.process.wait(30)
            wait_until(lambda: not any(map(is_alive, family)), 20, what="the service's children to exit")
        finally:
            kill_family(self.process)

    def log(self):
        return (self.folder / "log").read_text()

    def client(self, key=None, name=None):
        return Client(self.url, key, name)

    def admin(self):
        reply = self.client().call("POST", "/keys", {"username": "admin", "password": PASSWORD})
        return self.client(reply["key"], "admin")

    def account(self, name=None):
        name = name or f"person-{secrets.token_hex(4)}"
        reply = self.client().call("POST", "/accounts", {"username": name, "password": PASSWORD})
        return self.client(reply["key"], name)

    def bot(self, name=None, owner=None, **settings):
        """With a new owner, unless an account's client is given."""
        name = name or f"bot-{secrets.token_hex(4)}"
        reply = (owner or self.account()).call("POST", "/bots", {"name": name, **settings})
        return self.client(reply["key"], name)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()


@contextmanager
def embedded_service(*arguments, **environment):
    with tempfile.TemporaryDirectory() as folder, Service(folder, *arguments, **environment) as service:
        yield service


@contextmanager
def full_service(*arguments, durable=False, **environment):
    """On its own `.postgres` and `.redis`, with separate workers."""
    start_postgres = Postgres if Service.usual_settings == AS_SHIPPED else migrated.start_postgres
    with start_postgres(durable) as postgres, Redis() as redis, tempfile.TemporaryDirectory() as folder:
        urls = {"DATABASE_URL": postgres.url(), "REDIS_URL": redis.url}
        with Service(folder, *arguments, **urls, **environment) as service:
            service.postgres, service.redis = postgres, redis
            yield service
