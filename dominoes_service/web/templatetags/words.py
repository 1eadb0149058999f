from datetime import datetime

from django import template
from django.utils import timezone
from django.utils.timesince import timesince

from dominoes_service.web import wording
from games.models import Game
from ladders.models import Ladder

register = template.Library()
register.filter(wording.variant_title)
register.filter(wording.describe_ending)
register.filter(wording.duration)


@register.filter
def ladder_title(ladder: Ladder) -> str:
    return ladder.name or wording.variant_title(ladder.slug)


@register.filter
def spaced(name: str) -> str:
    return name.replace("_", " ").replace("-", " ")


@register.filter
def tie_break_title(name: str) -> str:
    return "Sonneborn–Berger" if name == "sonneborn_berger" else spaced(name).capitalize()


@register.filter
def is_under(path: str, section: str) -> bool:
    return f"{path}/".startswith(f"{section}/")


@register.filter
def awaited_action(game: Game, name: str) -> str:
    """What the game wants of this person, if anything."""
    seat = next((seat for seat in game.seating if name and seat.name == name), None)
    if seat is None or game.is_over:
        return ""
    return "invited" if not seat.taken else "your turn" if seat.number == game.to_move else ""


@register.filter
def option_value(value: object) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else spaced(str(value))


@register.filter
def ago(moment: datetime) -> str:
    return (
        "just now" if (timezone.now() - moment).total_seconds() < 60 else f"{timesince(moment, depth=1)} ago"
    )


@register.filter
def sides(game: Game) -> list[tuple[str, int | None, bool]]:
    """Each side's name and score, and whether it won. Until partners are drawn, each seat's."""
    if game.awaits_partners:
        return [(wording.seat_name(game.seating, seat.number), None, False) for seat in game.seating]
    scores = game.state.scores if game.position else [None] * game.rules.sides
    return [
        (wording.side_name(game.seating, side), score, bool(game.result and game.result["ranks"][side] == 1))
        for side, score in enumerate(scores)
    ]


@register.filter
def footnote(game: Game) -> str:
    """What a list must add to a game's sides and scores."""
    if game.awaits_partners:
        return "" if game.is_over else "Partners are drawn at the start"
    causes = (seat for seat in game.seating if seat.caused_forfeit)
    return "; ".join(wording.describe_forfeit(game.seating, seat) for seat in causes)
