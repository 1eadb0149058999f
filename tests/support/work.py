"""What a block costs the database, counted rather than timed."""

from contextlib import contextmanager
from dataclasses import dataclass

from django.db import connection

# Roughly what SQLite's virtual machine spends on one row of a scan.
STEPS_FOR_A_ROW = 5


@dataclass
class Work:
    queries: int = 0
    rows: int = 0
    """Those looked at, whether or not they were returned."""


@contextmanager
def database_work():
    """Inside a test's transaction."""
    work = Work()

    def count_query(execute, *arguments):
        work.queries += 1
        return execute(*arguments)

    connection.ensure_connection()
    count_rows = _rows_on_postgresql if connection.vendor == "postgresql" else _rows_on_sqlite
    with count_rows(work), connection.execute_wrapper(count_query):
        yield work


@contextmanager
def _rows_on_postgresql(work):
    def read_so_far():
        query = """
            SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class
            WHERE relnamespace = 'public'::regnamespace
        """
        return int(connection.connection.execute(query).fetchone()[0])

    before = read_so_far()
    yield
    work.rows = read_so_far() - before


@contextmanager
def _rows_on_sqlite(work):
    def count():
        work.rows += 1

    connection.connection.set_progress_handler(count, STEPS_FOR_A_ROW)
    try:
        yield
    finally:
        connection.connection.set_progress_handler(None, 0)
