"""The programs that hosted entrants had at `entries_close_at`.

Nothing is done at that moment. They are read from the recorded times of uploads and deletions.
"""

from collections.abc import Collection

from hosting.consent import FrozenProgram
from hosting.models import Program
from hosting.queries import programs_at
from tournaments.models import Entrant, Tournament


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
