"""Deadlines that pass while the service is dead."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.servers import kill_family, wait_until
from tests.support.service import embedded_service

pytestmark = pytest.mark.drill


def test_deadlines_hold_though_the_service_was_down():
    with embedded_service() as service:
        admin, bot, late = service.admin(), service.bot(capacity=1, version="handed-in"), service.bot()
        admin.call("POST", "/ladders", {"slug": "term", "variant": "block", "clock": {"turn": 600}})
        admin.call("POST", "/tournaments", {"slug": "cup", "format": "swiss", "variant": "block"})
        bot.call("POST", "/ladders/term/entry")
        wait_until(lambda: bot.call("GET", "/turns")["playing"])
        deadline = datetime.now(UTC) + timedelta(seconds=3)
        admin.call("PATCH", "/ladders/term", {"closes_at": deadline.isoformat()})
        admin.call("PATCH", "/tournaments/cup", {"entries_close_at": deadline.isoformat()})

        kill_family(service.process)
        wait_until(lambda: datetime.now(UTC) > deadline)
        service.start()

        bot.call("PATCH", f"/bots/{bot.name}", {"version": "too-late"})
        for path in ("/ladders/term/entry", "/tournaments/cup/entrants"):
            assert late.post(path, json={}).json()["code"] == "wrong_state"
        (game,) = bot.call("GET", "/turns")["playing"]
        bot.call("POST", f"/games/{game}/resign")
        wait_until(
            lambda: bot.call("GET", "/ladders/term")["final_at"] or bot.call("GET", "/turns")["playing"]
        )
        rows = bot.call("GET", "/ladders/term/standings")["results"]
        assert [(row["version"], row["games"]) for row in rows if row["player"] == bot.name] == [
            ("handed-in", 1)
        ]
        assert len(bot.call("GET", "/games", ladder="term")["results"]) == 1
