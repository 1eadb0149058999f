"""The rules of one match: who sits where in each game, and who has won. Entrants are known by index."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar

MAX_EXTRA_GAMES = 10

T = TypeVar("T")


@dataclass(frozen=True)
class GameResult:
    """How one entrant did in one game."""

    rank: int
    score: int = 0
    moved: bool = True
    missed: bool = False

    @property
    def absent(self) -> bool:
        return self.missed and not self.moved


GameResults = Sequence[GameResult]


@dataclass(frozen=True)
class MatchResult:
    ranks: tuple[int, ...]
    no_shows: frozenset[int] = frozenset()
    by_seed: bool = False


def seating(members: Sequence[Sequence[T]], game_number: int) -> list[T]:
    """The players by seat, from each entrant's members. All move up a seat each game; partners sit across."""
    seats = [member for across in zip(*members, strict=True) for member in across]
    shift = (game_number - 1) % len(seats)
    return seats[shift:] + seats[:shift]


def side_of(index: int, sides: int, game_number: int) -> int:
    """The side that `seating` gives an entrant."""
    return (index - (game_number - 1)) % sides


def share(ranks: Sequence[int], index: int, other: int) -> Fraction:
    """What one entrant took from another: 1, a half or 0. Sharing the last rank is losing, not a tie."""
    if ranks[index] == len(ranks) or ranks[index] > ranks[other]:
        return Fraction(0)
    return Fraction(1, 2) if ranks[index] == ranks[other] else Fraction(1)


def points(ranks: Sequence[int], index: int) -> Fraction:
    """From 1 for first place to 0 for last, in even steps."""
    others = [other for other in range(len(ranks)) if other != index]
    return sum((share(ranks, index, other) for other in others), Fraction(0)) / len(others)


def ranks_by(merits: Sequence[Fraction | int], forfeited: Collection[int]) -> tuple[int, ...]:
    rivals = [merit for index, merit in enumerate(merits) if index not in forfeited]
    return tuple(
        len(merits) if index in forfeited else 1 + sum(rival > merit for rival in rivals)
        for index, merit in enumerate(merits)
    )


def is_ranking(ranks: Sequence[int]) -> bool:
    last = [index for index, rank in enumerate(ranks) if rank == len(ranks)]
    return tuple(ranks) == ranks_by([-rank for rank in ranks], last)


def winner(ranks: Sequence[int]) -> int | None:
    return ranks.index(1) if ranks.count(1) == 1 else None


def differences(scores: Sequence[int]) -> tuple[Fraction, ...]:
    """Each entrant's score less the mean of its opponents'."""
    return tuple(score - Fraction(sum(scores) - score, max(len(scores) - 1, 1)) for score in scores)


def judge(
    games: Sequence[GameResults],
    seeds: Sequence[int],
    *,
    games_per_match: int,
    needs_winner: bool,
    forfeited: Collection[int] = (),
) -> MatchResult | None:
    """The result of a match after these games, or None if it needs another."""
    sides = len(seeds)
    if sides - len(forfeited) < 2:
        return MatchResult(ranks_by([0] * sides, forfeited))
    if len(games) < games_per_match:
        return None
    may_go_on = len(games) < games_per_match + MAX_EXTRA_GAMES
    seated = [index for index in range(sides) if index not in forfeited]
    silent = [index for index in seated if not any(game[index].moved for game in games)]
    no_shows = frozenset(index for index in silent if any(game[index].missed for game in games))
    if may_go_on and silent == seated and 0 < len(no_shows) < len(seated):
        # With one strike a game can be lost before the opponent is asked to move. Is it there?
        return None
    out = no_shows.union(forfeited)
    ranks = ranks_by(_wins(games, sides, out), out)
    if not needs_winner or ranks.count(1) < 2:
        return MatchResult(ranks, no_shows)
    if may_go_on:
        return None
    return MatchResult(ranks_by([-seed for seed in seeds], ()), by_seed=True)


def _wins(games: Sequence[GameResults], sides: int, out: Collection[int]) -> list[Fraction]:
    wins = [Fraction(0)] * sides
    for game in games:
        lost = {index for index, result in enumerate(game) if result.absent or index in out}
        ranks = ranks_by([-result.rank for result in game], lost)
        wins = [total + points(ranks, index) for index, total in enumerate(wins)]
    return wins
