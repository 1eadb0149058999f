"""How each account stands in a tournament, in a fixed number of queries."""

from typing import NamedTuple

from django.db.models import Max

from accounts.models import Player
from games.models import Seat
from tournaments.models import Entrant, Tournament
from tournaments.queries.frozen import frozen_programs
from tournaments.queries.results import standings_report


class Placing(NamedTuple):
    """`bot` is a player's name. There is no rank and there are no points before the start."""

    bot: str
    version: str
    rank: int | None
    points: float | None
    status: str


def placings(tournament: Tournament) -> dict[int, Placing]:
    """By account: its best bot, or else the person. The version is the frozen one, or its last here."""
    entrants = tournament.entrants.exclude(status=Entrant.Status.PROPOSED).order_by("pk")
    rows = {row["player"]: row for row in standings_report(tournament)} if tournament.started_at else {}
    frozen = {each.program.bot_id: each.program.version for each in frozen_programs(tournament)}
    played = _versions_played(tournament) | frozen
    found = []
    for entrant in entrants.select_related("player", "partner"):
        row = rows.get(entrant.name, {})
        for player in entrant.members:
            version = played.get(player.pk, player.version)
            placing = Placing(player.name, version, row.get("rank"), row.get("points"), entrant.status)
            order = player.kind != Player.Kind.BOT, placing.rank or 0, entrant.has_left
            found.append((order, player.owner_id, placing))
    best: dict[int, Placing] = {}
    for _, owner, placing in sorted(found, key=lambda each: each[0]):
        if owner:
            best.setdefault(owner, placing)
    return best


def _versions_played(tournament: Tournament) -> dict[int, str]:
    seats = Seat.objects.filter(game__organiser=tournament.organiser).values_list("player", "version")
    return {player: version for player, version, _ in seats.annotate(last=Max("game")).order_by("last")}
