"""Child processes that are restarted when they die, and that never outlive their parent."""

import logging
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from django.db import connections
from prometheus_client import multiprocess

from dominoes_service.metrics import SHARED_FOLDER

logger = logging.getLogger(__name__)

STOP_SECONDS = 15
_SUPERVISED = "DOMINOES_SUPERVISED"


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
    commands = [*[api] * api_processes, *others]
    with tempfile.TemporaryDirectory(prefix="dominoes-metrics-") as metrics_folder:

        def start(command: Sequence[str]) -> subprocess.Popen[bytes]:
            is_api = command is api
            return subprocess.Popen(
                [sys.executable, "-P", "-m", "dominoes_service", *command],
                stdin=subprocess.PIPE,
                pass_fds=[listener.fileno()] if is_api else [],
                env=os.environ | {_SUPERVISED: "1"} | ({SHARED_FOLDER: metrics_folder} if is_api else {}),
                process_group=0,  # Ctrl-C reaches only the parent, which then stops them in good order.
            )

        children = [start(command) for command in commands]
        on_started()
        try:
            while not stopping.wait(0.5):
                for index, child in enumerate(children):
                    if child.poll() is not None:
                        logger.warning(
                            "`%s` exited with %d; restarting.", commands[index][0], child.returncode
                        )
                        multiprocess.mark_process_dead(child.pid, metrics_folder)  # type: ignore[no-untyped-call]
                        children[index] = start(commands[index])
        finally:
            listener.close()
            _stop(children)


def exit_with_supervisor() -> None:
    """In a child. Its standard input closes when the parent dies, even by `kill -9`."""

    def watch() -> None:
        os.read(0, 1)
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(STOP_SECONDS)
        os.killpg(0, signal.SIGKILL)

    if os.environ.pop(_SUPERVISED, None):
        threading.Thread(target=watch, name="parent-watch", daemon=True).start()


def _stop(children: Sequence[subprocess.Popen[bytes]]) -> None:
    for child in children:
        child.terminate()
    deadline = time.monotonic() + STOP_SECONDS
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.wait(max(0.0, deadline - time.monotonic()))
        if child.poll() is None:
            os.killpg(child.pid, signal.SIGKILL)
            child.wait()
