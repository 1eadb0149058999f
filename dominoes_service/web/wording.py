"""What happens in a game, in words."""

from collections.abc import Sequence

from django.template.defaultfilters import pluralize

from dominoes_kit import engine
from dominoes_service.web.drawing.tiles import spoken
from games.models import Game, Seat


def variant_title(name: str) -> str:
    return name.replace("-", " ").title().replace(" And ", " and ")


def side_name(seats: Sequence[Seat], side: int) -> str:
    return " & ".join(seat.name or "open seat" for seat in seats if seat.side == side)


def move_told(seats: Sequence[Seat], made: engine.MadeMove) -> str:
    move = made.move
    if move.tile:
        tile = spoken((move.tile.high, move.tile.low))
        deed = f"played {tile}, {move.end}" if move.end else f"opened with {tile}"
    elif made.tile:
        deed = f"{'flipped' if move is engine.FLIP else 'drew'} {spoken((made.tile.high, made.tile.low))}"
    else:
        deed = "drew a tile" if move is engine.DRAW else "passed"
    scored = f", for {made.points}" if made.points else ""
    late = " (out of time)" if made.by == "timeout" else ""
    return f"{seats[made.seat].name} {deed}{scored}{late}."


def hand_told(seats: Sequence[Seat], result: engine.HandResult) -> str:
    if result.ending == "stopped":
        return "The hand was not played out."
    if result.winner is None:
        return "Blocked, with a tie for the fewest pips: nobody scores."
    award = f"{result.award} point{pluralize(result.award)} to {side_name(seats, result.winner)}"
    return f"Domino! {award}." if result.ending == "domino" else f"Blocked: {award}, for the fewest pips."


def game_told(game: Game) -> str:
    """How a game that is over ended."""
    if game.result is None:
        return "This game was aborted."
    winners = [side_name(game.seating, side) for side, rank in enumerate(game.result["ranks"]) if rank == 1]
    if len(winners) > 1:
        return f"A tie between {' and '.join(winners)}."
    verb = "wins" if game.rules.sides == game.rules.players else "win"
    if game.result["ending"] == "forfeit":
        return f"{winners[0]} {verb} by forfeit."
    return f"{winners[0]} {verb}, {' to '.join(map(str, sorted(game.result['scores'], reverse=True)))}."


def duration(seconds: float) -> str:
    for size, unit in ((3600, "h"), (60, "min")):
        if seconds >= size and seconds % size == 0:
            return f"{seconds / size:g} {unit}"
    return f"{seconds:g} s"
