"""Celery workers and beat as threads of the API's process, on the memory broker."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from celery.beat import Service

from dominoes_service.celery import FallbackScheduler, app, create_app
from dominoes_service.running.sizing import search_processes
from games.thinking import stop_thinking


@contextmanager
def workers_in_this_process() -> Iterator[None]:
    """They need no warm shutdown: each task is one transaction, and the next sweep redoes it."""
    import_module("dominoes_kit.ratings.fitting")  # Now, so that loading SciPy holds up no move.
    queues = ["clocks", "house", "events", "events", *["search"] * search_processes()]
    for number, queue in enumerate(queues):
        # The choice of queues belongs to an application, so each worker has its own.
        own_app: Any = create_app(set_as_current=False)
        worker = own_app.WorkController(
            hostname=f"{queue}{number}@embedded",
            queues=[queue],
            pool="solo",
            concurrency=1,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        threading.Thread(target=worker.start, name=f"worker-{queue}", daemon=True).start()
    beat = Service(app, scheduler_cls=FallbackScheduler)
    threading.Thread(target=beat.start, name="beat", daemon=True).start()
    try:
        yield
    finally:
        logging.disable()  # A task that is cut short is no fault.
        beat.stop()
        stop_thinking()
