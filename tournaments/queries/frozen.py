"""The programs that hosted entrants had at `entries_close_at`.

Nothing is done at that moment. They are read from the recorded times of uploads and deletions.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from accounts.models import Player, User
from hosting.consent import FrozenProgram
from hosting.models import Program
from hosting.queries import programs_at
from tournaments.models import Entrant, Tournament


class OwnProgram(NamedTuple):
    """What an owner is told of one of their bots."""

    entrant: Entrant
    bot: Player
    is_frozen: bool
    program: Program | None
    awaits_agreement: bool


def programs_at_close(tournament: Tournament, player_ids: Collection[int]) -> dict[int, Program] | None:
    """By player, leaving out those who were not hosted. None until entries close."""
    if not (tournament.entries_close_at and tournament.entries_are_closed):
        return None
    return programs_at(player_ids, tournament.entries_close_at)


def frozen_programs(tournament: Tournament) -> list[FrozenProgram]:
    """Without any whose check is not over."""
    entrants = tournament.entrants.exclude(status=Entrant.Status.PROPOSED)
    members = {pk for pair in entrants.values_list("player", "partner") for pk in pair if pk}
    programs = programs_at_close(tournament, members) or {}
    agreed = set(entrants.values_list("agreed", flat=True)) if programs else set()
    return [
        FrozenProgram(program, is_agreed=bot in agreed)
        for bot, program in programs.items()
        if program.status == Program.Status.READY
    ]


def own_programs(tournament: Tournament, entrants: Sequence[Entrant], owner: User) -> list[OwnProgram]:
    """For the owner's bots among these entrants, where there is a deadline or a group to tell of."""
    bots = [
        (entrant, player)
        for entrant in entrants
        for player in entrant.members
        if player.kind == Player.Kind.BOT and player.owner_id == owner.pk and not entrant.awaiting
    ]
    if not (bots and (tournament.entries_close_at or tournament.group_id)):
        return []
    programs = programs_at_close(tournament, [bot.pk for _, bot in bots])
    agreed = set(tournament.entrants.filter(agreed__owner=owner).values_list("agreed", flat=True))
    return [
        OwnProgram(
            entrant,
            bot,
            is_frozen=programs is not None,
            program=(programs or {}).get(bot.pk),
            awaits_agreement=bool(tournament.group_id) and bot.pk not in agreed,
        )
        for entrant, bot in bots
    ]
