"""Tests that need a program which the machine may lack."""

import os
import shutil

import pytest

from tests.support.servers import postgres_program


def need(found, what):
    """Skip plainly or, where every test is required, fail."""
    if not found:
        missing = pytest.fail if os.environ.get("DOMINOES_REQUIRE_ALL_TESTS") else pytest.skip
        missing(f"{what} is not installed")
    return found


def need_postgres():
    need(postgres_program("initdb"), "PostgreSQL")


def need_postgres_and_redis():
    need_postgres()
    need(shutil.which("redis-server"), "Redis")


def need_chromium():
    """The headless shell if there is one: it opens a page for a fifth of the whole browser's cost."""
    found = map(shutil.which, ("chromium-headless-shell", "chromium", "chromium-browser"))
    return need(next(filter(None, found), None), "Chromium")
