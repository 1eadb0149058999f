"""Model instances in and out of plain SQL, for the few statements that every move runs.

Compiling a queryset costs several times what PostgreSQL takes to run it. These statements are
written once, and prepared. Everything else uses the ORM.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, Generic, TypeVar

import psycopg
from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.utils import CursorWrapper

M = TypeVar("M", bound=models.Model)

_DIALECTS = {
    "postgresql": {"in_list": "= ANY(%s)", "for_update": "FOR NO KEY UPDATE"},
    # SQLite has one writer at a time, so its transactions need no row locks.
    "sqlite": {"in_list": "IN (SELECT value FROM json_each(%s))", "for_update": ""},
}


def read(sql: str, *params: Any) -> list[tuple[Any, ...]]:
    """Run a query. `{in_list}` in it takes a list, and `{for_update}` locks the rows."""
    database = connections[DEFAULT_DB_ALIAS]
    if database.vendor == "sqlite":
        params = tuple(json.dumps(param) if isinstance(param, list) else param for param in params)
    with _cursor(database) as cursor:
        cursor.execute(_in_dialect(sql, database.vendor), params)
        return list(cursor.fetchall())


def timestamp(moment: Any) -> Any:
    return connections[DEFAULT_DB_ALIAS].ops.adapt_datetimefield_value(moment)


class Rows(Generic[M]):
    """Reads and writes of one model's whole rows."""

    def __init__(self, model: type[M]) -> None:
        self._model = model
        self._table = model._meta.db_table
        self._fields = list(model._meta.concrete_fields)
        self._attributes = [field.attname for field in self._fields]
        self._converters: list[tuple[int, Callable[..., Any], Any]] | None = None
        self.width = len(self._fields)

    def columns(self, alias: str) -> str:
        return ", ".join(f'{alias}."{field.column}"' for field in self._fields)

    def build(self, rows: Iterable[Sequence[Any]]) -> list[M]:
        """Instances from rows of `columns`."""
        database = connections[DEFAULT_DB_ALIAS]
        if self._converters is None:
            self._converters = self._find_converters(database)
        instances = []
        for row in rows:
            values = list(row)
            for index, convert, column in self._converters:
                values[index] = convert(values[index], column, database)
            instances.append(self._model.from_db(DEFAULT_DB_ALIAS, self._attributes, values))
        return instances

    def insert(self, instances: Sequence[M]) -> None:
        """For a model whose key is not generated."""
        names = ", ".join(f'"{field.column}"' for field in self._fields)
        marks = ", ".join(["%s"] * self.width)
        _write(f"INSERT INTO {self._table} ({names}) VALUES ({marks})", self._fields, instances)

    def update(self, instances: Sequence[M], attributes: Sequence[str]) -> None:
        fields = [self._fields[self._attributes.index(name)] for name in (*attributes, "id")]
        changes = ", ".join(f'"{field.column}" = %s' for field in fields[:-1])
        _write(f"UPDATE {self._table} SET {changes} WHERE id = %s", fields, instances)

    def _find_converters(self, database: BaseDatabaseWrapper) -> list[tuple[int, Callable[..., Any], Any]]:
        columns: list[Any] = [field.get_col(self._table) for field in self._fields]
        return [
            (index, convert, column)
            for index, column in enumerate(columns)
            for convert in database.ops.get_db_converters(column) + column.get_db_converters(database)
        ]


def _write(sql: str, fields: Sequence[Any], instances: Sequence[models.Model]) -> None:
    if not instances:
        return
    database = connections[DEFAULT_DB_ALIAS]
    rows = [
        [field.get_db_prep_save(getattr(instance, field.attname), database) for field in fields]
        for instance in instances
    ]
    with _cursor(database) as cursor:
        if len(rows) == 1:
            cursor.execute(sql, rows[0])
        else:
            cursor.executemany(sql, rows)


@cache
def _in_dialect(sql: str, vendor: str) -> str:
    return sql.format_map(_DIALECTS[vendor])


def _cursor(database: BaseDatabaseWrapper) -> CursorWrapper:
    if database.vendor != "postgresql":
        return database.cursor()
    # Django's own cursor binds parameters in the client, and so can prepare nothing.
    database.ensure_connection()
    with database.wrap_database_errors:
        cursor: Any = psycopg.Cursor(database.connection)
    return database.make_debug_cursor(cursor) if database.queries_logged else database.make_cursor(cursor)
