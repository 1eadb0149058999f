from typing import Any

from django.core.management import BaseCommand

from dominoes_service.celery import app
from dominoes_service.running.requirements import require_shared_stores
from dominoes_service.running.supervisor import exit_with_supervisor


class Command(BaseCommand):
    help = "Run Celery beat, which starts the sweeps. A second one is harmless."
    requires_system_checks: list[str] = []

    def handle(self, *args: Any, **options: Any) -> None:
        exit_with_supervisor()
        require_shared_stores()
        app.start(["--quiet", "beat"])
