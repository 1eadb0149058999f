"""How long a seat has to move."""

from dataclasses import dataclass

WEEK = 7 * 24 * 3600
TURN_RANGE = (0.5, WEEK)
BANK_RANGE = (0, WEEK)
STRIKES_RANGE = (1, 10)


@dataclass(frozen=True)
class Clock:
    """`turn` seconds a move, then a `bank` that lasts the game. The last of the `strikes` forfeits."""

    turn: float
    bank: float
    strikes: int


BOT_CLOCK = Clock(turn=10, bank=30, strikes=3)
PERSON_CLOCK = Clock(turn=60, bank=300, strikes=3)
