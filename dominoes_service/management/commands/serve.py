import argparse
import socket
from typing import Any

from django.core.management import BaseCommand

from dominoes_service.running import server, sizing
from dominoes_service.running.requirements import require_shared_stores
from dominoes_service.running.supervisor import supervise
from dominoes_service.running.watchdog import report_to_supervisor


class Command(BaseCommand):
    help = "Run the API and the pages alone, beside separate workers and beat."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        self.add_listening_arguments(parser)
        parser.add_argument("--socket", type=int, dest="inherited", help=argparse.SUPPRESS)

    def add_listening_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="Default: 127.0.0.1.")
        parser.add_argument("--port", type=int, default=8000, help="Default: 8000.")
        parser.add_argument(
            "--processes", type=sizing.process_count, help="API processes, with Redis. Default: by cores."
        )

    def handle(self, *args: Any, host: str, port: int, processes: int | None, **options: Any) -> None:
        report_to_supervisor()
        require_shared_stores()
        processes = processes or sizing.api_processes()
        if options["inherited"] is not None:
            server.serve(socket.socket(fileno=options["inherited"]))
        elif processes == 1:
            server.serve(server.listen(host, port))
        else:
            supervise(server.listen(host, port), processes)
