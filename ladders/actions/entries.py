"""Entering, leaving, being there, and being paused."""

from collections.abc import Collection, Sequence

from django.db import transaction
from django.utils import timezone

from accounts.actions import refuse_banned
from accounts.models import Player
from dominoes_base import sql
from dominoes_base.refusals import Refusal
from games.models import Game, Move, Seat
from ladders.actions.ladders import lock_ladders
from ladders.models import Entry, Ladder, Presence

MOST_FORFEITS_IN_A_ROW = 3


@transaction.atomic
def enter(ladder: Ladder, player: Player) -> bool:
    """Enter, or come back from a pause. Says whether the entry is new."""
    refuse_banned(player)
    (ladder,) = lock_ladders([ladder.pk])
    if ladder.status != Ladder.Status.OPEN:
        advice = "Try again later" if ladder.status == Ladder.Status.PAUSED else "Choose another"
        raise Refusal("wrong_state", f"The ladder {ladder.slug} is {ladder.status}. {advice}.")
    Presence.objects.get_or_create(player=player)
    entry, created = Entry.objects.get_or_create(ladder=ladder, player=player)
    if entry.paused_reason:
        entry.paused_reason, entry.forfeits_in_a_row, entry.entered_at = "", 0, timezone.now()
        entry.save()
    return created


@transaction.atomic
def leave(ladder: Ladder, player: Player) -> None:
    """No game is made for the player after this. Its games in progress and its ratings stay."""
    lock_ladders([ladder.pk])
    ladder.entries.filter(player=player).delete()


# The ORM would hold the GIL for tens of milliseconds over thousands of ids, every second.
# A locked row is being marked by another process at this moment.
_MARK_SEEKING = """
    UPDATE ladders_presence SET seeking_at = %s WHERE player_id IN (
        SELECT player_id FROM ladders_presence WHERE player_id {in_list} {skip_locked}
    ) RETURNING 1
"""


def mark_seeking(player_ids: Collection[int]) -> None:
    """These players are asking for games now. Those who never entered a ladder cost no write."""
    if player_ids:
        with transaction.atomic():
            sql.read(_MARK_SEEKING, sql.timestamp(timezone.now()), list(player_ids))


def pause_absentees(ladder: Ladder, games: Sequence[Game]) -> None:
    """Judge entrants by games that have just finished, in order. The ladder must be locked.

    Only forfeits count, and the clocks give none for an outage, so neither can this.
    """
    players = {seat.player_id for game in games for seat in game.seating}
    entries = {
        entry.player_id: entry for entry in ladder.entries.filter(player__in=players, paused_reason="")
    }
    changed = set()
    for game in games:
        for seat in game.seating:
            entry = entries.get(seat.player_id or 0)
            # Games from before it came back belong to the trouble that it came back from.
            if entry is None or entry.paused_reason or game.created_at < entry.entered_at:
                continue
            if seat.caused_forfeit:
                entry.forfeits_in_a_row += 1
                entry.paused_reason = _reason_to_pause(entry, game, seat)
                changed.add(entry)
            elif entry.forfeits_in_a_row and not seat.forfeited:  # A partner's forfeit shows nothing.
                entry.forfeits_in_a_row = 0
                changed.add(entry)
    Entry.objects.bulk_update(changed, ["forfeits_in_a_row", "paused_reason"])


def _reason_to_pause(entry: Entry, game: Game, seat: Seat) -> str:
    if seat.forfeit_cause == Seat.Cause.STRIKES and _had_gone_silent(game, seat):
        return f"It stopped answering in game {game.public_id}. Enter the ladder again to come back."
    if entry.forfeits_in_a_row >= MOST_FORFEITS_IN_A_ROW:
        return f"It forfeited {entry.forfeits_in_a_row} games in a row. Enter the ladder again to come back."
    return ""


def _had_gone_silent(game: Game, seat: Seat) -> bool:
    """Whether it also missed its turn before the last, or never moved at all."""
    asked = game.moves.filter(seat=seat.number).exclude(by=Move.By.AUTO).order_by("turn")
    return asked.values_list("by", flat=True).last() != Move.By.PLAYER
