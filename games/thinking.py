"""A house bot's decision, from a view alone. This module loads without Django, in a child process."""

import multiprocessing
import os
import random
import signal
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from typing import NamedTuple

from dominoes_kit import engine
from dominoes_kit.bots import BOTS

NICENESS = 10
# Far longer than any search, even at low priority on a busy machine.
HUNG_SECONDS = 20


class Decision(NamedTuple):
    move: str
    cpu_seconds: float


def decide(bot: str, view: engine.View) -> Decision:
    started = time.thread_time()
    move = BOTS[bot](view, random.Random())
    return Decision(str(move), time.thread_time() - started)


def decide_in_child(bot: str, view: engine.View) -> Decision:
    """In another process, so that a search does not hold this one's GIL."""
    try:
        return _pool().submit(decide, bot, view).result(HUNG_SECONDS)
    except (BrokenProcessPool, TimeoutError):
        stop_thinking()
        raise


def stop_thinking() -> None:
    """The next decision starts new processes."""
    if _pool.cache_info().currsize:
        pool = _pool()
        _pool.cache_clear()
        for process in list((pool._processes or {}).values()):  # Python 3.14 has `kill_workers` for this.
            process.kill()
        pool.shutdown(cancel_futures=True)


@cache
def _pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn"), initializer=_serve_parent)


def _serve_parent() -> None:
    def exit_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(0)

    os.nice(NICENESS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
