"""Model instances in and out of plain SQL, for the few statements that every move runs.

Compiling a queryset costs several times what PostgreSQL takes to run it. These statements are
written once, and prepared. Everything else uses the ORM.
"""

import json
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from operator import attrgetter
from typing import Any, Generic, TypeVar

import psycopg
from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.utils import CursorWrapper
from django.db.models.base import ModelState

M = TypeVar("M", bound=models.Model)

# Their values go to the database as they are.
_PLAIN_FIELDS = (models.CharField, models.TextField, models.IntegerField, models.ForeignKey)

_DIALECTS = {
    "postgresql": {"in_list": "= ANY(%s)", "for_update_of_g": "FOR NO KEY UPDATE OF g"},
    # SQLite has one writer at a time, so its transactions need no row locks.
    "sqlite": {"in_list": "IN (SELECT value FROM json_each(%s))", "for_update_of_g": ""},
}


class _Cursors(threading.local):
    def __init__(self) -> None:
        self.by_sql: dict[str, Any] = {}


_cursors = _Cursors()


def read(sql: str, *params: Any) -> list[tuple[Any, ...]]:
    """Run a query. `{in_list}` in it takes a list, and `{for_update_of_g}` locks the rows of `g`."""
    database = connections[DEFAULT_DB_ALIAS]
    if database.vendor == "sqlite":
        params = tuple(json.dumps(param) if isinstance(param, list) else param for param in params)
    sql = _in_dialect(sql, database.vendor)
    cursor = _cursor(database, sql)
    cursor.execute(sql, params)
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
            # As unpickling does it. The constructor would be a fifth of a batch's cost.
            instance = self._model.__new__(self._model)
            instance.__dict__.update(zip(self._attributes, values, strict=True), _state=ModelState())
            instance._state.db, instance._state.adding = DEFAULT_DB_ALIAS, False
            instances.append(instance)
        return instances

    def insert(self, instances: Sequence[M]) -> None:
        """For a model whose key is not generated."""
        if instances:
            names = ", ".join(f'"{field.column}"' for field in self._fields)
            marks = ", ".join(["%s"] * self.width)
            _write(f"INSERT INTO {self._table} ({names}) VALUES ({marks})", self._fields, instances)

    def update(self, instances: Sequence[M], attributes: Sequence[str]) -> None:
        if instances:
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
    database = connections[DEFAULT_DB_ALIAS]
    sql = sys.intern(sql)  # psycopg knows a repeated statement by its identity.
    values_of = attrgetter(*(field.attname for field in fields))
    rows = [list(values_of(instance)) for instance in instances]
    for index, field in enumerate(fields):
        if not isinstance(field, _PLAIN_FIELDS):
            for row in rows:
                row[index] = field.get_db_prep_save(row[index], database)
    if len(rows) == 1:
        _cursor(database, sql).execute(sql, rows[0])
    else:
        _cursor(database, sql).executemany(sql, rows)


@cache
def _in_dialect(sql: str, vendor: str) -> str:
    return sql.format_map(_DIALECTS[vendor])


def _cursor(database: BaseDatabaseWrapper, sql: str) -> CursorWrapper:
    if database.vendor != "postgresql":
        return database.cursor()
    # Django's own cursor binds parameters in the client, and so can prepare nothing.
    # One that has only ever run this statement also keeps what it learnt of the types.
    database.ensure_connection()
    cursor: Any = _cursors.by_sql.get(sql)
    if cursor is None or cursor.connection is not database.connection:
        with database.wrap_database_errors:
            cursor = _cursors.by_sql[sql] = psycopg.Cursor(database.connection)
    return database.make_cursor(cursor)
