"""Spreads sets over processes, and hands them back in order."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from multiprocessing.connection import Connection, wait

from dominoes_kit.arena._sets import Plan, PlayedSet, SetPlayer
from dominoes_kit.errors import KitError

# With a second set in its pipe, a worker never waits to be given the next.
SETS_AHEAD = 2


def play_sets(plan: Plan, count: int, jobs: int) -> Generator[PlayedSet, None, None]:
    """Closing the generator stops the workers at once, which the standard pools cannot do safely."""
    numbers = iter(range(count))
    done: dict[int, PlayedSet] = {}
    with ExitStack() as workers:
        pipes = [workers.enter_context(_worker(plan)) for _ in range(min(jobs, count))]
        for pipe in pipes * SETS_AHEAD:
            _hand_out(pipe, numbers)
        for wanted in range(count):
            while wanted not in done:
                ready = wait(pipes)
                for pipe in (pipe for pipe in pipes if pipe in ready):
                    number, done[number] = _receive(pipe)
                    _hand_out(pipe, numbers)
            yield done.pop(wanted)


def _hand_out(pipe: Connection, numbers: Iterator[int]) -> None:
    # A worker that has gone is noticed when it is next read from.
    with suppress(ConnectionError):
        for number in islice(numbers, 1):
            pipe.send(number)


def _receive(pipe: Connection) -> tuple[int, PlayedSet]:
    try:
        message: tuple[int, PlayedSet] | KitError = pipe.recv()
    except (EOFError, ConnectionError) as error:
        raise KitError("a bot ended the process that it ran in: it crashed, or ran out of memory") from error
    if isinstance(message, KitError):
        raise message
    return message


@contextmanager
def _worker(plan: Plan) -> Iterator[Connection]:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(plan, theirs))
    # The order of a set of strings differs between processes unless this is fixed.
    was_unset = "PYTHONHASHSEED" not in os.environ
    os.environ.setdefault("PYTHONHASHSEED", "0")
    process.start()
    if was_unset:
        del os.environ["PYTHONHASHSEED"]
    theirs.close()
    try:
        yield ours
    finally:
        process.kill()
        process.join()
        ours.close()


def _serve(plan: Plan, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Standard output is for the report, whatever a bot prints.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    sys.stdout = sys.stderr
    with suppress(EOFError, ConnectionError):
        try:
            player = SetPlayer(plan)
        except KitError as error:
            pipe.send(KitError(str(error)))
            return
        while True:
            number = pipe.recv()
            pipe.send((number, player.play(number)))
