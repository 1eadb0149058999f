import gc
import os
import warnings
from argparse import ArgumentParser
from importlib import import_module
from typing import Any

from celery.exceptions import SecurityWarning
from django.core.management import BaseCommand

from dominoes_service.celery import QUEUES_BY_WORKER, app
from dominoes_service.running import sizing
from dominoes_service.running.requirements import require_shared_stores
from dominoes_service.running.supervisor import exit_with_supervisor
from games.thinking import NICENESS


class Command(BaseCommand):
    help = "Run a Celery worker: `search` for the searching house bots, `clocks` for everything else."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kind", choices=QUEUES_BY_WORKER)
        parser.add_argument(
            "--processes", type=sizing.process_count, help="Default: 5 for clocks, half the cores for search."
        )

    def handle(self, *args: Any, kind: str, processes: int | None, **options: Any) -> None:
        exit_with_supervisor()
        require_shared_stores()
        # Celery's advice to root names a flag that this command lacks. Its messages are JSON, never pickles.
        warnings.filterwarnings("ignore", category=SecurityWarning)
        if kind == "search":
            os.nice(NICENESS)
        else:
            import_module("dominoes_kit.ratings.fitting")  # Once, to be shared, rather than in each child.
        usual = sizing.search_processes() if kind == "search" else sizing.CLOCK_PROCESSES
        app.loader.import_default_modules()
        gc.freeze()  # Or a collection in a child would copy every page that it shares with its parent.
        app.start(
            [
                "--quiet",
                "worker",
                f"--hostname={kind}{os.getpid()}@%h",
                f"--queues={','.join(QUEUES_BY_WORKER[kind])}",
                f"--concurrency={processes or usual}",
                "--without-gossip",
                "--without-mingle",
                "--without-heartbeat",
            ]
        )
