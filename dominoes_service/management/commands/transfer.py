from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import connection

from accounts.models import Player
from dominoes_service.environment import DATABASE_FILE
from dominoes_service.running.copying import copy_into_postgres, open_embedded
from dominoes_service.running.requirements import is_migrated, sole_use_of_data_folder


class Command(BaseCommand):
    help = "Copy a stopped embedded service into the empty PostgreSQL database at DATABASE_URL."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--data-dir", help="Where the embedded data is kept (default: dominoes-data).")

    def handle(self, *args: Any, **options: Any) -> None:
        if connection.vendor != "postgresql":
            raise CommandError("Set DATABASE_URL to the PostgreSQL database that is to take the data.")
        if not (settings.DATA_DIR / DATABASE_FILE).exists():
            raise CommandError(f"There is no database in {settings.DATA_DIR}. See --data-dir.")
        with sole_use_of_data_folder():
            source = open_embedded(settings.DATA_DIR)
            if not is_migrated(source):
                raise CommandError("The embedded data is out of date. Run `prepare` without DATABASE_URL.")
            if Player._meta.db_table in connection.introspection.table_names() and Player.objects.exists():
                raise CommandError("The database at DATABASE_URL has players already. Give an empty one.")
            call_command("migrate", verbosity=0, interactive=False)
            count = copy_into_postgres(source)
        self.stdout.write(f"Copied {count} rows to PostgreSQL. The data in {settings.DATA_DIR} is as it was.")
