"""What the sweep does: timeouts and lapsed invitations. And how any sweep says that it still runs."""

from datetime import timedelta

from games import service_clock
from games.actions.transaction import locked_games
from games.actions.work_queue import lease
from games.models import Sweep
from games.queries.clocks import Clocks, watermark
from games.queries.sweeps import WATCHED

# For a deadline that has passed and cannot be judged yet, because its player's API process is behind.
LOOK_AGAIN = timedelta(seconds=0.3)
NOTED_EVERY = timedelta(seconds=2)


def time_out(public_id: str, turn: int) -> bool:
    """Says whether it acted. A turn that lost time has put off is leased until it is due."""
    with locked_games(public_id, wait=False) as txn:
        game = txn.games.get(public_id)
        if game is None or game.turn != turn or game.duty or game.is_over:
            return False
        settled, deadline = watermark(game.mover_id), Clocks([game]).deadline(game)
        if settled is None or deadline > settled:
            lease(game, max(deadline, service_clock.now() + LOOK_AGAIN))
        elif game.to_move is None:
            txn.abort(game, "Its seats were not all taken in time.")
        else:
            txn.time_out(game, game.seating[game.to_move])
        return True


def note_finished(task: str) -> None:
    """For the health check, if this is one of the tasks that it watches."""
    if all(task != watched.task for watched in WATCHED.values()):
        return
    now = service_clock.now()
    if not Sweep.objects.filter(task=task, finished_at__gt=now - NOTED_EVERY).exists():
        Sweep.objects.bulk_create(
            [Sweep(task, now)], update_conflicts=True, update_fields=["finished_at"], unique_fields=["task"]
        )
