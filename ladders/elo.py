"""What the ladders add to the kit's Elo scale."""

from collections.abc import Iterable

from dominoes_kit.ratings.elo import ANCHOR_RATING, UNKNOWN, Estimate

ANCHOR_NAME = "house-greedy"
PROVISIONAL_WIDTH = 200.0


def anchor_among(others: Iterable[Estimate]) -> Estimate:
    """The anchor's rating is fixed, but not its place. That is as well known as the best-known rival's.

    Every other interval is of a distance from the anchor, and so holds the doubt about both its ends. With no
    width of its own, the anchor would outrank players that it has never beaten.
    """
    return Estimate(ANCHOR_RATING, min((other.deviation for other in others), default=UNKNOWN.deviation))
