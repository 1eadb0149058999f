"""Positions as lines of text."""

from collections.abc import Iterable

from dominoes_kit.engine import End, Table, Tile, View


def format_table(table: Table) -> list[str]:
    """The line from left to right with the opening tile in brackets, then any other arm from the middle."""
    if table.opening is None:
        return ["table: empty"]
    arms = {end: [f"{move.touching}-{move.exposed}" for move in arm] for end, arm in table.arms.items()}
    left = [halves[::-1] for halves in reversed(arms.pop(End.LEFT))]
    line = " ".join([*left, f"[{table.opening}]", *arms.pop(End.RIGHT)])
    return [f"table: {line}", *(f"{end}: {' '.join(arm)}" for end, arm in arms.items() if arm)]


def format_tiles(tiles: Iterable[Tile | None]) -> str:
    return " ".join("?-?" if tile is None else str(tile) for tile in tiles)


def format_view(view: View) -> list[str]:
    held = view.hand or ()
    return [
        f"{view.variant}, hand {view.hand_number}, turn {view.turn}, seat {view.seat} to move",
        f"scores: {list(view.scores)}, tiles held: {list(view.hand_sizes)}, boneyard: {view.boneyard}",
        *format_table(view.table),
        f"row: {format_tiles(view.rows[view.seat or 0])}" if view.rows else f"hand: {format_tiles(held)}",
        f"legal moves: {' '.join(map(str, view.legal_moves))}",
    ]
