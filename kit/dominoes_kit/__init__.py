"""What a dominoes bot is written with. A bot is a file with one function:

def choose(view: View) -> Move:
    return view.legal_moves[0]
"""

from dominoes_kit.engine import DRAW, FLIP, PASS, TILES, End, Move, Tile, View

__all__ = ["DRAW", "FLIP", "PASS", "TILES", "End", "Move", "Tile", "View"]
