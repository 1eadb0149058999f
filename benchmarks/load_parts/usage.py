"""What the service's processes have used."""

from collections.abc import Iterable
from contextlib import suppress

import psutil

from tests.support.servers import family_of
from tests.support.service import Service


def api_processes(service: Service) -> list[psutil.Process]:
    return [each for each in family_of(service.process.pid) if "serve" in each.cmdline()]


def cpu_seconds(processes: Iterable[psutil.Process]) -> float:
    """User and system time, with that of the children that have ended."""
    total = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total
