"""What happens in a game, in words."""

from collections.abc import Sequence

from django.template.defaultfilters import pluralize

from dominoes_kit import engine
from dominoes_service.web.drawing.tiles import spoken
from games.models import Game, Seat


def variant_title(name: str) -> str:
    return name.replace("-", " ").title().replace(" And ", " and ")


def seat_name(seats: Sequence[Seat], number: int) -> str:
    """A house bot may fill several seats, which are then told apart by number."""
    name = seats[number].name
    is_shared = sum(seat.name == name for seat in seats) > 1
    return f"{name} #{number + 1}" if name and is_shared else name or "open seat"


def side_name(seats: Sequence[Seat], side: int) -> str:
    return " & ".join(seat_name(seats, seat.number) for seat in seats if seat.side == side)


def describe_move(seats: Sequence[Seat], made: engine.MadeMove) -> str:
    move = made.move
    if move.tile:
        tile = spoken((move.tile.high, move.tile.low))
        what = f"played {tile}, {move.end}" if move.end else f"opened with {tile}"
    elif made.tile:
        what = f"{'flipped' if move is engine.FLIP else 'drew'} {spoken((made.tile.high, made.tile.low))}"
    else:
        what = "drew a tile" if move is engine.DRAW else "passed"
    scored = f", for {made.points}" if made.points else ""
    late = " (out of time)" if made.by == "timeout" else ""
    return f"{seat_name(seats, made.seat)} {what}{scored}{late}."


def describe_hand(seats: Sequence[Seat], result: engine.HandResult) -> str:
    if result.ending == "stopped":
        return "The hand was not played out."
    if result.winner is None:
        return "Blocked, with a tie for the fewest pips: nobody scores."
    award = f"{result.award} point{pluralize(result.award)} to {side_name(seats, result.winner)}"
    return f"Domino! {award}." if result.ending == "domino" else f"Blocked: {award}, for the fewest pips."


def describe_ending(game: Game) -> str:
    """How a game that is over ended."""
    if game.result is None:
        return "This game was aborted."
    winners = [side_name(game.seating, side) for side, rank in enumerate(game.result["ranks"]) if rank == 1]
    if len(winners) > 1:
        return f"A tie between {' and '.join(winners)}."
    verb = "wins" if game.rules.sides == game.rules.players else "win"
    if game.result["ending"] == "forfeit":
        return f"{winners[0]} {verb} by forfeit."
    scores = game.result["scores"]
    (_, best), *others = sorted(zip(game.result["ranks"], scores, strict=True))
    return f"{winners[0]} {verb}" + (f", {best} to {others[0][1]}." if len(others) == 1 else f" with {best}.")


def duration(seconds: float) -> str:
    for size, unit in ((3600, "h"), (60, "min")):
        if seconds >= size and seconds % size == 0:
            return f"{seconds / size:g} {unit}"
    return f"{seconds:g} s"
