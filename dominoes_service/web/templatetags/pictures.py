from collections.abc import Sequence
from functools import cache
from typing import Any

from django import template
from django.utils.safestring import SafeString

from dominoes_kit import engine
from dominoes_service.web.drawing import cribbage, layout, tiles
from dominoes_service.web.example_positions import example

register = template.Library()

CANVASES = {"wide": layout.WIDE, "narrow": layout.NARROW}


@register.simple_tag
def loose_tile(tile: engine.Tile | None, upright: bool = True) -> SafeString:
    return tiles.loose_tile((tile.high, tile.low) if tile else None, upright=upright)


@register.simple_tag
def laid_tiles(view: engine.View, canvas: str) -> SafeString:
    """The table of a view, with a place to click at each end that its seat can play on."""
    opening = view.table.opening
    if opening is None:
        return SafeString()
    arms = {str(end): [_halves(move) for move in arm] for end, arm in view.table.arms.items()}
    played = [made.move.tile for made in view.moves if made.move.tile]
    centre = (opening.high, opening.low)
    if view.rules.layout == "spinner":
        spinner = next((tile for tile in played if tile.is_double), opening)
        centre, arms = layout.recentre((spinner.high, spinner.low), centre, {"up": [], "down": [], **arms})
    return tiles.table(
        centre,
        arms,
        CANVASES[canvas],
        crosswise=view.rules.layout != "matador",
        newest=(played[-1].high, played[-1].low) if played else None,
        slots={move.end for move in view.legal_moves if move.end},
    )


@register.simple_tag
@cache
def variant_picture(name: str) -> SafeString:
    return laid_tiles(example(name), "narrow")


@register.inclusion_tag("web/game/cribbage.html")
def cribbage_board(scores: Sequence[int], target: int) -> dict[str, Any]:
    return {"board": cribbage.board(scores, target)}


def _halves(move: engine.Move) -> layout.Halves:
    assert move.touching is not None
    assert move.exposed is not None
    return move.touching, move.exposed
