"""Whose hosted turn a worker takes next. It reads no clock and no database."""

from collections.abc import Collection
from operator import attrgetter

from games.sharing import Party, Shares

# Each kind of game, and its share of the time that the kinds before it leave. Friendly games have the rest.
_PRECEDENCE = ((attrgetter("is_tournament"), 0.9), (attrgetter("is_organised"), 0.75))


class TournamentsFirst(Shares):
    """It goes by time and not by steps, because one bot's decision may last a thousand times another's."""

    def choose(self, waiting: Collection[Party]) -> Party:
        used = self._used
        for is_of_kind, share in _PRECEDENCE:
            first = [party for party in waiting if is_of_kind(party)]
            waiting = [party for party in waiting if not is_of_kind(party)]
            left = {party: seconds for party, seconds in used.items() if not is_of_kind(party)}
            if first and not (waiting and sum(left.values()) < (1 - share) * sum(used.values())):
                return self.least_served(first)
            used = left
        return self.least_served(waiting)
