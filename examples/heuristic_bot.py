"""A bot made of rules of thumb. It plays every variant, but its rules suit those where ends match.

dominoes arena examples/heuristic_bot.py greedy --variant block
"""

from dominoes_kit import Move, View


def choose(view: View) -> Move:
    next_seat = (view.seat + 1) % view.rules.players
    their_tiles = set(view.unseen) - view.lacks(next_seat)

    def merit(move: Move) -> float:
        if move.tile is None:
            return float("-inf")
        left_open = [move.exposed if end == move.end else view.ends[end] for end in view.open_ends]
        numbers = left_open or [move.tile.high, move.tile.low]

        def fitting(tiles) -> int:
            return sum(any(number in tile for number in numbers) for tile in tiles if tile != move.tile)

        return (
            4 * view.points(move)
            + move.tile.pips  # Pips left in the hand count against us.
            + 10 * move.tile.is_double  # Doubles are the hardest tiles to get rid of.
            + 3 * fitting(view.hand or ())  # Keep a way to play next turn,
            - 4 * fitting(their_tiles)  # and leave the next seat as few as possible.
        )

    return max(view.legal_moves, key=merit)
