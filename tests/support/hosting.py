"""Hosted bots on a running service, for tests and benchmarks."""

import secrets
from pathlib import Path

import dominoes_kit
from tests.support.servers import wait_until

SIMPLE = (Path(dominoes_kit.__file__).parent / "starters" / "bot.py").read_text()
SINGLE_HANDS = {"variant": "block", "options": {"max_hands": 1}}
# Long enough to build the runtime on a busy machine.
CHECK_SECONDS = 220


def send(bot, content, content_type="text/x-python"):
    reply = bot.put(f"/bots/{bot.name}/program", content=content, headers={"Content-Type": content_type})
    assert reply.status_code == 202, reply.text


def checked(bot):
    def outcome():
        program = bot.call("GET", f"/bots/{bot.name}/program")
        return program["status"] != "checking" and program

    return wait_until(outcome, CHECK_SECONDS, pause=0.1, what="the check")


def upload(bot, content=SIMPLE, content_type="text/x-python"):
    send(bot, content, content_type)
    program = checked(bot)
    assert program["status"] == "ready", program["detail"]
    return bot


def new_ladder(admin, **settings):
    slug = f"ladder-{secrets.token_hex(4)}"
    admin.call("POST", "/ladders", {"slug": slug, **(settings or SINGLE_HANDS)})
    return slug


def rated_games(bot, slug):
    return (bot.call("GET", f"/ladders/{slug}/entry")["rating"] or {"games": 0})["games"]


def games_of(client, **filters):
    page = client.call("GET", "/games", limit=200, **filters)
    yield from page["results"]
    while page["next"]:
        page = client.call("GET", page["next"])
        yield from page["results"]
