"""Pausing the entries of players who keep forfeiting or have stopped answering."""

from collections.abc import Sequence

from games.models import Game, Move, Seat
from ladders.models import Entry, Ladder

MOST_FORFEITS_IN_A_ROW = 3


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
