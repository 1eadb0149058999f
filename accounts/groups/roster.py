"""Reading a spreadsheet of members."""

import re
from dataclasses import dataclass

from django.core.exceptions import ValidationError

from accounts.groups.details import Details
from accounts.models import MAX_MEMBERS
from accounts.names import name_key, validate_name
from dominoes_base.spreadsheets import Layout, Row, UnreadableSheet, read_rows

MAX_BYTES = 256 * 1024

_LAYOUT = Layout(
    row_is="member",
    headings={
        "username": ("username",),
        "real_name": ("realname", "fullname", "studentname"),
        "first_name": ("firstname", "givenname", "forename"),
        "last_name": ("lastname", "familyname", "surname"),
        "student_id": ("studentid", "studentnumber", "studentno", "idnumber"),
    },
    # Usernames are public, so a column that may hold real names is never taken for them.
    vague_headings={"name": ("real_name",), "id": ("student_id",), "login": ("username",)},
    key_columns=("username",),
    max_bytes=MAX_BYTES,
)
_ROUNDED_NUMBER = re.compile(r"\d[.,]\d+E\+\d+|\dE\+\d+", re.IGNORECASE)


@dataclass(frozen=True)
class RosterRow:
    """`number` is the row as a spreadsheet shows it. `problem` is empty if the row could be read."""

    number: int
    username: str
    details: Details
    problem: str = ""


def read_roster(data: bytes) -> list[RosterRow]:
    rows = read_rows(data, _LAYOUT)
    if len(rows) > MAX_MEMBERS:
        raise UnreadableSheet(f"It has {len(rows)} rows, and a group has at most {MAX_MEMBERS} members.")
    first_rows: dict[str, int] = {}
    roster = []
    for row in rows:
        username, details = row.cells["username"], _details(row)
        problem = row.problem or _problem_with(username, details)
        if not problem and (first := first_rows.setdefault(name_key(username), row.number)) != row.number:
            problem = f"Row {first} has the same username."
        roster.append(RosterRow(row.number, username, details, problem))
    return roster


def _details(row: Row) -> Details:
    first, last, whole = (row.cells.get(column, "") for column in ("first_name", "last_name", "real_name"))
    # Beside a surname alone, a column headed "name" has the given name.
    is_whole = whole and (first or not last or f" {last} " in f" {whole.replace(',', ' ')} ")
    return Details.typed(whole if is_whole else f"{first or whole} {last}", row.cells.get("student_id", ""))


def _problem_with(username: str, details: Details) -> str:
    if not username:
        return "It has no username."
    try:
        validate_name(username)
    except ValidationError as error:
        return f"Its username is not allowed. {error.message}"
    if _ROUNDED_NUMBER.fullmatch(details.student_id):
        return "The spreadsheet has rounded its student id. Format that column as text, and save it again."
    return " ".join(message for messages in details.errors.values() for message in messages)
