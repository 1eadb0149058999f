"""The kit's analysis in a child process, which gets only the CPU time that nothing else wants.

The worker itself, which takes the database's locks, keeps its usual priority.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress

import orjson

from dominoes_kit.documents import Document

COMMAND = (sys.executable, "-P", "-m", "analyses.child")
REPORT_SECONDS = 5.0
# Several times what the longest game takes.
MOST_CPU_SECONDS = 300
# On a busy machine the child may wait for most of this.
LONGEST_SECONDS = 3600
LOWEST_PRIORITY = 19


class Failed(Exception):
    """The same would happen again."""


class Interrupted(Exception):
    """Another attempt may succeed."""


def analyse_in_child(record: Document, effort: float, report_alive: Callable[[], None]) -> str:
    """The analysis as JSON. Meanwhile `report_alive` is called every `REPORT_SECONDS`, and may raise."""
    command = [*COMMAND, str(os.getpid()), str(MOST_CPU_SECONDS), str(effort)]
    with tempfile.TemporaryFile() as source:
        source.write(orjson.dumps(record))
        source.seek(0)
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=source, stdout=pipe, stderr=pipe, text=True) as child:
            try:
                put_behind_everything(child.pid)
                output, complaint = _wait_for(child, report_alive)
            finally:
                child.kill()
    if child.returncode == -signal.SIGXCPU:
        raise Failed(f"It needed more than {MOST_CPU_SECONDS} s of CPU.")
    if child.returncode < 0:
        raise Interrupted(f"Its process got signal {-child.returncode}.")
    if child.returncode:
        raise Failed(complaint.strip())
    return output


def put_behind_everything(pid: int) -> None:
    with suppress(OSError):  # It may have ended, and some containers refuse this.
        os.setpriority(os.PRIO_PROCESS, pid, LOWEST_PRIORITY)
        if sys.platform == "linux":  # There it also gives way at once to whatever wakes.
            os.sched_setscheduler(pid, os.SCHED_IDLE, os.sched_param(0))


def _wait_for(child: subprocess.Popen[str], report_alive: Callable[[], None]) -> tuple[str, str]:
    deadline = time.monotonic() + LONGEST_SECONDS
    while time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            return child.communicate(timeout=REPORT_SECONDS)
        report_alive()
    raise Interrupted(f"It had not ended after {LONGEST_SECONDS} s.")
