"""Counting games and deciding matches. The caller holds the tournament's lock."""

from collections.abc import Sequence

from django.utils import timezone

from accounts.models import Player
from games.actions import abort
from games.models import Game, Move, Seat
from tournaments import matches
from tournaments.actions.audit_log import log
from tournaments.models import LogEntry, Match, MatchGame, Place, Tournament
from tournaments.queries import undecided_matches


def settle(tournament: Tournament, match_id: int) -> Match | None:
    """Count the match's game if it has ended, and decide the match if that is due. Gives it if not.

    It works everything out afresh from the games, so calling it again changes nothing.
    """
    match = undecided_matches(tournament).filter(pk=match_id).first()
    if match is None:
        return None
    if (link := match.live_game) and link.game.is_over:
        link.settled_at, link.void = timezone.now(), link.game.status == Game.Status.ABORTED
        link.save(update_fields=["settled_at", "void"])
    places = match.lineup
    games = _game_results(match)
    for index, place in enumerate(places):
        place.score = sum(game[index].score for game in games)
        place.wins = sum(matches.winner([result.rank for result in game]) == index for game in games)
    Place.objects.bulk_update(places, ["score", "wins"])
    outcome = matches.judge(
        games,
        [place.entrant.seed or 0 for place in places],
        games_per_match=tournament.games_per_match,
        needs_winner=tournament.system.eliminates,
        forfeited=[index for index, place in enumerate(places) if place.forfeit],
    )
    if outcome is None:
        return match
    for index in sorted(outcome.no_shows):
        forfeit(tournament, places[index], Place.Forfeit.NO_SHOW, "It made no move.")
    decision = Match.Decision.SEED if outcome.by_seed else Match.Decision.GAMES
    if sum(not place.forfeit for place in places) < 2:
        decision = Match.Decision.FORFEIT
    decide(match, outcome.ranks, decision)
    return None


def forfeit(tournament: Tournament, place: Place, cause: str, reason: str) -> None:
    place.forfeit = cause
    place.save(update_fields=["forfeit"])
    detail = f"{place} forfeited its match in round {place.match.round}."
    log(tournament, LogEntry.Action.FORFEITED, detail, reason=reason)


def decide(match: Match, ranks: Sequence[int], decision: str) -> None:
    for place, rank in zip(match.lineup, ranks, strict=True):
        place.rank = rank
    Place.objects.bulk_update(match.lineup, ["rank", "forfeit"])
    match.decided_by = decision
    match.save(update_fields=["decided_by"])
    if match.live_game:
        abort_games([match])


def abort_games(of_matches: Sequence[Match]) -> None:
    """Abort and void the games that these matches have in progress."""
    live = MatchGame.objects.filter(match__in=of_matches, settled_at=None)
    if public_ids := list(live.values_list("game__public_id", flat=True)):
        abort(*public_ids)
        live.update(settled_at=timezone.now(), void=True)


def _game_results(match: Match) -> list[list[matches.GameResult]]:
    links = match.counted_games
    game_ids = [link.game_id for link in links]
    sides: dict[tuple[int, int], list[Seat]] = {}
    for seat in Seat.objects.filter(game__in=game_ids):
        sides.setdefault((seat.game_id, seat.side), []).append(seat)
    chosen = Move.objects.filter(game__in=game_ids, by=Move.By.PLAYER)
    movers = set(chosen.values_list("game", "seat").distinct())

    def result(link: MatchGame, place: Place) -> matches.GameResult:
        seats = sides[link.game_id, matches.side_of(place.number, len(match.lineup), link.number)]
        stood_in = seats[0].player_id not in [player.pk for player in place.entrant.members]
        # A house bot is always there, and its moves say nothing of its partner.
        asked = [seat for seat in seats if seat.kind != Player.Kind.HOUSE]
        return matches.GameResult(
            rank=len(match.lineup) if stood_in else seats[0].rank or 0,
            score=0 if stood_in else seats[0].score or 0,
            moved=not asked or any((seat.game_id, seat.number) in movers for seat in asked),
            missed=any(seat.strikes for seat in seats),
        )

    return [[result(link, place) for place in match.lineup] for link in links]
