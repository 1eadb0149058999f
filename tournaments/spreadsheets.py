"""A spreadsheet of entrants."""

import re
from dataclasses import dataclass

from dominoes_base.spreadsheets import Layout, Row, read_rows

MAX_BYTES = 64 * 1024

_LAYOUT = Layout(
    row_is="entrant",
    headings={
        "player": ("player", "player1", "playername", "bot", "botname", "username"),
        "partner": ("partner", "player2", "partnername"),
        "name": ("pair", "pairname", "team", "teamname"),
        "seed": ("seed", "seeding"),
    },
    vague_headings=dict.fromkeys(("name", "entrant"), ("player", "name")),
    key_columns=("player", "name"),
    max_bytes=MAX_BYTES,
)
_SEED = re.compile(r"(\d{1,4})(?:[.,]0{0,2})?")


@dataclass(frozen=True)
class EntrantRow:
    """`number` is the row as a spreadsheet shows it. `problem` is empty if the row could be read."""

    number: int
    players: tuple[str, ...]
    name: str = ""
    seed: int | None = None
    problem: str = ""


def read_entrants(data: bytes) -> list[EntrantRow]:
    return [_entrant(row) for row in read_rows(data, _LAYOUT)]


def _entrant(row: Row) -> EntrantRow:
    cells = dict.fromkeys(_LAYOUT.headings, "") | dict(row.cells)
    if "player" not in row.cells:
        cells["player"], cells["name"] = cells["name"], ""
    seed = _SEED.fullmatch(cells["seed"])
    problem = ""
    if not cells["player"]:
        problem = "It names no player."
    elif cells["seed"] and not (seed and int(seed[1])):
        problem = f"The seed '{cells['seed'][:20]}' is not a whole number from 1 to 9999."
    players = tuple(filter(None, (cells["player"], cells["partner"])))
    return EntrantRow(
        row.number, players, cells["name"], int(seed[1]) if seed else None, row.problem or problem
    )
