"""Asking for an analysis, and making the next one in the queue."""

import logging
from datetime import datetime, timedelta
from functools import partial

import orjson
from django.conf import settings
from django.db import transaction
from django.db.models import Max, Min, Q, QuerySet

from accounts import limits
from accounts.models import Player
from analyses import computing
from analyses.models import Analysis
from analyses.queries import awaiting_a_worker, find_analysis, queued
from dominoes_base.refusals import Refusal
from games import notify, service_clock
from games.documents import whole_record
from games.models import Game
from games.queries import games_by_id

logger = logging.getLogger(__name__)

# An account's analyses stand this far apart in the queue, so that others' get in between them.
SPACING = timedelta(seconds=30)
LEASE = timedelta(seconds=4 * computing.REPORT_SECONDS)
# Of being interrupted. It may be the analysis itself that kills its worker, by using up the memory.
MOST_ATTEMPTS = 5


def ask(game: Game, player: Player) -> Analysis:
    """Queue the game's analysis, unless it is queued or ready. Only queueing spends the account's quota."""
    refuse_live(game)
    if (found := find_analysis(game)) and found.status != Analysis.Status.FAILED:
        return found
    fresh = {
        "status": Analysis.Status.QUEUED,
        "asked_by_id": player.owner_id,
        "place": _next_place(player),
        "leased_until": None,
        "attempts": 0,
    }
    with transaction.atomic():
        _, is_new = Analysis.objects.get_or_create(game=game, defaults=fresh)
        if is_new or Analysis.objects.filter(game=game, status=Analysis.Status.FAILED).update(**fresh):
            limits.ANALYSES.spend(player.owner_id)
            transaction.on_commit(prompt_a_worker)
    return Analysis.objects.get(game=game)


def _next_place(player: Player) -> datetime:
    """From the queue's head, and not from the time, which a slow queue falls behind."""
    ahead = queued().aggregate(own=Max("place", filter=Q(asked_by=player.owner_id)), head=Min("place"))
    last: datetime | None = ahead["own"]
    if last:
        return last + SPACING
    head: datetime = ahead["head"] or service_clock.now()
    return head + SPACING / 2


def refuse_live(game: Game) -> None:
    if not game.is_over:
        raise Refusal("wrong_state", "A game can be analysed only once it is over.")


def prompt_a_worker() -> None:
    notify.prompt("analyses.analyse")


def analyse_next() -> bool:
    """Says whether there was one. No lock or transaction is held while it is worked out."""
    if (analysis := _take_next()) is None:
        return False
    # Empty once another worker has taken over.
    attempt = queued().filter(pk=analysis.pk, place=analysis.place, attempts=analysis.attempts)
    (game,) = games_by_id([analysis.pk])
    try:
        if analysis.attempts > MOST_ATTEMPTS:
            raise computing.Failed(f"It was interrupted {MOST_ATTEMPTS} times.")
        text = computing.analyse_in_child(
            whole_record(game), settings.ANALYSIS_EFFORT, partial(_renew_lease, attempt)
        )
    except computing.Interrupted as error:
        logger.warning("The analysis of game %s was interrupted, and stays queued. %s", game, error)
    except computing.Failed as error:
        logger.error("The analysis of game %s failed. %s", game, error)
        attempt.update(status=Analysis.Status.FAILED, leased_until=None)
    else:
        stored = {"format": orjson.loads(text)["format"], "document": text}
        queued().filter(pk=analysis.pk).update(status=Analysis.Status.READY, leased_until=None, **stored)
    return True


@transaction.atomic
def _take_next() -> Analysis | None:
    analysis = awaiting_a_worker().select_for_update(skip_locked=True).first()
    if analysis:
        analysis.attempts += 1
        analysis.leased_until = service_clock.now() + LEASE
        analysis.save(update_fields=["attempts", "leased_until"])
    return analysis


def _renew_lease(attempt: QuerySet[Analysis]) -> None:
    if not attempt.update(leased_until=service_clock.now() + LEASE):
        raise computing.Interrupted("Another worker has taken it over.")
