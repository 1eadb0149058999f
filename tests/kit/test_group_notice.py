"""The kit tells an author what entering a group's event allows."""

from pathlib import Path

import pytest

from tests.support.wasi import first_move_bot


@pytest.mark.drill
def test_entering_a_groups_events_says_who_can_download_the_program(online, service, monkeypatch):
    organiser = service.admin()
    bot = service.bot(owner=organiser)
    slug = bot.name
    organiser.call("POST", "/groups", {"slug": slug, "name": slug})
    event = {"slug": slug, "variant": "block", "group": slug}
    organiser.call("POST", "/ladders", event)
    organiser.call("POST", "/tournaments", event | {"format": "swiss"})
    monkeypatch.setenv("DOMINOES_KEY", bot.key)
    Path("bot.wasm").write_bytes(first_move_bot())

    done = online("upload", "bot.wasm", "--ladder", slug, "--tournament", slug)
    bot.call("DELETE", f"/ladders/{slug}/entry")

    assert done.out.count(f"the organisers of the group {slug} can download its program") == 2
