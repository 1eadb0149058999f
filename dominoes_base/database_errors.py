"""What a database error means: an outage, a passing conflict, or a bug of ours."""

import sqlite3
from typing import NamedTuple

from django.db import Error, InterfaceError, OperationalError


class Trouble(NamedTuple):
    name: str
    sentence: str
    is_outage: bool = True


UNREACHABLE = Trouble("unreachable", "The service cannot reach its database.")
READ_ONLY = Trouble("read_only", "The service's database is read-only.")
CANNOT_STORE = Trouble("cannot_store", "The service's database has a full or failing disk.")
EXHAUSTED = Trouble("exhausted", "The service's database has run out of memory or connections.")
BUSY = Trouble("busy", "Something else has a lock that this needs.", is_outage=False)

# By SQLSTATE or its class. The first that fits is taken.
_ON_POSTGRESQL = {
    ("25006",): READ_ONLY,
    ("53100", "58"): CANNOT_STORE,
    ("53",): EXHAUSTED,
    ("40", "55P03", "57014"): BUSY,
    ("08", "57P", "25P03"): UNREACHABLE,
}
_ON_SQLITE = {
    sqlite3.SQLITE_READONLY: READ_ONLY,
    sqlite3.SQLITE_FULL: CANNOT_STORE,
    sqlite3.SQLITE_IOERR: CANNOT_STORE,
    sqlite3.SQLITE_NOMEM: EXHAUSTED,
    sqlite3.SQLITE_BUSY: BUSY,
    sqlite3.SQLITE_LOCKED: BUSY,
    sqlite3.SQLITE_CANTOPEN: UNREACHABLE,
}


def diagnose(error: BaseException | None) -> Trouble | None:
    """None for an error that trying again would not cure."""
    if not isinstance(error, Error):
        return None
    if state := getattr(error.__cause__, "sqlstate", None):
        return next((trouble for starts, trouble in _ON_POSTGRESQL.items() if state.startswith(starts)), None)
    if code := getattr(error.__cause__, "sqlite_errorcode", None):
        return _ON_SQLITE.get(code & 0xFF)  # The higher bits give detail.
    return UNREACHABLE if isinstance(error, OperationalError | InterfaceError) else None
