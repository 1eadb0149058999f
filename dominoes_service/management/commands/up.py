from argparse import ArgumentParser
from contextlib import nullcontext
from functools import partial
from typing import Any

from django.conf import settings
from django.db import connection

from dominoes_service.management.commands import serve
from dominoes_service.running import server, sizing
from dominoes_service.running.embedded import workers_in_this_process
from dominoes_service.running.preparing import prepare
from dominoes_service.running.requirements import require_redis, sole_use_of_data_folder
from dominoes_service.running.supervisor import supervise

BACKGROUND = (("worker", "clocks"), ("worker", "search"), ("worker", "analysis"), ("beat",))


class Command(serve.Command):
    help = "Prepare the database, then run the API, the pages, the workers and the scheduler."

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_listening_arguments(parser)
        parser.add_argument("--data-dir", help="Where the embedded data is kept (default: dominoes-data).")

    def handle(self, *args: Any, host: str, port: int, processes: int | None, **options: Any) -> None:
        listener = server.listen(host, port)
        welcome = partial(self._welcome, server.address_of(listener))
        with sole_use_of_data_folder() if connection.vendor == "sqlite" else nullcontext():
            if settings.REDIS_URL:
                require_redis()
            prepare(self._say)
            if settings.REDIS_URL:
                background = [*BACKGROUND, ("worker", "hosted")] if settings.HOSTING else BACKGROUND
                supervise(listener, processes or sizing.api_processes(), background, welcome)
            else:
                with workers_in_this_process():
                    server.serve(listener, welcome)

    def _say(self, text: str) -> None:
        self.stdout.write(text)
        self.stdout.flush()

    def _welcome(self, address: str) -> None:
        store = settings.DATA_DIR if connection.vendor == "sqlite" else "PostgreSQL"
        self._say(
            f"Dominoes is running, with its data in {store}. Ctrl-C stops it.\n\n"
            f"  Watch and play     {address}/\n"
            f"  Read the API       {address}/docs\n"
            f"  Run the service    {address}/admin/\n"
            f"  Try a first bot    python3 examples/simple_bot.py {address}\n"
        )
