from abc import ABC, abstractmethod

from tournaments.history import Fixture, History
from tournaments.standings import TIE_BREAKS, Standing, rank_entrants

MAX_ENTRANTS = 512


class Format(ABC):
    """A way of pairing matches. Every method is a pure function of the history."""

    most_entrants = MAX_ENTRANTS
    bye_points = 1
    tie_breaks: tuple[str, ...] = TIE_BREAKS
    seats_larger_tables = False
    eliminates = False
    pairs_by_results = True
    whole_rounds = False

    @abstractmethod
    def round_count(self, history: History) -> int:
        """How many rounds the event has in all, as far as can be known."""

    @abstractmethod
    def due(self, history: History) -> list[Fixture]:
        """The matches to add now. One who has left keeps its place in a fixed draw, and forfeits them."""

    def follows_from(self, later: Fixture, earlier: Fixture) -> bool:
        """Whether one match was paired from the other's result."""
        return later.round > earlier.round

    def contenders(self, history: History) -> list[int]:
        """The entrants who may still be given a match."""
        return history.active

    def is_over(self, history: History) -> bool:
        return not history.undecided and not self.due(history)

    def standings(self, history: History) -> list[Standing]:
        return rank_entrants(history, self.bye_points)
