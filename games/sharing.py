"""Whose game a worker takes next. It reads no clock and no database.

Games of ladders and tournaments go before friendly ones. Within each of the two, the party that has lately
had the least of the worker goes first, so an account with one game does not wait for another's hundred.
"""

from collections.abc import Collection
from typing import NamedTuple

HALF_LIFE_SECONDS = 5.0
# While both kinds wait, a friendly game follows so many of the others. A busy ladder must not stop them.
ORGANISED_IN_A_ROW = 3
_NEGLIGIBLE_SECONDS = 1e-4


class Party(NamedTuple):
    """Games that share one place in a queue. Those that the site's visitors watch have no account."""

    is_organised: bool
    account: int | None
    is_attended: bool  # Somebody besides the house bots is still playing.
    is_tournament: bool = False  # Only the queue of hosted turns tells them from ladders.


class Shares:
    """What one worker process has spent on each party. If each process is fair, so are they together."""

    def __init__(self) -> None:
        self._used: dict[Party, float] = {}
        self._aged_at = 0.0
        self._overtakings = 0

    def choose(self, waiting: Collection[Party]) -> Party:
        """Of equals, the first."""
        organised = [party for party in waiting if party.is_organised]
        friendly = [party for party in waiting if not party.is_organised]
        if organised and friendly and self._overtakings < ORGANISED_IN_A_ROW:
            self._overtakings += 1
            friendly = []
        else:
            self._overtakings = 0
        return self.least_served(friendly or organised)

    def least_served(self, parties: Collection[Party]) -> Party:
        return min(parties, key=lambda party: self._used.get(party, 0))

    def charge(self, party: Party, seconds: float, now: float) -> None:
        if now - self._aged_at >= 1:
            kept = 0.5 ** ((now - self._aged_at) / HALF_LIFE_SECONDS)
            aged = ((each, used * kept) for each, used in self._used.copy().items())
            self._used = {each: used for each, used in aged if used > _NEGLIGIBLE_SECONDS}
            self._aged_at = now
        self._used[party] = self._used.get(party, 0) + seconds


class Allowance:
    """So many steps a second, within a share of the time. A little may be saved up, and taken at once."""

    SHARE_OF_TIME = 0.25
    BURST_SECONDS = 0.5

    def __init__(self, rate: float) -> None:
        self._rate, self._spent_until = rate, 0.0

    def has_room(self, now: float) -> bool:
        return self._spent_until <= now

    def spend(self, seconds: float, now: float) -> None:
        cost = max(1 / self._rate, seconds / self.SHARE_OF_TIME)
        self._spent_until = max(self._spent_until, now - self.BURST_SECONDS) + cost
