"""Pieces of the engine's messages."""

from collections.abc import Iterable

_LONGEST_QUOTE = 40


def listed(items: Iterable[object], conjunction: str = "or") -> str:
    """`a, b or c`."""
    *rest, last = map(str, items)
    return f"{', '.join(rest)} {conjunction} {last}" if rest else last


def quoted(value: object) -> str:
    """A caller's value, made printable and cut short."""
    text = repr(value)
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…"
