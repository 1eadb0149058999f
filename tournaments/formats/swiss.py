from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import groupby

from tournaments.formats.base import Format
from tournaments.history import Fixture, History, Pairing

Meetings = Counter[tuple[int, int]]

# Matching is cubic, so it first looks only this far down the order for each entrant's opponent.
FIRST_REACH = 16


def default_rounds(entrant_count: int) -> int:
    return max(entrant_count - 1, 1).bit_length()


class Swiss(Format):
    """Like meets like. A rematch is a cost and never a bar, so every round can be paired."""

    seats_larger_tables = True
    whole_rounds = True

    def round_count(self, history: History) -> int:
        return history.swiss_rounds or default_rounds(history.entrant_count)

    def is_over(self, history: History) -> bool:
        is_last = history.rounds_played >= self.round_count(history) or len(history.active) < history.sides
        return is_last and not history.undecided

    def due(self, history: History) -> list[Fixture]:
        if history.undecided or self.is_over(history):
            return []
        return [Fixture(history.rounds_played + 1, pairing) for pairing in self.pair(history)]

    def pair(self, history: History) -> list[Pairing]:
        """The next round. There is no draw to keep a place in, so those who have left are not in it."""
        active = set(history.active)
        points = {row.entrant: row.points for row in self.standings(history) if row.entrant in active}
        byes = history.byes()
        lowest_first = list(points)[::-1]
        resting = sorted(lowest_first, key=lambda entrant: byes[entrant])[: len(points) % history.sides]
        ranked = [entrant for entrant in points if entrant not in resting]
        order = _ideal_order(ranked, points, history.sides)
        leads = _leads(history)
        if history.sides == 2:
            tables = _match(order, points, history.meetings(), leads)
        else:
            tables = _group(order, points, history.meetings(), history.sides)
        place = {entrant: index for index, entrant in enumerate(ranked)}
        tables.sort(key=lambda table: min(place[entrant] for entrant in table))
        seated = []
        for position, table in enumerate(tables):
            # Between equal claims to open, the better placed gets it at every other table.
            by_place = sorted(table, key=place.__getitem__, reverse=position % 2 == 1)
            seated.append(tuple(sorted(by_place, key=lambda entrant: leads[entrant])))
        seated += [(entrant,) for entrant in resting]
        return [Pairing(entrants, position=position) for position, entrants in enumerate(seated)]


def _leads(history: History) -> Counter[int]:
    """How far each entrant is above its fair share of first seats."""
    leads: Counter[int] = Counter()
    for result in history.results:
        first, *others = result.pairing.entrants
        leads[first] += len(others)
        leads.subtract(others)
    return leads


def _ideal_order(ranked: Sequence[int], points: Mapping[int, Fraction], sides: int) -> list[int]:
    """Neighbours here are the ideal tables: in each score group the top half meets the bottom half."""
    order: list[int] = []
    group: list[int] = []
    for _, level in groupby(ranked, key=points.__getitem__):
        group += level
        tables = len(group) // sides
        for table in range(tables):
            order += group[table : tables * sides : tables]
        group = group[tables * sides :]
    return order


def _match(
    order: Sequence[int], points: Mapping[int, Fraction], meetings: Meetings, leads: Counter[int]
) -> list[list[int]]:
    """Fewest rematches, then closest scores, then fewest clashes over who opens, then the ideal order."""
    import networkx  # Slow to import, and most processes never pair a round.

    count = len(order)
    halves = [int(2 * points[entrant]) for entrant in order]
    # Each cost outweighs any sum of the lesser ones.
    clash_cost = count * count
    gap_cost = clash_cost * count * (1 + max(abs(leads[entrant]) for entrant in order))
    rematch_cost = gap_cost * count * (1 + max(halves) ** 2)

    def cost(near: int, far: int) -> int:
        one, other = order[near], order[far]
        clash = min(abs(leads[one]), abs(leads[other])) if leads[one] * leads[other] > 0 else 0
        gap = halves[near] - halves[far]
        return meetings[one, other] * rematch_cost + gap * gap * gap_cost + clash * clash_cost + far - near

    reach = FIRST_REACH
    while True:
        graph: networkx.Graph[int] = networkx.Graph()
        graph.add_weighted_edges_from(
            (order[near], order[far], -cost(near, far))
            for near in range(count)
            for far in range(near + 1, min(near + 1 + reach, count))
        )
        pairs = networkx.max_weight_matching(graph, maxcardinality=True)
        if reach >= count or not any(meetings[pair] for pair in pairs):
            return [list(pair) for pair in pairs]
        reach *= 4


def _group(
    order: Sequence[int], points: Mapping[int, Fraction], meetings: Meetings, sides: int
) -> list[list[int]]:
    """Larger tables have no exact method: swap entrants of close scores while that saves a rematch."""
    tables = [list(order[start : start + sides]) for start in range(0, len(order), sides)]

    def repeats(entrant: int, table: list[int], replacing: int) -> int:
        return sum(meetings[entrant, other] for other in table if other != replacing)

    def swap_away(entrant: int, table: list[int]) -> bool:
        here = repeats(entrant, table, entrant)
        if not here:
            return False
        swaps = []
        for number, there in enumerate(tables):
            for other in there if there is not table else ():
                before = here + repeats(other, there, other)
                change = repeats(entrant, there, other) + repeats(other, table, entrant) - before
                if change < 0:
                    swaps.append((abs(points[entrant] - points[other]), change, number, other))
        if not swaps:
            return False
        *_, number, other = min(swaps)
        table[table.index(entrant)] = other
        tables[number][tables[number].index(other)] = entrant
        return True

    while sum(swap_away(table[seat], table) for table in tables for seat in range(sides)):
        pass
    return tables
