"""A process's side of being supervised: it gives signs of life, and ends itself when it is hung."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress

logger = logging.getLogger(__name__)

SUPERVISED = "DOMINOES_SUPERVISED"
STOP_SECONDS = 15
LOOK_SECONDS = 1.0


def report_to_supervisor() -> None:
    """In a child, whose standard input is a socket to its parent. That closes even on a `kill -9`."""

    def give_signs_of_life() -> None:
        with suppress(OSError):
            while True:
                os.write(0, b".")
                time.sleep(LOOK_SECONDS)

    def exit_with_parent() -> None:
        with suppress(ConnectionError):
            os.read(0, 1)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(STOP_SECONDS)
        os.killpg(0, signal.SIGKILL)

    if os.environ.pop(SUPERVISED, None):
        for work in (give_signs_of_life, exit_with_parent):
            threading.Thread(target=work, name=work.__name__, daemon=True).start()


class Stopwatch:
    """How long something has stayed the same. It counts looks, so a freeze of the watcher too is no hang."""

    def __init__(self) -> None:
        self._seen: object = None
        self._looks = 0

    def seconds_on(self, job: object) -> float:
        """Call it every `LOOK_SECONDS`, with what is in hand."""
        self._looks = self._looks + 1 if job == self._seen else 0
        self._seen = job
        return self._looks * LOOK_SECONDS


def exit_when_stuck(job_in_hand: Callable[[], tuple[object, float] | None]) -> None:
    """For a hang that leaves other threads running. Whatever started the process then starts another.

    The function gives the job, if there is one, and the seconds that it may take.
    """

    def watch() -> None:
        stopwatch = Stopwatch()
        while not (job := job_in_hand()) or stopwatch.seconds_on(job) < job[1]:
            time.sleep(LOOK_SECONDS)
        logger.error("Stuck on %s for %d s; exiting, to be restarted.", *job)
        os.kill(os.getpid(), signal.SIGKILL)

    threading.Thread(target=watch, name="watchdog", daemon=True).start()
