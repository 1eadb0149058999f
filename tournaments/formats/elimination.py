from collections import defaultdict

from tournaments.formats.base import Format
from tournaments.history import FINAL, LOSERS, WINNERS, History, Pairing
from tournaments.standings import Standing, rank_entrants


class SingleElimination(Format):
    """A fixed bracket in which the best seeds have the byes and meet as late as can be."""

    tie_breaks = ()
    eliminates = True
    lives = 1

    def round_count(self, history: History) -> int:
        return _depth(history)

    def contenders(self, history: History) -> list[int]:
        defeats = _defeats(history)
        return [entrant for entrant in history.active if len(defeats[entrant]) < self.lives]

    def is_over(self, history: History) -> bool:
        # A lone survivor is walked to the end of the bracket, so that it can be drawn whole.
        left = self.contenders(history)
        return len(left) < 2 and not _winners_round(history)

    def pair(self, history: History) -> list[Pairing]:
        return _winners_round(history)

    def standings(self, history: History) -> list[Standing]:
        defeats = _defeats(history)
        progress = dict.fromkeys(history.entrants, 0)
        for result in history.results:
            for entrant in result.pairing.entrants:
                knocked_out = defeats[entrant][self.lives - 1 :] == [result.round]
                progress[entrant] = 2 * result.round + (not knocked_out)
        progress.update(dict.fromkeys(self.contenders(history), 2 * history.rounds_played + 2))
        return rank_entrants(history, self.bye_points, progress)


class DoubleElimination(SingleElimination):
    """Beside the winners' bracket, everyone with one defeat plays each round.

    The losers' bracket has no fixed slots, so it takes any number of entrants: two from a match that
    both lost, none from a bye.
    """

    lives = 2

    def round_count(self, history: History) -> int:
        """Counts a replayed final only once it is due."""
        defeats = _defeats(history)
        contenders = self.contenders(history)
        unbeaten = sum(not defeats[entrant] for entrant in contenders)
        beaten = len(contenders) - unbeaten
        rounds = history.rounds_played
        while beaten > 1 or (unbeaten and rounds < _depth(history)):
            dropping = unbeaten // 2
            if rounds == 0:
                dropping = max(unbeaten - 2 ** _depth(history) // 2, 0)
            unbeaten, beaten = unbeaten - dropping, (beaten + 1) // 2 + dropping
            rounds += 1
        return rounds + (unbeaten > 0 and beaten > 0)

    def pair(self, history: History) -> list[Pairing]:
        defeats = _defeats(history)
        contenders = self.contenders(history)
        beaten = [entrant for entrant in contenders if defeats[entrant]]
        winners = _winners_round(history)
        if not winners and len(contenders) == 2:
            last = history.results[-1].pairing
            if last.bracket == FINAL:
                return [Pairing(last.entrants[::-1], FINAL)]
            if len(beaten) == 1:
                return [Pairing(tuple(sorted(contenders, key=beaten.count)), FINAL)]
        newest_first = sorted(beaten, key=lambda entrant: -defeats[entrant][0])
        return winners + _losers_round(newest_first, history)


def _depth(history: History) -> int:
    return max(history.entrant_count - 1, 0).bit_length()


def _defeats(history: History) -> dict[int, list[int]]:
    """The rounds that each entrant lost."""
    defeats = defaultdict(list)
    for result in history.results:
        for entrant, rank in zip(result.pairing.entrants, result.ranks, strict=True):
            if rank > 1:
                defeats[entrant].append(result.round)
    return defeats


def _bracket_order(depth: int) -> list[int]:
    order = [1]
    for _ in range(depth):
        order = [seed for better in order for seed in (better, 2 * len(order) + 1 - better)]
    return order


def _winners_round(history: History) -> list[Pairing]:
    if history.rounds_played >= _depth(history):
        return []
    defeats = _defeats(history)
    unbeaten = {entrant for entrant in history.active if not defeats[entrant]}
    order = _bracket_order(_depth(history))
    span = 2 ** (history.rounds_played + 1)
    branches = [order[start : start + span] for start in range(0, len(order), span)]
    return [
        Pairing(entrants, WINNERS, position)
        for position, branch in enumerate(branches)
        if (entrants := tuple(entrant for entrant in branch if entrant in unbeaten))
    ]


def _losers_round(newest_first: list[int], history: History) -> list[Pairing]:
    """Newcomers meet survivors, where possible ones that they have not met."""
    if len(newest_first) < 2:
        return []
    waiting = list(newest_first)
    resting = []
    if len(waiting) % 2:
        rested = [r.pairing.entrants for r in history.results if r.pairing.bracket == LOSERS]
        bye = min(waiting, key=lambda entrant: rested.count((entrant,)))
        waiting.remove(bye)
        resting.append((bye,))
    meetings = history.meetings()
    tables: list[tuple[int, ...]] = []
    while waiting:
        entrant = waiting.pop(0)
        opponent = min(reversed(waiting), key=lambda other: meetings[entrant, other])
        waiting.remove(opponent)
        tables.append((entrant, opponent))
    return [Pairing(entrants, LOSERS, position) for position, entrants in enumerate([*tables, *resting])]
