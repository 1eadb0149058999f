"""Each task does nothing if its work is done, so any of them may be delivered twice, or never."""

import time

from celery import shared_task
from django.conf import settings

from games import notify, thinking
from games.actions import house, lost_time
from games.actions import sweep as due

SCHEDULE = {
    "games.sweep": {"task": "games.sweep", "schedule": 0.4},
    "games.fold_old_losses": {
        "task": "games.fold_old_losses",
        "schedule": 60.0,
        "options": {"queue": "events"},
    },
}

SEARCH_RUN_SECONDS = 1.0
MOST_SEARCHES_QUEUED = 8


@shared_task(name="games.sweep")
def sweep() -> None:
    for task, public_id, turn in due.claim_due():
        notify.enqueue_or_run(task, public_id, turn)
    for _ in range(house.awaiting_search()[:MOST_SEARCHES_QUEUED].count()):
        if not notify.enqueue_or_run("games.search", expires=SEARCH_RUN_SECONDS):
            break


@shared_task(name="games.time_out")
def time_out(public_id: str, turn: int) -> None:
    due.time_out(public_id, turn)


@shared_task(name="games.fold_old_losses")
def fold_old_losses() -> None:
    lost_time.fold_old_losses()


@shared_task(name="games.run_automatic")
def run_automatic(public_id: str, turn: int) -> None:
    due.run_automatic(public_id, turn)


@shared_task(name="games.house_turn")
def house_turn(public_id: str, turn: int) -> None:
    house.take_turn(public_id, turn)


@shared_task(name="games.search")
def search() -> None:
    """The message names no game: the database knows which should go first."""
    decide = thinking.decide if settings.REDIS_URL else thinking.decide_in_child
    run_ends = time.monotonic() + SEARCH_RUN_SECONDS
    while house.search_next(decide) and time.monotonic() < run_ends:
        pass
