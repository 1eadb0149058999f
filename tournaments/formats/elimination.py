from collections import defaultdict

from tournaments.formats.base import Format
from tournaments.history import FINAL, LOSERS, WINNERS, Fixture, History, Pairing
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
        left, defeats = self.contenders(history), _defeats(history)
        # A lone unbeaten entrant is walked to the end of the bracket, so that it can be drawn whole.
        is_walking = any(not defeats[entrant] for entrant in left) and not _top_of_the_bracket(history)
        return len(left) < 2 and not is_walking and not history.undecided

    def due(self, history: History) -> list[Fixture]:
        return [] if self.is_over(history) else _due_in_winners(history)

    def follows_from(self, later: Fixture, earlier: Fixture) -> bool:
        if later.round <= earlier.round or later.pairing.bracket != WINNERS:
            return later.round > earlier.round
        onward = earlier.pairing.position >> later.round - earlier.round
        return earlier.pairing.bracket == WINNERS and later.pairing.position == onward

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
    both lost, none from a bye. So each of its rounds waits for the whole of the round before.
    """

    lives = 2

    def round_count(self, history: History) -> int:
        """Counts a replayed final only once it is due."""
        defeats = _defeats(history)
        unbeaten = sum(not defeats[entrant] for entrant in history.entrants)
        beaten = sum(len(defeats[entrant]) == 1 for entrant in history.entrants)
        rounds = history.rounds_played
        while beaten > 1 or (unbeaten and rounds < _depth(history)):
            dropping = unbeaten // 2
            if rounds == 0:
                dropping = max(unbeaten - 2 ** _depth(history) // 2, 0)
            unbeaten, beaten = unbeaten - dropping, (beaten + 1) // 2 + dropping
            rounds += 1
        return rounds + (unbeaten > 0 and beaten > 0)

    def due(self, history: History) -> list[Fixture]:
        if self.is_over(history):
            return []
        winners = _due_in_winners(history)
        paired = max((each.round for each in history.fixtures if each.pairing.bracket != WINNERS), default=1)
        current = min(
            (each.round for each in (*winners, *history.undecided)), default=history.rounds_played + 1
        )
        for number in range(paired + 1, current + 1):
            if pairings := _second_chances(history.before(number)):
                return winners + [Fixture(number, pairing) for pairing in pairings]
        return winners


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


def _top_of_the_bracket(history: History) -> tuple[int, ...]:
    """Whoever won the last match of the winners' bracket."""
    last = (_depth(history), WINNERS, 0)
    return next((result.winners for result in history.results if result.slot == last), ())


def _due_in_winners(history: History) -> list[Fixture]:
    """The slots whose two feeding slots are settled."""
    outcomes: dict[tuple[int, str, int], tuple[int, ...] | None] = {
        **{each.slot: each.winners for each in history.results},
        **{each.slot: None for each in history.undecided},
    }
    # Who comes out of each slot of a round: one entrant, nobody, or None while that is not known.
    through: list[tuple[int, ...] | None] = [
        (seed,) if seed in history.entrants else () for seed in _bracket_order(_depth(history))
    ]
    due = []
    for number in range(1, _depth(history) + 1):
        feeders, through = zip(through[::2], through[1::2], strict=True), []
        for position, (one, other) in enumerate(feeders):
            slot = (number, WINNERS, position)
            if slot not in outcomes and one is not None and other is not None:
                if one + other:
                    due.append(Fixture(number, Pairing(one + other, WINNERS, position)))
                else:
                    outcomes[slot] = ()
            through.append(outcomes.get(slot))
    return due


def _second_chances(history: History) -> list[Pairing]:
    """What those with one defeat play next: a round of the losers' bracket, the final or its replay."""
    defeats = _defeats(history)
    beaten = [entrant for entrant in history.entrants if len(defeats[entrant]) == 1]
    last = history.results[-1].pairing
    if last.bracket == FINAL and sorted(last.entrants) == beaten:
        return [Pairing(last.entrants[::-1], FINAL)]
    unbeaten = [entrant for entrant in _top_of_the_bracket(history) if not defeats[entrant]]
    if unbeaten and len(beaten) == 1:
        return [Pairing((*unbeaten, *beaten), FINAL)]
    return _losers_round(sorted(beaten, key=lambda entrant: -defeats[entrant][0]), history)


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
