"""Programs and logs. Whoever calls these has checked that the reader owns the bot."""

from django.db.models import Max, QuerySet

from accounts.models import Player
from dominoes_base.refusals import Refusal
from games.models import Game, Seat
from hosting.models import LogEntry, Program, ProgramFile


def latest_upload(bot: Player) -> Program | None:
    """Whatever came of its check. None if the bot has gone back to HTTP since."""
    return bot.programs.filter(withdrawn_at=None).order_by("pk").last()


def versions_of(bot: Player) -> QuerySet[Program]:
    """The last upload that passed its check under each version, newest first."""
    last = bot.programs.filter(status=Program.Status.READY).values("version").annotate(last=Max("pk"))
    return Program.objects.filter(pk__in=last.values("last")).order_by("-pk")


def content_of(program: Program) -> bytes:
    return bytes(ProgramFile.objects.values_list("content", flat=True).get(pk=program.file_id))


def has_played(bot: Player, version: str) -> bool:
    return Seat.objects.filter(player=bot, version=version, game__started_at__isnull=False).exists()


def logs_of(game: Game, bot: Player) -> QuerySet[LogEntry]:
    """In order. A log may tell of the bot's hand, so there is none until the game is over."""
    seat = game.seat_of(bot.pk)
    if seat is None:
        raise Refusal("not_found", f"{bot.name} has no seat in that game.")
    if not game.is_over:
        raise Refusal("wrong_state", "A game's log can be read once the game is over.")
    return seat.hosted_log.order_by("turn")


def waiting_checks() -> QuerySet[Program]:
    return Program.objects.filter(status=Program.Status.CHECKING).order_by("pk")
