"""Each task does nothing if its work is done, so any of them may be delivered twice, or never."""

import time

from celery import shared_task
from django.conf import settings

from games import messages, thinking
from games.actions import duties, house

SCHEDULE = {"games.sweep": {"task": "games.sweep", "schedule": 0.4}}

SEARCH_SHIFT_SECONDS = 1.0
MOST_SEARCHES_ROUSED = 8


@shared_task(name="games.sweep")
def sweep() -> None:
    for task, public_id, turn in duties.claim_due():
        messages.enqueue_or_run(task, public_id, turn)
    for _ in range(house.awaiting_search()[:MOST_SEARCHES_ROUSED].count()):
        if not messages.enqueue_or_run("games.search", expires=SEARCH_SHIFT_SECONDS):
            break


@shared_task(name="games.time_out")
def time_out(public_id: str, turn: int) -> None:
    duties.time_out(public_id, turn)


@shared_task(name="games.run_automatic")
def run_automatic(public_id: str, turn: int) -> None:
    duties.run_automatic(public_id, turn)


@shared_task(name="games.house_turn")
def house_turn(public_id: str, turn: int) -> None:
    house.take_turn(public_id, turn)


@shared_task(name="games.search")
def search() -> None:
    """The message names no game: the database knows which should go first."""
    decide = thinking.decide if settings.REDIS_URL else thinking.decide_apart
    shift_ends = time.monotonic() + SEARCH_SHIFT_SECONDS
    while house.search_next(decide) and time.monotonic() < shift_ends:
        pass
