"""CSV as spreadsheets save and open it."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

MAX_BYTES = 64 * 1024
DELIMITERS = ",;\t|"
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

# Headings are compared without case, spaces or punctuation.
COLUMNS = {
    "player": ("player", "player1", "playername", "bot", "botname", "username"),
    "partner": ("partner", "player2", "partnername"),
    "name": ("pair", "pairname", "team", "teamname"),
    "seed": ("seed", "seeding"),
    # It takes the first part that no other column has: the player, then the pair's name.
    "either": ("name", "entrant"),
}
_COLUMN_BY_HEADING = {heading: column for column, headings in COLUMNS.items() for heading in headings}
_SEED = re.compile(r"(\d{1,4})(?:[.,]0{0,2})?")


class UnreadableSheet(ValueError):
    """The file as a whole cannot be read; the message says why."""


@dataclass(frozen=True)
class EntrantRow:
    """`number` is the row as a spreadsheet shows it. `problem` is empty if the row could be read."""

    number: int
    players: tuple[str, ...]
    name: str = ""
    seed: int | None = None
    problem: str = ""


def read_entrants(data: bytes) -> list[EntrantRow]:
    if len(data) > MAX_BYTES:
        raise UnreadableSheet(f"The file is larger than {MAX_BYTES // 1024} KB.")
    # Damage in a title or a column of notes does no harm; in a cell that is used, it is reported.
    text = data.decode("utf-8-sig", errors="replace")
    # The added empty row is swallowed only by a quote that is never closed.
    rows = max((_split(f"{text}\n\n", delimiter) for delimiter in DELIMITERS), key=_best_header_width)
    if not _best_header_width(rows):
        raise UnreadableSheet(
            "No header row was found. Save the sheet as CSV UTF-8, with a column headed 'player'."
        )
    if rows[-1]:
        raise UnreadableSheet(f'Row {len(rows)} opens a quote (") that is never closed.')
    header = max(range(len(rows)), key=lambda index: _header_width(rows[index]))
    columns = _columns(rows[header])
    if repeated := [column for column in COLUMNS if columns.count(column) > 1]:
        raise UnreadableSheet(f"Row {header + 1} has more than one '{repeated[0]}' column. Keep one.")
    entrants = [
        _entrant(number, columns, cells)
        for number, cells in enumerate(rows[header + 1 :], start=header + 2)
        if any(cells) and cells != rows[header]
    ]
    if not entrants:
        raise UnreadableSheet("There are no entrants below the header row.")
    return entrants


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
    return [[_clean(cell) for cell in row] for row in reader]


def _clean(cell: str) -> str:
    cell = " ".join(re.sub("[\u200b\ufeff]", "", cell).split())
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


def _columns(cells: Sequence[str]) -> list[str]:
    columns = [_COLUMN_BY_HEADING.get(re.sub(r"[ _.:*-]", "", cell).casefold(), "") for cell in cells]
    free = next((column for column in ("player", "name") if column not in columns), "")
    return [free if column == "either" else column for column in columns]


def _header_width(cells: Sequence[str]) -> int:
    columns = set(_columns(cells)) - {""}
    return len(columns) if columns & {"player", "name"} else 0


def _best_header_width(rows: Sequence[Sequence[str]]) -> int:
    return max(map(_header_width, rows), default=0)


def _entrant(number: int, columns: Sequence[str], cells: Sequence[str]) -> EntrantRow:
    row = dict.fromkeys(COLUMNS, "") | {c: cell for c, cell in zip(columns, cells, strict=False) if c}
    if "player" not in columns:
        row["player"], row["name"] = row["name"], ""
    seed = _SEED.fullmatch(row["seed"])
    problem = ""
    if any("\ufffd" in cell or "\0" in cell for cell in row.values()):
        problem = "It has characters that cannot be read. Save the sheet as CSV UTF-8."
    elif any(cells[len(columns) :]):
        problem = "It has more cells than the header. Put one entrant on each row."
    elif not row["player"]:
        problem = "It names no player."
    elif row["seed"] and not (seed and int(seed[1])):
        problem = f"The seed '{row['seed'][:20]}' is not a whole number from 1 to 9999."
    players = tuple(filter(None, (row["player"], row["partner"])))
    return EntrantRow(number, players, row["name"], int(seed[1]) if seed else None, problem)
