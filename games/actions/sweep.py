"""What the sweep finds and does: timeouts, lapsed invitations and long automatic runs."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet

from games import service_clock
from games.actions.transaction import TASK_BY_DUTY, locked_games
from games.models import Game
from games.queries.clocks import Clocks, watermark

LEASE = timedelta(seconds=5)
MOST_IN_A_SWEEP = 500
AUTOMATIC_RUN_IN_WORKER = 300


def unleased(now: datetime) -> QuerySet[Game]:
    return Game.objects.filter(Q(leased_until=None) | Q(leased_until__lte=now))


def claim_due() -> list[tuple[str, str, int]]:
    """Lease the games that need a worker, and give the task, the game and the turn for each."""
    now = service_clock.now()
    due = Q(duty__in=TASK_BY_DUTY)
    if settled := watermark():
        due |= Q(duty="", deadline__lte=settled)
    waiting = unleased(now).filter(due)
    if not waiting.exists():
        return []
    with transaction.atomic():
        locked = waiting.select_for_update(skip_locked=True, no_key=True).order_by("deadline")
        claimed = list(locked.values_list("pk", "duty", "public_id", "turn")[:MOST_IN_A_SWEEP])
        Game.objects.filter(pk__in=[pk for pk, *_ in claimed]).update(leased_until=now + LEASE)
    return [(TASK_BY_DUTY.get(duty, "games.time_out"), game, turn) for _, duty, game, turn in claimed]


def time_out(public_id: str, turn: int) -> None:
    """Does nothing if the turn has moved on. One that lost time has put off is leased until it is due."""
    with locked_games(public_id) as txn:
        game = txn.game(public_id)
        if game.turn != turn or game.duty or game.is_over:
            return
        settled, deadline = watermark(game.mover_id), Clocks([game]).deadline(game)
        if settled is None or deadline > settled:
            Game.objects.filter(pk=game.pk).update(leased_until=deadline)
        elif game.to_move is None:
            txn.finish(game, None)
        else:
            txn.time_out(game, game.seating[game.to_move])


def run_automatic(public_id: str, turn: int) -> None:
    with locked_games(public_id) as txn:
        game = txn.game(public_id)
        if game.turn == turn and game.duty == Game.Duty.AUTOMATIC:
            txn.hand_over(game, AUTOMATIC_RUN_IN_WORKER)
