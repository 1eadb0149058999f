"""Pairing the next round, or finishing when there is none."""

from collections.abc import Sequence

from django.utils import timezone

from games.actions import release_seats, reserve_seats
from tournaments.actions.audit_log import log
from tournaments.actions.locking import locked
from tournaments.history import Pairing
from tournaments.models import LogEntry, Match, Place, Tournament
from tournaments.queries import SeededEntrants, get_tournament, load_seeded, overdue_withdrawals


def open_next_round(slug: str) -> bool:
    """Says whether it did. Pairing is slow, so it holds no lock, and is dropped if anything changed."""
    tournament = get_tournament(slug)
    if not _round_is_due(tournament):
        return False
    seeded = load_seeded(tournament)
    system = tournament.system
    pairings = [] if system.is_over(seeded.history) else system.pair(seeded.history)
    with locked(slug) as tournament:
        if not _round_is_due(tournament) or load_seeded(tournament).history != seeded.history:
            return False
        if not pairings:
            _finish(tournament, seeded)
            return False
        tournament.current_round = seeded.history.rounds_played + 1
        tournament.round_count = system.round_count(seeded.history)
        tournament.save(update_fields=["current_round", "round_count"])
        _add_matches(tournament, seeded, pairings)
        update_reserved_seats(tournament, seeded)
        return True


def update_reserved_seats(tournament: Tournament, seeded: SeededEntrants) -> None:
    """Reserve a seat of the capacity of each bot that may still play, and of no other."""
    contenders = [seeded.entrants[seed] for seed in tournament.system.contenders(seeded.history)]
    bots = {player.pk for entrant in contenders for player in entrant.members if player.capacity}
    release_seats(tournament.organiser)
    reserve_seats(tournament.organiser, bots)


def close(tournament: Tournament, status: str) -> None:
    tournament.status, tournament.finished_at = status, timezone.now()
    tournament.save(update_fields=["status", "finished_at", "round_count"])
    release_seats(tournament.organiser)


def _round_is_due(tournament: Tournament) -> bool:
    return (
        tournament.status == Tournament.Status.RUNNING
        and not tournament.matches.filter(decided_by="").exists()
        and not overdue_withdrawals(tournament)
    )


def _add_matches(tournament: Tournament, seeded: SeededEntrants, pairings: Sequence[Pairing]) -> None:
    added = Match.objects.bulk_create(
        Match(
            tournament=tournament,
            round=tournament.current_round,
            bracket=pairing.bracket,
            position=pairing.position,
            decided_by=Match.Decision.BYE if pairing.is_bye else "",
        )
        for pairing in pairings
    )
    Place.objects.bulk_create(
        Place(match=match, entrant=seeded.entrants[seed], number=number, rank=1 if pairing.is_bye else None)
        for match, pairing in zip(added, pairings, strict=True)
        for number, seed in enumerate(pairing.entrants)
    )


def _finish(tournament: Tournament, seeded: SeededEntrants) -> None:
    played = seeded.history.rounds_played
    cut_short = played < tournament.system.round_count(seeded.history)
    tournament.round_count = played
    close(tournament, Tournament.Status.FINISHED)
    reason = "Too few entrants are left for another round." if cut_short else ""
    log(tournament, LogEntry.Action.FINISHED, f"The tournament finished after round {played}.", reason=reason)
