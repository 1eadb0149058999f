from typing import Any

from django.core.management import BaseCommand

from dominoes_service.running.preparing import prepare


class Command(BaseCommand):
    help = "Migrate, and create the house bots, the ladders and a first admin. It is safe to repeat."

    def handle(self, *args: Any, **options: Any) -> None:
        prepare(self.stdout.write)
