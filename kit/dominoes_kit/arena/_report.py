import math
from collections import Counter
from typing import Any

from dominoes_kit.arena._sets import Effort, Plan, PlayedSet
from dominoes_kit.arena._statistics import Estimate, SetScores, Verdict


class Report:
    """How the first bot has done so far.

    With more than two sides, each game gives one win, tie or loss against each rival side.
    """

    def __init__(self, plan: Plan, sprt: float | None) -> None:
        self.rules = plan.rules
        self.bots = plan.names
        self.seed = plan.seed
        self.sprt = sprt
        self._scores = SetScores()
        self._outcomes: Counter[float] = Counter()
        self._efforts = [Effort() for _ in plan.bots]

    def _add(self, played: PlayedSet) -> None:
        self._scores.add(sum(played.outcomes) / len(played.outcomes))
        self._outcomes.update(played.outcomes)
        for total, effort in zip(self._efforts, played.efforts, strict=True):
            total.add(effort)

    @property
    def sets(self) -> int:
        return self._scores.count

    @property
    def games(self) -> int:
        return self.sets * self.rules.sides

    @property
    def wins(self) -> int:
        return self._outcomes[1]

    @property
    def ties(self) -> int:
        return self._outcomes[0.5]

    @property
    def losses(self) -> int:
        return self._outcomes[0]

    @property
    def win_rate(self) -> Estimate:
        """A tie counts as half."""
        return self._scores.win_rate()

    @property
    def elo(self) -> Estimate:
        """Infinite where the win rate is 0 or 1."""
        return self._scores.elo()

    @property
    def verdict(self) -> Verdict:
        return self._scores.verdict() if self.sprt is None else self._scores.sequential_verdict(self.sprt)

    @property
    def faults(self) -> tuple[int, ...]:
        """By bot, how often it raised or chose an illegal move, and a random one was made for it."""
        return tuple(effort.faults for effort in self._efforts)

    @property
    def first_faults(self) -> tuple[str | None, ...]:
        """By bot, the traceback and the position of its first fault."""
        return tuple(effort.first_fault for effort in self._efforts)

    @property
    def cpu_per_decision(self) -> tuple[float, ...]:
        """By bot, in seconds. This alone differs between runs with one seed."""
        return tuple(effort.cpu_seconds / max(effort.decisions, 1) for effort in self._efforts)

    def to_json(self) -> dict[str, Any]:
        """Everything that a seed repeats. JSON has no infinity, so an unbounded Elo figure is null."""
        return {
            "format": 1,
            "bots": list(self.bots),
            "variant": self.rules.variant,
            "players": self.rules.players,
            "options": self.rules.options,
            "seed": self.seed,
            "sprt": self.sprt,
            "sets": self.sets,
            "games": self.games,
            "wins": self.wins,
            "ties": self.ties,
            "losses": self.losses,
            "win_rate": _estimate_to_json(self.win_rate),
            "elo": _estimate_to_json(self.elo),
            "verdict": self.verdict,
            "faults": list(self.faults),
        }


def _estimate_to_json(estimate: Estimate) -> dict[str, float | None]:
    return {
        name: round(value, 4) if math.isfinite(value) else None for name, value in estimate._asdict().items()
    }
