from typing import Any

from django.core.management import BaseCommand

from dominoes_service.celery import app
from dominoes_service.management.commands.serve import require_broker
from dominoes_service.running.supervisor import exit_with_supervisor


class Command(BaseCommand):
    help = "Run Celery beat, which starts the sweeps. A second one is harmless."
    requires_system_checks: list[str] = []

    def handle(self, *args: Any, **options: Any) -> None:
        require_broker()
        exit_with_supervisor()
        app.start(["--quiet", "beat"])
