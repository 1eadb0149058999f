"""Each side's chance between two hands, from the scores and from how points come in these rules."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import combinations, islice
from math import sqrt
from random import Random
from statistics import NormalDist, fmean, pvariance
from typing import NamedTuple

from dominoes_kit import engine
from dominoes_kit.engine import Rules
from dominoes_kit.engine.endings import target_reached

from ._open_playouts import endings_of_deals

_HANDS_MEASURED = 400
_USUAL_HAND = 5
"""The first that has no bonus for being early."""

_SPREAD_SCALE = 1.0
_UNEVEN_GAINS = 0.42
_LAST_POINT = 0.45
_FEWEST_HANDS = 0.5

_normal = NormalDist().cdf


class Pace(NamedTuple):
    """How points come in one hand."""

    gain: float
    """What a side gets, on average."""
    swing: float
    """The standard deviation of one side's gain less another's."""
    unevenness: float
    """The variance of the gains that are not 0, over their mean."""


@lru_cache(maxsize=64)
def pace_of(rules: Rules) -> Pace:
    """Measured on playouts, so that every variant and option is covered without a table of them."""
    start = engine.new_game(rules, bytes(32))._replace(hand_number=_USUAL_HAND)
    hands = [ending.scores for ending in islice(endings_of_deals(start, Random(0)), _HANDS_MEASURED)]
    # One point is added, for rules in which hardly anybody ever scores.
    gains = [1, *(gain for scores in hands for gain in scores if gain)]
    squares = [1, *((one - other) ** 2 for scores in hands for one, other in combinations(scores, 2))]
    return Pace(
        sum(gains) / (len(hands) * rules.sides), sqrt(fmean(squares)), pvariance(gains) / fmean(gains)
    )


def shares_of_ranks(ranks: Sequence[int]) -> tuple[float, ...]:
    """For each side, the share of its rivals that it finished ahead of. A tie counts as half."""
    rivals = len(ranks) - 1
    return tuple((sum((own < rank) + (own == rank) / 2 for rank in ranks) - 0.5) / rivals for own in ranks)


def chances_after(
    rules: Rules, hand_number: int, forfeited: Sequence[int], scores: tuple[int, ...]
) -> tuple[float, ...]:
    """The share that each side can expect, once this hand has left these scores. `forfeited` is in order."""
    standing = [side for side in range(rules.sides) if side not in forfeited]
    hands_left = 0 if target_reached(rules, scores, tuple(forfeited)) else rules.max_hands - hand_number
    beaten = [
        float(forfeited.index(side) if side in forfeited else len(forfeited)) for side in range(rules.sides)
    ]
    for one, other in combinations(standing, 2):
        ahead = _ahead(rules, scores, one, other, standing, hands_left)
        beaten[one] += ahead
        beaten[other] += 1 - ahead
    return tuple([count / (rules.sides - 1) for count in beaten])


def _ahead(
    rules: Rules, scores: tuple[int, ...], one: int, other: int, standing: Collection[int], hands_left: int
) -> float:
    """The lead takes a random walk, until one of the two or a third side reaches the target."""
    lead = scores[one] - scores[other]
    if not hands_left or not lead:
        return (lead > 0) + (lead == 0) / 2
    pace = pace_of(rules)
    thirds = [scores[side] for side in standing if side not in (one, other)]
    to_go = max(rules.target - max([(scores[one] + scores[other]) / 2, *thirds]), 1)
    hands = (to_go + _UNEVEN_GAINS * pace.unevenness - _LAST_POINT) / pace.gain
    spread = _SPREAD_SCALE * pace.swing * sqrt(min(max(hands, _FEWEST_HANDS), hands_left))
    return 0.5 + (_normal(lead / spread) - 0.5) * _scores_stand(rules, scores, hands_left)


def _scores_stand(rules: Rules, scores: tuple[int, ...], hands_left: int) -> float:
    """The chance that the game ends before `love` wipes the scores: that some side on 0 stays there."""
    if any(rules.scorer.carried_over((1,) * rules.sides)):
        return 1
    hands = min(max(rules.target - max(scores), 1) * (rules.sides - 1), hands_left)
    return 1 - (1 - (1 - 1 / rules.sides) ** hands) ** scores.count(0)
