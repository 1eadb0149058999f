"""A tournament as JSON-ready values. The API, the pages, the admin and the exports all show these."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import groupby
from typing import Any

from dominoes_base.refusals import Refusal
from games.queries import room_of
from tournaments import matches
from tournaments.history import Pairing, Result
from tournaments.models import Entrant, LogEntry, Match, Place, Tournament
from tournaments.queries.lookups import entrants_of, matches_of, undecided_matches
from tournaments.queries.seeded_entrants import blank_history, load_seeded, obstacle_to_start, seed_for_start
from tournaments.standings import TIE_BREAKS

Json = dict[str, Any]

_PLAIN_FIELDS = (
    *("slug", "name", "format", "status", "variant", "options", "table_size", "games_per_match"),
    *("registration", "max_entrants", "max_per_owner", "seeding", "room_wait", "no_show_limit"),
    *("current_round", "starts_at", "created_at", "started_at", "finished_at"),
)


def summary_report(tournament: Tournament, entrant_count: int) -> Json:
    planned = tournament.system.round_count(blank_history(tournament, entrant_count))
    return {field: getattr(tournament, field) for field in _PLAIN_FIELDS} | {
        "clock": tournament.bot_clock,
        "ladder": tournament.ladder or None,
        "pairs": tournament.for_pairs,
        "entrant_count": entrant_count,
        "round_count": tournament.round_count if tournament.started_at else planned,
        "tie_breaks": list(tournament.system.tie_breaks),
    }


def tournament_report(tournament: Tournament, brief: bool = False) -> Json:
    """A brief one leaves out the rounds, which are most of the work."""
    seeded = load_seeded(tournament)
    champion = None
    if tournament.status == Tournament.Status.FINISHED:
        table = tournament.system.standings(seeded.history)
        alone = matches.winner([row.rank for row in table]) is not None
        if alone and table[0].entrant not in seeded.history.disqualified:
            champion = seeded.entrants[table[0].entrant].name
    contenders = {seeded.entrants[seed] for seed in tournament.system.contenders(seeded.history)}
    entrants = seeded.entrants.values() if tournament.started_at else entrants_of(tournament)
    report = summary_report(tournament, len(seeded.entrants)) | {
        "winner": champion,
        "entrants": [
            entrant_report(entrant) | {"contending": entrant in contenders and not tournament.finished_at}
            for entrant in entrants
        ],
    }
    if not brief:
        by_round = groupby(match_reports(tournament), key=lambda match: match["round"])
        report["rounds"] = [{"number": number, "matches": list(of_round)} for number, of_round in by_round]
    return report


def entrant_report(entrant: Entrant) -> Json:
    return {
        "name": entrant.name,
        "players": [player.name for player in entrant.members],
        "seed": entrant.seed,
        "status": entrant.status,
        "awaiting": entrant.awaiting.name if entrant.awaiting else None,
    }


def match_reports(tournament: Tournament) -> list[Json]:
    return [match_report(tournament, match) for match in matches_of(tournament)]


def match_report(tournament: Tournament, match: Match) -> Json:
    places = match.lineup
    ranks = [place.rank or 0 for place in places]
    points: Sequence[Fraction] | None = None
    if match.decided_by == Match.Decision.BYE:
        points = [Fraction(tournament.system.bye_points)]
    elif match.decided_by:
        points = [matches.points(ranks, index) for index in range(len(ranks))]
    winner = matches.winner(ranks) if points and any(points) else None
    return {
        "id": str(match.pk),
        "round": match.round,
        "bracket": match.bracket or None,
        "position": match.position,
        "players": [place.entrant.name for place in places],
        "games": [link.game.public_id for link in match.games.all() if not link.void],
        "void_games": [link.game.public_id for link in match.games.all() if link.void],
        "wins": [place.wins for place in places],
        "scores": [place.score for place in places],
        "forfeits": [place.forfeit or None for place in places],
        "decided_by": match.decided_by or None,
        "ranks": ranks if match.decided_by else None,
        "points": points and [_number(value) for value in points],
        "winner": None if winner is None else places[winner].entrant.name,
    }


def standings_report(tournament: Tournament) -> list[Json]:
    seeded = load_seeded(tournament)
    return [
        {"rank": row.rank, "player": seeded.entrants[row.entrant].name}
        | {name: _number(getattr(row, name)) for name in ("points", *TIE_BREAKS)}
        | {"wins": row.wins, "ties": row.ties, "losses": row.losses, "byes": row.byes}
        | {key: entrant_report(seeded.entrants[row.entrant])[key] for key in ("seed", "status", "players")}
        for row in tournament.system.standings(seeded.history)
    ]


def log_report(entry: LogEntry) -> Json:
    return {
        "at": entry.at,
        "by": entry.by.name if entry.by else None,
        "action": entry.action,
        "detail": entry.detail,
        "reason": entry.reason or None,
    }


def waiting_report(tournament: Tournament) -> list[Json]:
    """What each undecided match is waiting for."""
    undecided = list(undecided_matches(tournament)) if tournament.is_under_way else []
    without_room = places_without_room(tournament, undecided)
    return [
        {
            "match": str(match.pk),
            "round": match.round,
            "players": [place.entrant.name for place in match.lineup],
            "game": match.live_game.game.public_id if match.live_game else None,
            **_wait_of(tournament, match, [place for place in match.lineup if place in without_room]),
        }
        for match in undecided
    ]


def places_without_room(tournament: Tournament, of_matches: Sequence[Match]) -> set[Place]:
    places = [place for match in of_matches for place in match.lineup if not place.forfeit]
    room = room_of([player for place in places for player in place.entrant.members], tournament.organiser)
    return {place for place in places if not all(room[player.pk] for player in place.entrant.members)}


def preview_report(tournament: Tournament) -> Json:
    """The next round, supposing that the higher seed takes each match that is still undecided."""
    if tournament.finished_at:
        raise Refusal("wrong_state", f"This tournament is {tournament.status}, so it has no next round.")
    seeded = load_seeded(tournament) if tournament.started_at else seed_for_start(tournament)
    if not tournament.started_at and (obstacle := obstacle_to_start(tournament, len(seeded.entrants))):
        raise Refusal("wrong_state", obstacle)
    supposed = []
    for match in undecided_matches(tournament):
        seeds = tuple(place.entrant.seed or 0 for place in match.lineup)
        ranks = matches.ranks_by([-seed for seed in seeds], ())
        supposed.append(Result(match.round, Pairing(seeds, match.bracket, match.position), ranks))
    history = replace(seeded.history, results=(*seeded.history.results, *supposed))
    pairings = [] if tournament.system.is_over(history) else tournament.system.pair(history)
    return {
        "round": history.rounds_played + 1 if pairings else None,
        "provisional": bool(supposed) and tournament.system.pairs_by_results,
        "matches": [
            {
                "bracket": pairing.bracket or None,
                "position": pairing.position,
                "players": [seeded.entrants[seed].name for seed in pairing.entrants],
                "seeds": list(pairing.entrants),
            }
            for pairing in pairings
        ],
    }


def _wait_of(tournament: Tournament, match: Match, without_room: Sequence[Place]) -> Json:
    if match.live_game:
        return {"waiting_for": "game", "detail": f"Game {match.live_game.number} is being played."}
    if tournament.status == Tournament.Status.PAUSED:
        return {"waiting_for": "resume", "detail": "The tournament is paused."}
    if without_room:
        waits = (
            f"{place.entrant.name} has no room, and forfeits in {tournament.room_wait - place.waited:.0f} s."
            for place in without_room
        )
        return {"waiting_for": "room", "detail": " ".join(waits)}
    return {"waiting_for": "start", "detail": "Its next game starts as soon as its entrants are free."}


def _number(value: Fraction) -> int | float:
    return int(value) if value.denominator == 1 else round(float(value), 4)
