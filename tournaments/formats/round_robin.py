from tournaments.formats.base import Format
from tournaments.history import History, Pairing


def rounds_to_meet_everyone(entrant_count: int) -> int:
    return entrant_count if entrant_count % 2 else max(entrant_count - 1, 0)


class RoundRobin(Format):
    """Berger's tables: the last seed stays put while the others go round a circle."""

    most_entrants = 64
    bye_points = 0
    pairs_by_results = False

    def round_count(self, history: History) -> int:
        return rounds_to_meet_everyone(history.entrant_count)

    def pair(self, history: History) -> list[Pairing]:
        circle = self.round_count(history)
        played = history.rounds_played
        # Half a turn a round makes each entrant open every other match.
        top = played * (circle + 1) // 2 % circle
        # With an odd field the fixed seed is nobody, and meeting it is the bye.
        fixed = circle + 1
        tables = [(fixed, top + 1) if played % 2 else (top + 1, fixed)]
        tables += [((top + step) % circle + 1, (top - step) % circle + 1) for step in range(1, fixed // 2)]
        active = set(history.active)
        present = [tuple(entrant for entrant in table if entrant in active) for table in tables]
        byes_last = sorted(filter(None, present), key=len, reverse=True)
        return [Pairing(entrants, position=position) for position, entrants in enumerate(byes_last)]
