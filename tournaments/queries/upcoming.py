"""What lies ahead of a player: the events in its inbox, and what follows one of its games."""

from collections import defaultdict
from collections.abc import Collection
from datetime import UTC
from typing import Any, NamedTuple

from django.db.models import Q

from accounts.models import Player
from dominoes_base import sql
from games.models import Game
from games.organisers import Organiser
from tournaments.models import Entrant, MatchGame, Tournament
from tournaments.queries.seeded_entrants import contending_seeds

_EVENTS = """
    SELECT e.player_id, e.partner_id, t.slug, t.status, t.starts_at
    FROM tournaments_tournament t JOIN tournaments_entrant e ON e.tournament_id = t.id
    WHERE t.status IN ('open', 'running', 'paused') AND e.status = 'active'
        AND (e.player_id {in_list} OR e.partner_id {in_list})
    ORDER BY t.id
"""


class NextUp(NamedTuple):
    """`game` is the id of the player's game in progress. With none, `is_coming` says if one may follow."""

    tournament: Tournament
    sentence: str
    game: str | None = None
    is_coming: bool = False


def entered_events(player_ids: Collection[int]) -> dict[int, list[dict[str, Any]]]:
    """By player, the tournaments that it is in and that have not ended. One statement serves them all."""
    events, ids = defaultdict(list), list(set(player_ids))
    for player_id, partner_id, slug, status, starts_at in sql.read(_EVENTS, ids, ids) if ids else ():
        # SQLite gives the time with no zone.
        moment = starts_at and starts_at.replace(tzinfo=starts_at.tzinfo or UTC)
        for member in {player_id, partner_id} - {None}:
            events[member].append({"slug": slug, "status": status, "starts_at": moment})
    return events


def next_up(game: Game, player: Player) -> NextUp | None:
    """What follows a game that is over. None unless it is a tournament's, and the player an entrant."""
    entrant = (
        Entrant.objects.select_related("tournament")
        .filter(
            Q(player=player) | Q(partner=player), tournament__slug=Organiser.of(game.organiser).tournament
        )
        .exclude(status=Entrant.Status.PROPOSED)
        .first()
    )
    if entrant is None:
        return None
    tournament = entrant.tournament
    if tournament.finished_at:
        ending = "is over" if tournament.status == Tournament.Status.FINISHED else "was cancelled"
        return NextUp(tournament, f"{tournament.name} {ending}.")
    if entrant.status != Entrant.Status.ACTIVE:
        return NextUp(tournament, f"You are {entrant.status}, and play no more in {tournament.name}.")
    place = entrant.places.filter(rank=None, forfeit="")
    live = MatchGame.objects.filter(match__in=place.values("match"), settled_at=None, game__finished_at=None)
    if link := live.select_related("game", "match").first():
        sentence = f"Game {link.number} of your match in round {link.match.round} has started."
        return NextUp(tournament, sentence, link.game.public_id)
    if (contending := contending_seeds(tournament)) is not None and entrant.seed not in contending:
        return NextUp(tournament, f"You are knocked out of {tournament.name}.")
    if tournament.status == Tournament.Status.PAUSED:
        return NextUp(
            tournament, f"{tournament.name} is paused. Play goes on when it resumes.", is_coming=True
        )
    sentence = "If you have another game to play, it starts as soon as your opponent is free."
    return NextUp(tournament, sentence, is_coming=True)
