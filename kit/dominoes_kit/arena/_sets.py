"""Plays one set: the same deals once from each side, so that their luck cancels."""

import hashlib
import random
import sys
import time
from dataclasses import dataclass, field
from typing import Any, Self

from dominoes_kit import engine
from dominoes_kit._bot import OFFLINE_TIME_LEFT, Bot, Chooser
from dominoes_kit._botfile import load_bot
from dominoes_kit._offline import offline_record
from dominoes_kit.engine import Rules, State


@dataclass(frozen=True)
class Plan:
    rules: Rules
    bots: tuple[str | Chooser, ...]
    seed: int
    keeps_records: bool

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(bot if isinstance(bot, str) else getattr(bot, "__name__", "bot") for bot in self.bots)

    def entropy(self, *purpose: object) -> bytes:
        """Fixed by the seed and the purpose alone, so it does not matter which process asks, or when."""
        return hashlib.sha256(":".join(map(str, (self.seed, *purpose))).encode()).digest()


@dataclass
class Effort:
    """What one bot's decisions cost, and how many of them failed."""

    decisions: int = 0
    cpu_seconds: float = 0.0
    faults: int = 0
    first_fault: str | None = None

    def add(self, other: Self) -> None:
        self.decisions += other.decisions
        self.cpu_seconds += other.cpu_seconds
        self.faults += other.faults
        self.first_fault = self.first_fault or other.first_fault


@dataclass
class PlayedSet:
    efforts: list[Effort]
    outcomes: list[float] = field(default_factory=list)
    """For each game and each rival side: 1 if the tested bot finished above it, 0.5 if level, else 0."""
    records: list[dict[str, Any]] = field(default_factory=list)


class SetPlayer:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        _seed_shared_generators(plan.entropy("load"))
        self._bots = [
            load_bot(bot) if isinstance(bot, str) else Bot(name, bot)
            for name, bot in zip(plan.names, plan.bots, strict=True)
        ]

    def play(self, number: int) -> PlayedSet:
        plan, rules = self._plan, self._plan.rules
        played = PlayedSet([Effort() for _ in self._bots])
        rivals = len(self._bots) - 1
        line_up = [0, *(1 + place % rivals for place in range(rules.sides - 1))]
        for side in range(rules.sides):
            seated = [line_up[(rules.side_of(seat) - side) % rules.sides] for seat in range(rules.players)]
            states = self._play_game(number, side, seated, played.efforts)
            result = states[-1].result
            assert result is not None
            own = result.ranks[side]
            played.outcomes += [
                (own < rank) + (own == rank) / 2 for other, rank in enumerate(result.ranks) if other != side
            ]
            if plan.keeps_records:
                names = [plan.names[bot] for bot in seated]
                played.records.append(offline_record(f"{number + 1}.{side + 1}", names, states))
        return played

    def _play_game(self, number: int, side: int, seated: list[int], efforts: list[Effort]) -> list[State]:
        plan = self._plan
        _seed_shared_generators(plan.entropy("shared", number, side))
        generators = [random.Random(plan.entropy("seat", number, side, seat)) for seat in range(len(seated))]
        state = engine.new_game(plan.rules, plan.entropy("deal", number))
        states = [state]
        while (seat := state.to_move) is not None:
            # The service makes these moves itself, so here too the bot is not asked.
            if (move := engine.automatic_move(state)) is not None:
                state = engine.play(state, move, "auto")
            else:
                view = engine.view(state, seat, OFFLINE_TIME_LEFT)
                started = time.process_time()
                move, fault = self._bots[seated[seat]].decide(view, generators[seat])
                efforts[seated[seat]].add(Effort(1, time.process_time() - started, fault is not None, fault))
                state = engine.play(state, move)
            states.append(state)
        return states


def _seed_shared_generators(entropy: bytes) -> None:
    random.seed(entropy)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(list(entropy))
