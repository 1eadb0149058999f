"""The programs behind a closed ladder's stored standings."""

from django.db.models import Exists, Max, OuterRef

from hosting.consent import FrozenProgram
from hosting.models import Program
from ladders.models import Ladder


def frozen_programs(ladder: Ladder) -> list[FrozenProgram]:
    """Those that were playing at `closes_at`. Only an owner or its bot can make a ladder entry."""
    if not (ladder.final_at and ladder.closes_at):
        return []
    closing_version = ladder.closing_versions.filter(player=OuterRef("bot"), version=OuterRef("version"))
    playing = Program.objects.filter(
        Exists(closing_version),
        bot__in=ladder.entries.values("player"),
        status=Program.Status.READY,
        checked_at__lte=ladder.closes_at,
    ).exclude(withdrawn_at__lte=ladder.closes_at)
    latest = playing.values("bot").annotate(last=Max("pk")).values("last")
    programs = Program.objects.filter(pk__in=latest).select_related("bot")
    return [FrozenProgram(program, is_agreed=True) for program in programs]
