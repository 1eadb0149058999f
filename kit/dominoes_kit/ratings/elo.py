"""The Elo scale, and what a rating on it says."""

import math
from typing import NamedTuple

ANCHOR_RATING = 1500.0
ELO_PER_LOGIT = 400 / math.log(10)
PRIOR_DEVIATION = 350.0
_DEVIATIONS_IN_95_PERCENT = 1.96


class Estimate(NamedTuple):
    rating: float
    deviation: float

    @classmethod
    def between(cls, low: float, high: float) -> "Estimate":
        return cls((low + high) / 2, (high - low) / 2 / _DEVIATIONS_IN_95_PERCENT)

    @property
    def low(self) -> float:
        return self.rating - _DEVIATIONS_IN_95_PERCENT * self.deviation

    @property
    def high(self) -> float:
        return self.rating + _DEVIATIONS_IN_95_PERCENT * self.deviation


# A rating is a distance from the anchor, and before any game both ends of it have only the prior.
UNKNOWN = Estimate(ANCHOR_RATING, PRIOR_DEVIATION * math.sqrt(2))


def expected_score(rating: float, other: float) -> float:
    return 1 / (1 + math.exp((other - rating) / ELO_PER_LOGIT))
