"""Records from a file: one, a JSON list of them, or one on each line."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from dominoes_kit.records.replay import RecordError

_WHITESPACE = re.compile(r"[\s\ufeff]*")


def read_records(path: str | Path) -> Iterator[dict[str, Any]]:
    """The file's records, unchecked. With one on each line, only one at a time is held in memory."""
    with Path(path).open(encoding="utf-8-sig") as file:
        try:
            yield from _records(file, str(path))
        except UnicodeDecodeError as error:
            raise RecordError(f"{path} is not UTF-8 text; unpack it, or save it as UTF-8") from error


def _records(file: TextIO, name: str) -> Iterator[dict[str, Any]]:
    is_empty = True
    for line_number, line in enumerate(file, 1):
        tidy = line.strip()
        is_whole = not tidy or (tidy.startswith("{") and tidy.endswith("}"))
        for value in _values(line if is_whole else line + file.read(), name, line_number):
            for record in value if isinstance(value, list) else [value]:
                if not isinstance(record, dict):
                    raise RecordError(f"{name} holds JSON that is not a record of a game")
                is_empty = False
                yield record
    if is_empty:
        raise RecordError(f"{name} holds no record")


def _values(text: str, name: str, first_line: int) -> Iterator[object]:
    decoder, position, text = json.JSONDecoder(parse_float=_number), 0, text.rstrip()
    while (gap := _WHITESPACE.match(text, position)) and gap.end() < len(text):
        try:
            value, position = decoder.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            where = f"line {first_line + error.lineno - 1}, column {error.colno}"
            is_cut = error.pos >= len(text) or error.msg.startswith("Unterminated string")
            problem = "is cut short" if is_cut else f"is not valid JSON ({error.msg.removesuffix(' at')})"
            raise RecordError(f"{name} {problem} at {where}") from error
        except (RecursionError, ValueError) as error:
            raise RecordError(f"{name} holds JSON that is not a record of a game") from error
        yield value


def _number(text: str) -> float:
    # A data frame writes 5 back as 5.0.
    number = float(text)
    return int(number) if number.is_integer() else number
