"""A director's changes to a match, and what they mean for the rounds after it."""

from collections.abc import Sequence

from accounts.models import Player
from dominoes_base.refusals import Refusal
from tournaments import matches
from tournaments.actions.audit_log import log, require_reason
from tournaments.actions.locking import locked_by_director
from tournaments.actions.rounds import update_reserved_seats
from tournaments.actions.settling import abort_games, decide
from tournaments.models import UNDER_WAY, Entrant, LogEntry, Match, Tournament
from tournaments.queries import find_entrant, get_match, load_seeded

_CORRECTABLE = (*UNDER_WAY, Tournament.Status.FINISHED)


def correct_match(
    by: Player,
    slug: str,
    match_id: str,
    reason: str,
    ranks: Sequence[int] = (),
    winner: str = "",
    discard_later_rounds: bool = False,
) -> None:
    """Set the result, as `ranks` or, between two entrants, as a `winner`. A game in progress is aborted."""
    with locked_by_director(slug, by, *_CORRECTABLE) as tournament:
        match = _match_to_change(tournament, match_id, reason)
        ranks = _checked_ranks(tournament, match, ranks, winner)
        before = [place.rank for place in match.lineup]
        was = f"from {_in_words(match, before)} " if match.decided_by else ""
        detail = f"The result of {match} was set {was}to {_in_words(match, ranks)}."
        log(tournament, LogEntry.Action.CORRECTED, detail, by, reason)
        if before != ranks:
            _handle_later_rounds(tournament, match, by, discard_later_rounds)
        for place in match.lineup:
            place.forfeit = ""
        decide(match, ranks, Match.Decision.DIRECTOR)
        _reopen_if_needed(tournament)


def replay_match(
    by: Player, slug: str, match_id: str, reason: str, discard_later_rounds: bool = False
) -> None:
    """Void the match's games and play it again."""
    with locked_by_director(slug, by, *_CORRECTABLE) as tournament:
        match = _match_to_change(tournament, match_id, reason)
        for place in match.lineup:
            if place.entrant.status != Entrant.Status.ACTIVE:
                raise Refusal(
                    "wrong_state", f"{place} is {place.entrant.status} and cannot play. Correct the result."
                )
        log(tournament, LogEntry.Action.REPLAYED, f"{match} is to be played again.", by, reason)
        _handle_later_rounds(tournament, match, by, discard_later_rounds)
        abort_games([match])
        match.games.update(void=True)
        match.places.update(rank=None, wins=0, score=0, forfeit="", waited=0)
        match.decided_by, match.wait_counted_at = "", None
        match.save(update_fields=["decided_by", "wait_counted_at"])
        _reopen_if_needed(tournament)


def _match_to_change(tournament: Tournament, match_id: str, reason: str) -> Match:
    match = get_match(tournament, match_id)
    require_reason(reason)
    if match.decided_by == Match.Decision.BYE:
        raise Refusal("wrong_state", "This is a bye, which has no result to change.")
    return match


def _checked_ranks(tournament: Tournament, match: Match, ranks: Sequence[int], winner: str) -> list[int]:
    sides = len(match.lineup)
    if bool(ranks) == bool(winner):
        raise Refusal.invalid({"ranks": ["Give either the ranks or the winner."]})
    if winner:
        entrant = find_entrant(tournament, winner)
        ranks = [1 if place.entrant == entrant else 2 for place in match.lineup]
        if sides > 2 or 1 not in ranks:
            raise Refusal.invalid({"winner": ["Name one entrant of a match between two, or give ranks."]})
    if len(ranks) != sides or not matches.is_ranking(ranks):
        advice = f"Give {sides} ranks, each 1 plus the number placed higher, or {sides} for a forfeit."
        raise Refusal.invalid({"ranks": [advice]})
    if tournament.system.eliminates and ranks.count(1) > 1:
        raise Refusal.invalid({"ranks": ["A match in an elimination cannot be tied."]})
    return list(ranks)


def _in_words(match: Match, ranks: Sequence[int | None]) -> str:
    return f"ranks {', '.join(f'{place} {rank}' for place, rank in zip(match.lineup, ranks, strict=True))}"


def _handle_later_rounds(tournament: Tournament, match: Match, by: Player, discard: bool) -> None:
    """A bracket cannot keep rounds that a changed result fed. A Swiss can: its pairings stand as played."""
    later = tournament.matches.filter(round__gt=match.round)
    if not tournament.system.pairs_by_results or not later.exists():
        return
    if discard:
        abort_games([match, *later])  # In one call, which locks the games in order.
        later.delete()
        tournament.current_round = match.round
        tournament.save(update_fields=["current_round"])
        detail = f"The rounds after round {match.round} were discarded, to be paired again."
        log(tournament, LogEntry.Action.ROUNDS_DISCARDED, detail, by)
    elif tournament.system.eliminates:
        raise Refusal(
            "wrong_state",
            f"Round {match.round + 1} was paired from this result. To change it, also choose "
            "discard_later_rounds, which sets aside all that was played since.",
        )


def _reopen_if_needed(tournament: Tournament) -> None:
    """A finished tournament runs again if it now has something to play."""
    seeded = load_seeded(tournament)
    if tournament.system.is_over(seeded.history) and not tournament.matches.filter(decided_by="").exists():
        tournament.round_count = seeded.history.rounds_played
    elif tournament.status == Tournament.Status.FINISHED:
        tournament.status, tournament.finished_at = Tournament.Status.RUNNING, None
    tournament.save(update_fields=["status", "finished_at", "round_count"])
    if tournament.is_under_way:
        update_reserved_seats(tournament, seeded)
