from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connection

from dominoes_service.environment import DATABASE_FILE
from dominoes_service.running.copying import snapshot


class Command(BaseCommand):
    help = "Copy the embedded database to a file. The service may be running."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="It is replaced if it exists.")
        parser.add_argument("--data-dir", help="Where the embedded data is kept (default: dominoes-data).")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        database = settings.DATA_DIR / DATABASE_FILE
        if connection.vendor != "sqlite":
            raise CommandError("This backs up the embedded database. For PostgreSQL, use pg_dump.")
        if not database.exists():
            raise CommandError(f"There is no database in {settings.DATA_DIR}. See --data-dir.")
        if file.is_dir() or file.resolve().parent == settings.DATA_DIR:
            raise CommandError("Name a file for the backup, outside the data folder.")
        try:
            snapshot(database, file)
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from None
        self.stdout.write(f"Backed up to {file}.")
