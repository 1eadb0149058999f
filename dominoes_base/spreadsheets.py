"""CSV as spreadsheets save and open it."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

CSV = "text/csv; charset=utf-8"
DELIMITERS = ",;\t|"
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

_NOT_COMPARED = re.compile(r"[ _.:*#-]")


class UnreadableSheet(ValueError):
    """The file as a whole cannot be read; the message says why."""


@dataclass(frozen=True)
class Row:
    """`number` is the row as a spreadsheet shows it. `problem` is empty if the row could be read.

    `cells` has the columns that the sheet has, by name.
    """

    number: int
    cells: Mapping[str, str]
    problem: str = ""


@dataclass(frozen=True)
class Layout:
    """A kind of sheet. Headings are compared without case, spaces or punctuation."""

    row_is: str
    """What one row stands for, in messages."""
    headings: Mapping[str, Sequence[str]]
    """For each column, what it may be headed."""
    key_columns: Sequence[str]
    """A header row has one of these."""
    max_bytes: int
    vague_headings: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Each takes the first of its columns that no plainer heading has."""

    def columns(self, cells: Sequence[str]) -> list[str]:
        """The column that each cell would head, or an empty string."""
        given = [_NOT_COMPARED.sub("", cell).casefold() for cell in cells]
        plain = [self._column_by_heading.get(heading, "") for heading in given]
        taken = set(plain)
        return [
            column or next((each for each in self.vague_headings.get(heading, ()) if each not in taken), "")
            for heading, column in zip(given, plain, strict=True)
        ]

    def header_width(self, cells: Sequence[str]) -> int:
        columns = set(self.columns(cells)) - {""} if any(cells) else set()
        return 0 if columns.isdisjoint(self.key_columns) else len(columns)

    @cached_property
    def _column_by_heading(self) -> dict[str, str]:
        return {heading: column for column, headings in self.headings.items() for heading in headings}


def read_rows(data: bytes, layout: Layout) -> list[Row]:
    """The rows below the header, without those that are empty or repeat it."""
    if len(data) > layout.max_bytes:
        raise UnreadableSheet(f"The file is larger than {layout.max_bytes // 1024} KB.")
    # Damage in a title or a column of notes does no harm; in a cell that is used, it is reported.
    text = data.decode("utf-8-sig", errors="replace")
    # The added empty row is swallowed only by a quote that is never closed.
    readings = (_split(f"{text}\n\n", delimiter) for delimiter in DELIMITERS)
    rows = max(readings, key=lambda rows: max(map(layout.header_width, rows)))
    header = max(range(len(rows)), key=lambda index: layout.header_width(rows[index]))
    if not layout.header_width(rows[header]):
        raise UnreadableSheet(
            "No header row was found. "
            f"Save the sheet as CSV UTF-8, with a column headed '{layout.key_columns[0]}'."
        )
    if rows[-1]:
        raise UnreadableSheet(f'Row {len(rows)} opens a quote (") that is never closed.')
    columns = layout.columns(rows[header])
    if repeated := [column for column in layout.headings if columns.count(column) > 1]:
        raise UnreadableSheet(f"Row {header + 1} has more than one '{repeated[0]}' column. Keep one.")
    found = [
        _row(number, columns, cells, layout)
        for number, cells in enumerate(rows[header + 1 :], start=header + 2)
        if any(cells) and cells != rows[header]
    ]
    if not found:
        raise UnreadableSheet(f"There are no {layout.row_is}s below the header row.")
    return found


def write_csv(columns: Sequence[str], chunks: Iterable[Iterable[Mapping[str, object]]]) -> Iterator[bytes]:
    """The bytes of each chunk of rows. A byte-order mark comes first, which Excel needs to read UTF-8."""
    head = codecs.BOM_UTF8 + _lines([columns])
    for rows in chunks:
        yield head + _lines([_as_text(row[column]) for column in columns] for row in rows)
        head = b""
    if head:
        yield head


def _lines(rows: Iterable[Iterable[object]]) -> bytes:
    sheet = io.StringIO()
    csv.writer(sheet).writerows(rows)
    return sheet.getvalue().encode()


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value


def _split(text: str, delimiter: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        return [[_clean(cell) for cell in row] for row in reader]
    except csv.Error:
        raise UnreadableSheet('A cell is far too long. Look for a quote (") that is never closed.') from None


def _clean(cell: str) -> str:
    cell = " ".join(re.sub("[\u200b\ufeff]", "", cell).split())
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


def _row(number: int, columns: Sequence[str], cells: Sequence[str], layout: Layout) -> Row:
    named = {column: cells[at] if at < len(cells) else "" for at, column in enumerate(columns) if column}
    problem = ""
    if any("\ufffd" in cell or "\0" in cell for cell in named.values()):
        problem = "It has characters that cannot be read. Save the sheet as CSV UTF-8."
    elif any(cells[len(columns) :]):
        problem = f"It has more cells than the header. Put one {layout.row_is} on each row."
    return Row(number, named, problem)
