"""Child processes that are replaced when they die or hang, and that never outlive their parent."""

import logging
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from django.db import connections
from prometheus_client import multiprocess

from dominoes_service.metrics import SHARED_FOLDER
from dominoes_service.running.watchdog import STOP_SECONDS, SUPERVISED

logger = logging.getLogger(__name__)

LOOK_SECONDS = 0.5
# Silence is counted in looks, so that a machine that was frozen or asleep has no hung children.
HUNG_AFTER_LOOKS = 60
LOOKS_FOR_A_START = 180

_PROGRAM = (sys.executable, "-P", "-m", "dominoes_service")


class Child:
    """One subcommand, in one process after another. `watchdog.report_to_supervisor` is its side."""

    def __init__(
        self,
        command: Sequence[str],
        sockets: Sequence[int] = (),
        environment: Mapping[str, str] | None = None,
        program: Sequence[str] = _PROGRAM,
    ) -> None:
        self._command, self._sockets, self._program = command, sockets, program
        self._environment = {**os.environ, **(environment or {}), SUPERVISED: "1"}
        self._start()

    def look(self) -> int | None:
        """Replace its process if need be, and then give the id that the old one had."""
        with suppress(BlockingIOError, ConnectionError):
            if self._line.recv(4096):
                self._looks_left = HUNG_AFTER_LOOKS
        self._looks_left -= 1
        old = self.process
        if old.poll() is not None:
            logger.warning("`%s` exited with %d; restarting.", self._command[0], old.returncode)
        elif self._looks_left < 0:
            logger.warning("`%s` is hung; replacing it.", self._command[0])
        else:
            return None
        self.kill()
        self._start()
        return old.pid

    def kill(self) -> None:
        """With what it started, which may have outlived it."""
        if self._line.fileno() != -1:  # Only once, because a process's id is used again.
            self._line.close()
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(1)

    def _start(self) -> None:
        line, far_end = socket.socketpair()
        with far_end:
            self.process = subprocess.Popen(
                [*self._program, *self._command],
                stdin=far_end.fileno(),
                pass_fds=self._sockets,
                env=self._environment,
                process_group=0,  # Ctrl-C reaches only the parent, which then stops them in good order.
            )
        line.setblocking(False)
        self._line, self._looks_left = line, LOOKS_FOR_A_START


def supervise(
    listener: socket.socket,
    api_processes: int,
    others: Sequence[Sequence[str]] = (),
    on_started: Callable[[], None] = lambda: None,
) -> None:
    """Run API processes on this socket, and these other subcommands, until SIGINT or SIGTERM."""
    stopping = threading.Event()
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: stopping.set())
    connections.close_all()
    api = ["serve", "--socket", str(listener.fileno())]
    with tempfile.TemporaryDirectory(prefix="dominoes-metrics-") as metrics_folder:
        shared = {SHARED_FOLDER: metrics_folder}
        children = [
            *(Child(api, [listener.fileno()], shared) for _ in range(api_processes)),
            *map(Child, others),
        ]
        on_started()
        try:
            while not stopping.wait(LOOK_SECONDS):
                for child in children:
                    try:
                        if replaced := child.look():
                            multiprocess.mark_process_dead(replaced, metrics_folder)  # type: ignore[no-untyped-call]
                    except Exception:
                        logger.exception("A child could not be replaced. It will be tried again.")
        finally:
            listener.close()
            _stop(children)


def _stop(children: Sequence[Child]) -> None:
    for child in children:
        child.process.terminate()
    deadline = time.monotonic() + STOP_SECONDS
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.process.wait(max(0.0, deadline - time.monotonic()))
        child.kill()
