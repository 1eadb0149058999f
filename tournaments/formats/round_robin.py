from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from tournaments.formats.base import Format
from tournaments.history import Fixture, History, Pairing
from tournaments.standings import Standing


def rounds_to_meet_everyone(entrant_count: int) -> int:
    return entrant_count if entrant_count % 2 else max(entrant_count - 1, 0)


class RoundRobin(Format):
    """Berger's tables give each match its round, but a match waits only for its own entrants."""

    most_entrants = 64
    bye_points = 0
    pairs_by_results = False

    def round_count(self, history: History) -> int:
        return rounds_to_meet_everyone(history.entrant_count)

    def due(self, history: History) -> list[Fixture]:
        active = set(history.active)
        if len(active) < 2 and not history.walkovers:
            return []
        placed = {(each.round, entrant) for each in history.fixtures for entrant in each.pairing.entrants}
        positions = Counter[int]()
        for each in history.fixtures:
            positions[each.round] = max(positions[each.round], each.pairing.position + 1)
        busy = {entrant for each in history.undecided for entrant in each.pairing.entrants}
        behind: set[int] = set()
        due = []
        for number, table in _schedule(history.entrant_count):
            if any((number, entrant) in placed for entrant in table):
                continue
            if not active.issuperset(table):
                is_due = history.walkovers and len(table) == 2
            elif len(table) == 1:
                is_due = table[0] not in busy and table[0] not in behind
            else:
                is_due = busy.isdisjoint(table)
                (busy if is_due else behind).update(table)
            if is_due:
                due.append(Fixture(number, Pairing(table, position=positions[number])))
                positions[number] += 1
        return due

    def follows_from(self, later: Fixture, earlier: Fixture) -> bool:
        return False

    def standings(self, history: History) -> list[Standing]:
        """Not everyone got to play an entrant who left early, so nobody's scores against it break a tie."""
        results = tuple(
            each if history.left_early.isdisjoint(each.pairing.entrants) else replace(each, scores=())
            for each in history.results
        )
        return super().standings(replace(history, results=results) if history.walkovers else history)


def _schedule(entrant_count: int) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Each round's tables, the bye last. The last seed stays put while the others go round a circle."""
    circle = rounds_to_meet_everyone(entrant_count)
    # With an odd field the fixed seed is nobody, and meeting it is the bye.
    fixed = circle + 1
    for played in range(circle):
        # Half a turn a round makes each entrant open every other match.
        top = played * (circle + 1) // 2 % circle
        if fixed == entrant_count:
            yield played + 1, (fixed, top + 1) if played % 2 else (top + 1, fixed)
        for step in range(1, fixed // 2):
            yield played + 1, ((top + step) % circle + 1, (top - step) % circle + 1)
        if fixed > entrant_count:
            yield played + 1, (top + 1,)
