"""A release's database, migrated and served by this version, and used with that release's keys and kit."""

import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from datetime import timedelta
from types import SimpleNamespace

import pytest

from dominoes_kit import engine
from dominoes_kit.records import check_record
from tests.releases import documents
from tests.releases.comparing import lost_values
from tests.releases.pinned import RELEASES, kit_command, read_json
from tests.releases.playing import games, play_until
from tests.releases.restoring import Postgresql, Sqlite, lost_data
from tests.support.needs import need_postgres_and_redis
from tests.support.servers import Postgres, Redis, outside_environment, wait_until
from tests.support.service import Service

# These list what the service offers, which a later release may add to.
CATALOGUES = ("/variants", "/ladders", "/players")
ONE_GAME = ["run", "greedy", "--against", "house-random", "--variant", "draw", "-o", "max_hands=1"]


@pytest.fixture(scope="module", params=["sqlite", pytest.param("postgresql", marks=pytest.mark.drill)])
def upgraded(request, release, tmp_path_factory):
    """The running service, with its tables and documents as they were before any test played on it."""
    stored, folder = release / request.param, tmp_path_factory.mktemp("upgraded")
    pinned = read_json(stored / "served.json.xz")
    with ExitStack() as stack:
        if request.param == "sqlite":
            database, service = Sqlite(stored, folder), Service(folder)
        else:
            need_postgres_and_redis()
            postgres, redis = stack.enter_context(Postgres()), stack.enter_context(Redis())
            database = Postgresql(stored, postgres.url())
            service = Service(folder, "--processes", "1", DATABASE_URL=postgres.url(), REDIS_URL=redis.url)
        age = timedelta(seconds=time.time() - pinned["at"])
        database.undo_lapses(age)
        before = database.tables()
        prepared = service.run("prepare", "--data-dir", str(folder / "data"))
        assert prepared.returncode == 0, prepared.stderr
        after = database.tables()
        stack.enter_context(service)
        clients = {
            name: stack.enter_context(service.client(key, name)) for name, key in pinned["keys"].items()
        }
        served = {
            name: {path: documents.read(clients[name], path, age) for path in paths}
            for name, paths in pinned["documents"].items()
        }
        yield SimpleNamespace(
            service=service,
            clients=clients,
            stored=stored,
            pinned=pinned,
            tables=(before, after),
            served=served,
        )


@pytest.fixture
def kit(upgraded, tmp_path):
    """Runs a command that must succeed, with the release's key file, pointed at the service's new port."""
    key_file = tmp_path / "keys.json"
    key_file.touch(mode=0o600)
    keys = (upgraded.stored / "keys.json").read_text()
    key_file.write_text(keys.replace(upgraded.pinned["url"], upgraded.service.url))

    def run(*command, **variables):
        environment = outside_environment() | {"DOMINOES_KEY_FILE": str(key_file)} | variables
        done = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


def finished_count(upgraded, player):
    return len(games(upgraded.clients["admin"], player=player, variant="draw", status="finished"))


def test_migrating_keeps_the_data_of_every_column(upgraded):
    assert list(lost_data(*upgraded.tables)) == []


def test_old_keys_get_the_same_documents(upgraded):
    losses = [
        loss
        for name, by_path in upgraded.pinned["documents"].items()
        for path, old in by_path.items()
        for loss in lost_values(
            old, upgraded.served[name][path], f"{name}: {path}", may_widen=path in CATALOGUES
        )
    ]
    assert losses == []


@pytest.mark.parametrize("name", ["admin", "Alice"])
def test_an_old_password_gives_a_new_key(upgraded, name):
    credentials = {"username": name, "password": upgraded.pinned["password"]}
    key = upgraded.service.client().call("POST", "/keys", credentials)["key"]
    assert upgraded.service.client(key).call("GET", "/me")["name"] == name


def test_play_carries_on_and_nobody_pays_for_the_time_away(upgraded, release):
    clients, admin = upgraded.clients, upgraded.clients["admin"]
    pinned = upgraded.pinned["documents"]["admin"]
    unfinished = [game for game in pinned["/games?limit=200"]["results"] if not game["finished_at"]]
    assert {game["variant"] for game in unfinished} == set(read_json(release / "rules.json.xz")["tables"])
    for game in unfinished:
        if game["status"] == "waiting":
            clients["bob"].call("POST", f"/games/{game['id']}/join")

    def are_over():
        live = {game["id"] for game in games(admin, status="playing")}
        event = admin.call("GET", "/tournaments/running")
        return live.isdisjoint(game["id"] for game in unfinished) and event["status"] == "finished"

    seated = {name for game in unfinished for name in game["players"]}
    play_until(are_over, [client for name, client in clients.items() if name in seated])
    for game in unfinished:
        record = admin.call("GET", f"/games/{game['id']}/record")
        assert check_record(record, game["commitment"]).result.ending != "forfeit"
        assert not any(seat["strikes"] for seat in record["seats"])
    assert len(games(admin, tournament="running", status="finished")) == 6

    def rated_games(standings):
        return sum(row["games"] for row in standings["results"])

    owed = rated_games(pinned["/ladders/club/standings"]) + 2 * sum(game["rated"] for game in unfinished)
    wait_until(lambda: rated_games(admin.call("GET", "/ladders/club/standings")) >= owed, what="new ratings")


def test_the_kit_plays_with_the_old_key_file(upgraded, kit):
    before = finished_count(upgraded, "kitbot")
    kit(*kit_command(sys.executable), *ONE_GAME)
    assert finished_count(upgraded, "kitbot") == before + 1


@pytest.mark.drill
def test_the_kit_takes_its_server_password_and_key_from_the_same_variables(upgraded, kit):
    command, server = kit_command(sys.executable), {"DOMINOES_SERVER": upgraded.service.url}
    register = ["register", "newcomer", "--username", "chen", "--show-key"]
    said = kit(*command, *register, DOMINOES_PASSWORD=upgraded.pinned["password"], **server)
    key = said.partition("DOMINOES_KEY=")[2].split()[0]
    kit(*command, *ONE_GAME, DOMINOES_KEY=key, DOMINOES_KEY_FILE="none.json", **server)
    assert finished_count(upgraded, "newcomer") == 1


def test_the_released_kit_plays_a_game_and_lists_the_variants(upgraded, release, kit):
    (wheel,) = release.glob("*.whl")
    script = """
import sys, dominoes_kit.cli, dominoes_kit.client
print(dominoes_kit.__file__)
print(*(row["name"] for row in dominoes_kit.client.Client(sys.argv.pop()).rows("/variants")))
dominoes_kit.cli.main()
"""
    before = finished_count(upgraded, "kitbot")
    said = kit(sys.executable, "-c", script, *ONE_GAME, upgraded.service.url, PYTHONPATH=str(wheel))
    origin, variants, *_ = said.splitlines()
    assert origin.startswith(str(wheel))
    assert set(variants.split()) >= set(read_json(release / "rules.json.xz")["tables"])
    assert finished_count(upgraded, "kitbot") == before + 1
    assert "newer kit" not in said


def test_each_variant_that_is_not_blind_has_a_ladder(upgraded):
    admin = upgraded.clients["admin"]
    ladders = [
        row
        for status in ("open", "paused", "retired")
        for row in admin.call("GET", "/ladders", status=status)["results"]
    ]
    sighted = {name for name, variant in engine.VARIANTS.items() if not variant.blind}
    assert {row["variant"] for row in ladders} >= sighted


def test_the_first_kit_warns_and_plays_legal_moves_in_games_that_it_does_not_know(upgraded, tmp_path):
    (wheel,) = RELEASES[0].glob("*.whl")
    service, owner = upgraded.service, upgraded.service.account()
    bot, ids = service.bot(owner=owner), []
    for variant, size, options in [("cuban", 4, {}), ("cut-throat", 3, {}), ("draw", 2, {"lead": "winner"})]:
        players = [bot.name, *["house-random"] * (size - 1)]
        body = {
            "variant": variant,
            "players": players,
            "options": {"max_hands": 2, "target": 1000, **options},
        }
        ids.append(service.account().call("POST", "/games", body)["id"])
    environment = outside_environment() | {
        "PYTHONPATH": str(wheel),
        "DOMINOES_SERVER": service.url,
        "DOMINOES_KEY": bot.key,
        "DOMINOES_KEY_FILE": str(tmp_path / "none.json"),
    }
    command = [*kit_command(sys.executable), "run", "greedy", "--accept"]
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as run:
        try:
            wait_until(
                lambda: len(games(owner, player=bot.name, status="finished")) == len(ids),
                60,
                what="the games",
            )
        finally:
            run.send_signal(signal.SIGINT)
        said, _ = run.communicate(timeout=60)

    assert run.returncode == 0, said
    assert "refused" not in said
    for game_id in ids:
        assert f"Game {game_id} needs a newer kit" in said
        record = owner.call("GET", f"/games/{game_id}/record")
        assert check_record(record).result.ending == "max_hands"
        assert not any(seat["strikes"] for seat in record["seats"])


def test_a_house_bot_that_the_release_lacked_is_seated_and_plays(upgraded):
    admin, options = upgraded.clients["admin"], {"max_hands": 1}
    players = ["house-master", "house-greedy"] * 2
    game = admin.call("POST", "/games", {"variant": "partner-block", "players": players, "options": options})
    wait_until(lambda: admin.call("GET", f"/games/{game['id']}")["status"] == "finished")
