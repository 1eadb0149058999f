from abc import ABC, abstractmethod

from tournaments.history import History, Pairing
from tournaments.standings import TIE_BREAKS, Standing, rank_entrants

MAX_ENTRANTS = 512


class Format(ABC):
    """A way of pairing rounds. Every method is a pure function of the history."""

    most_entrants = MAX_ENTRANTS
    bye_points = 1
    tie_breaks: tuple[str, ...] = TIE_BREAKS
    seats_larger_tables = False
    eliminates = False
    pairs_by_results = True

    @abstractmethod
    def round_count(self, history: History) -> int:
        """How many rounds the event has in all, as far as can be known."""

    @abstractmethod
    def pair(self, history: History) -> list[Pairing]:
        """The next round of an event that is not over."""

    def contenders(self, history: History) -> list[int]:
        """The entrants who may still be given a match."""
        return history.active

    def is_over(self, history: History) -> bool:
        return history.rounds_played >= self.round_count(history) or len(history.active) < history.sides

    def standings(self, history: History) -> list[Standing]:
        return rank_entrants(history, self.bye_points)
