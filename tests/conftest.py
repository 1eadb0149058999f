"""Tests use SQLite, or with DOMINOES_TEST_DATABASE=postgres a throwaway PostgreSQL. `make test` does both."""

import os
from pathlib import Path

import pytest
from django.conf import settings

from accounts.actions import create_house_bots
from tests.support.api import Api, make_bot, make_person
from tests.support.needs import need_postgres, need_postgres_and_redis
from tests.support.playing import Duel
from tests.support.servers import Postgres
from tests.support.service import embedded_service, full_service

ON_POSTGRES = os.environ.get("DOMINOES_TEST_DATABASE") == "postgres"
SHARED = {
    "DJANGO_SETTINGS_MODULE": "tests.support.shared_settings",
    "PYTHONPATH": str(Path(__file__).parents[1]),
}


def _uses_database(item):
    return bool({"db", "transactional_db"} & set(item.fixturenames) or item.get_closest_marker("django_db"))


def pytest_collection_modifyitems(config, items):
    """The PostgreSQL pass has the tests that use a database; the other has all that do not need that one."""
    keep = _uses_database if ON_POSTGRES else lambda item: not item.get_closest_marker("postgres")
    config.hook.pytest_deselected(items=[item for item in items if not keep(item)])
    items[:] = filter(keep, items)


@pytest.fixture(scope="session")
def django_db_modify_db_settings(django_db_modify_db_settings_parallel_suffix):
    if not ON_POSTGRES:
        yield
        return
    need_postgres()
    with Postgres() as postgres:
        settings.DATABASES["default"]["PORT"] = postgres.port
        yield


@pytest.fixture
def house(db):
    create_house_bots()


@pytest.fixture
def anyone(house):
    return Api()


@pytest.fixture
def new_person(house):
    return lambda name, **fields: Api(make_person(name, **fields))


@pytest.fixture
def new_bot(house):
    return lambda name, owner=None, **settings: Api(make_bot(name, owner and owner.player, **settings))


@pytest.fixture(scope="session")
def service():
    """The embedded service in a process of its own, shared by the session: use fresh names."""
    with embedded_service(**SHARED) as running:
        yield running


@pytest.fixture(scope="session")
def pg_service():
    """The same, on PostgreSQL and Redis with separate workers."""
    need_postgres_and_redis()
    with full_service("--processes", "2", **SHARED) as running:
        yield running


@pytest.fixture
def ada(new_bot):
    return new_bot("ada", capacity=100)


@pytest.fixture
def bob(new_bot):
    return new_bot("bob", capacity=100)


@pytest.fixture
def duel(ada, bob):
    return Duel(ada, bob)


@pytest.fixture
def limits_on(settings):
    settings.RATE_LIMITS = True
