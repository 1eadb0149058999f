import sys
from collections import Counter, defaultdict
from collections.abc import Collection

from accounts.models import Player
from games.models import Reservation, Seat

UNLIMITED = sys.maxsize


def room_of(players: Collection[Player], organiser: str = "") -> dict[int, int]:
    """By player id, how many more of this organiser's games each can be seated in now."""
    bots = [player.pk for player in players if player.capacity is not None]
    live: defaultdict[int, Counter[str]] = defaultdict(Counter)
    seats = Seat.objects.filter(player__in=bots, taken=True, ended_at=None)
    for bot, label in seats.values_list("player", "game__organiser"):
        live[bot][label] += 1
    kept_free: defaultdict[int, set[str]] = defaultdict(set)
    for bot, label in Reservation.objects.filter(player__in=bots).values_list("player", "organiser"):
        if not live[bot][label]:
            kept_free[bot].add(label)

    def room(player: Player) -> int:
        if player.capacity is None:
            return UNLIMITED
        free = max(0, player.capacity - live[player.pk].total())
        # A holder may always use its seat, or two events would lock each other out of a small bot.
        own = min(free, organiser in kept_free[player.pk])
        return max(own, free - len(kept_free[player.pk] - {organiser}))

    return {player.pk: room(player) for player in players}
