"""Enters a tournament and follows it to its end."""

from collections.abc import Callable

from dominoes_kit._runner.ledger import Ledger
from dominoes_kit._runner.sources import GameSource
from dominoes_kit.client import Client, Json, route
from dominoes_kit.errors import KitError

CHECK_SECONDS = 2.0


class Tournament(GameSource):
    def __init__(
        self, client: Client, ledger: Ledger, say: Callable[[str], None], *, slug: str, partner: str | None
    ) -> None:
        super().__init__(client, ledger, say)
        self._slug = slug
        self._path = route("tournaments", slug)
        self._partner = partner
        self._stage = ""

    def begin(self) -> None:
        self._client.request("POST", f"{self._path}/entrants", {})
        self._say(f"Entered in {self._slug}: {self._client.server}{self._path}")

    def advance(self) -> None:
        event = self._client.request("GET", self._path)
        self._rest(CHECK_SECONDS)
        if event["status"] == "cancelled":
            raise KitError(f"the tournament {self._slug} was cancelled")
        if event["status"] == "finished":
            self._say(_table(list(self._client.rows(f"{self._path}/standings"))))
            self.exhausted = True


def _table(standings: list[Json]) -> str:
    return "\n".join(f"{row['rank']:4}. {row['player']:30} {row['points']:g}" for row in standings)
