"""Every route of the API, as each kind of caller, against a table of who may."""

import re

import pytest
from django.contrib.auth.models import Permission
from django.db import transaction

from accounts.actions import set_banned
from ladders.actions import create_default_ladders
from tests.support.api import Api, schema
from tests.support.playing import Duel
from tests.support.service import PASSWORD
from tests.tournaments.events import Event

# The routes are called on `bot`: its game, its keys, its entry. `owner` owns it and `sibling`.
ADMINS = {"admin"}
DIRECTORS = ADMINS | {"director"}
ACCOUNTS = DIRECTORS | {"owner", "stranger", "staff"}
PLAYERS = ACCOUNTS | {"bot", "sibling", "strangers-bot"}
EVERYONE = PLAYERS | {"banned", "anyone"}

WHO_MAY = [
    (
        EVERYONE,
        """POST /accounts, POST /keys, GET /players, GET /players/{name}, GET /bots/{name},
        GET /variants, GET /variants/{name}, GET /games, GET /games/export, GET /games/{id},
        GET /games/{id}/record, GET /ladders, GET /ladders/{slug}, GET /ladders/{slug}/standings,
        GET /ladders/{slug}/standings.csv,
        GET /players/{name}/entries, GET /players/{name}/ratings, GET /players/{name}/head-to-head,
        GET /tournaments, GET /tournaments/{slug}, GET /tournaments/{slug}/standings,
        GET /tournaments/{slug}/standings.csv, GET /tournaments/{slug}/results,
        GET /tournaments/{slug}/results.csv, GET /tournaments/{slug}/waiting, GET /tournaments/{slug}/log,
        GET /tournaments/{slug}/entrants, GET /tournaments/{slug}/invitations,
        GET /games/{id}/analysis""",
    ),
    (
        PLAYERS,
        """GET /me, GET /turns, POST /turns, POST /games, GET /ladders/{slug}/entry,
        POST /ladders/{slug}/entry, DELETE /ladders/{slug}/entry, POST /tournaments/{slug}/entrants,
        POST /games/{id}/analysis""",
    ),
    (ACCOUNTS, "GET /bots, POST /bots, GET /keys, DELETE /keys/{id}, POST /keys/{id}/rotate"),
    (
        {"owner"},
        """DELETE /bots/{name}, GET /bots/{name}/keys, POST /bots/{name}/keys,
        DELETE /bots/{name}/keys/{id}, POST /bots/{name}/keys/{id}/rotate""",
    ),
    ({"owner", "bot"}, "PATCH /bots/{name}"),
    (
        {"bot"},
        "POST /games/{id}/moves, POST /games/{id}/resign, POST /games/{id}/decline, POST /games/{id}/join",
    ),
    (DIRECTORS | {"owner", "bot"}, "DELETE /tournaments/{slug}/entrants/{name}"),
    (
        DIRECTORS,
        """POST /tournaments, PATCH /tournaments/{slug}, DELETE /tournaments/{slug},
        POST /tournaments/{slug}/entrants/{name}/disqualify, POST /tournaments/{slug}/import,
        POST /tournaments/{slug}/entrants/{name}/reinstate,
        PUT /tournaments/{slug}/seeds, POST /tournaments/{slug}/invitations,
        DELETE /tournaments/{slug}/invitations/{name}, GET /tournaments/{slug}/preview,
        POST /tournaments/{slug}/start, POST /tournaments/{slug}/pause, POST /tournaments/{slug}/resume,
        POST /tournaments/{slug}/cancel, POST /tournaments/{slug}/matches/{id}/correct,
        POST /tournaments/{slug}/matches/{id}/replay""",
    ),
    (
        ADMINS,
        """POST /ladders/{slug}/next-season,
        POST /ladders, PATCH /ladders/{slug}, GET /ladders/{slug}/forfeits, POST /games/{id}/void,
        DELETE /games/{id}/void, POST /players/{name}/ban, DELETE /players/{name}/ban""",
    ),
]
TABLE = {route.strip(): allowed for allowed, routes in WHO_MAY for route in routes.split(",")}


@pytest.fixture
def callers(anyone, new_person, new_bot):
    owner, stranger = new_person("owner"), new_person("stranger")
    named = [owner, new_bot("bot", owner), new_bot("sibling", owner), stranger]
    named += [new_bot("strangers-bot", stranger), new_person("banned")]
    named += [new_person(name, is_staff=True, is_superuser=name == "admin") for name in ("staff", *DIRECTORS)]
    callers = {caller.name: caller for caller in named} | {"anyone": anyone}
    set_banned(callers["banned"].player, True)
    directing = Permission.objects.get(codename="direct_tournament")
    callers["director"].player.owner.user_permissions.add(directing)
    # A permission counts only for staff.
    stranger.player.owner.user_permissions.set(Permission.objects.all())
    return callers


def test_the_table_has_every_route():
    routes = {
        f"{method.upper()} {path.removeprefix('/api/v1')}"
        for path, operations in schema()["paths"].items()
        for method in operations
    }
    assert set(TABLE) == routes


def test_each_route_admits_those_in_the_table_and_nobody_else(callers, ada):
    create_default_ladders()
    Event(callers["director"], ["bot"], slug="draw")
    playing = Duel(callers["bot"], ada).id
    invited = ada.call("POST", "/games", {"variant": "draw", "players": ["ada", "bot"]})["id"]

    def status(caller, route):
        method, path = route.split()
        values = {"name": "bot", "slug": "draw", "id": invited if path.endswith("join") else playing}
        body = {"username": "owner", "password": PASSWORD} if route == "POST /keys" else None
        with transaction.atomic():
            response = caller.request(method, re.sub(r"\{(\w+)\}", lambda m: values[m[1]], path), body)
            transaction.set_rollback(True)
        return response.status_code

    def admitted(route):
        refusal = {name: 401 if name == "anyone" else 403 for name in callers}
        statuses = {name: status(caller, route) for name, caller in callers.items()}
        assert all(code == refusal[name] or code not in (401, 403) for name, code in statuses.items()), route
        return {name for name, code in statuses.items() if code != refusal[name]}

    assert {route: admitted(route) for route in TABLE} == TABLE
    assert {status(Api(key="dom_revoked"), route) for route in TABLE} == {401}
