"""A dominoes bot. The kit calls `choose` for each decision."""

from dominoes_kit import Move, View


def choose(view: View) -> Move:
    """One of `view.legal_moves`. To explain it in the replay, return `(move, "a note")`."""
    assert view.seat is not None  # Only a spectator has no seat.
    next_seat = (view.seat + 1) % view.rules.players
    could_hold = set(view.unseen) - view.lacks(next_seat)

    def worth(move: Move) -> int:
        """Score, shed pips, and leave a number that the next seat is unlikely to match."""
        if move.tile is None:
            return -1000
        exposed = move.tile.low if move.exposed is None else move.exposed
        answers = sum(exposed in tile for tile in could_hold)
        return 4 * view.points(move) + move.tile.pips + 6 * move.tile.is_double - 2 * answers

    return max(view.legal_moves, key=worth)
