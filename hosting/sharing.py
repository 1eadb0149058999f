"""Whose hosted turn a worker takes next. It reads no clock and no database."""

from collections.abc import Collection

from games.sharing import Party, Shares

# Of a worker's time, for ladder and friendly games while a tournament's turns wait.
LEFT_FOR_OTHERS = 0.1


class TournamentsFirst(Shares):
    """It goes by time and not by steps, because one bot's decision may last a thousand times another's.

    In this queue only tournaments' parties count as organised.
    """

    def choose(self, waiting: Collection[Party]) -> Party:
        first = [party for party in waiting if party.is_organised]
        others = [party for party in waiting if not party.is_organised]
        had = sum(used for party, used in self._used.items() if not party.is_organised)
        others_are_owed = had < LEFT_FOR_OTHERS * sum(self._used.values())
        return self.least_served((others or first) if others_are_owed else (first or others))
