"""How each account stands on a ladder, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from accounts.models import Player
from dominoes_kit.ratings.comparisons import NO_PARTNER
from ladders.models import Ladder, Total
from ladders.queries.players import BOTH_WAYS, seated_on
from ladders.queries.standings import standings, version_that_counts


class Record(NamedTuple):
    wins: int = 0
    ties: int = 0
    losses: int = 0

    @property
    def games(self) -> int:
        return self.wins + self.ties + self.losses

    @property
    def beats(self) -> bool:
        return self.wins > self.losses


class Placing(NamedTuple):
    """`bot` is a player's name. It has no rank or rating until that version has played."""

    bot: str
    version: str
    rank: int | None
    rating: float | None
    games: int
    baselines: dict[str, Record]
    """That version's results against each of the ladder's."""


def placings(ladder: Ladder) -> dict[int, Placing]:
    """By account: its best bot in the standings, or else one that it entered, or else the person."""
    rows = standings(ladder).values_list(
        "pk", "player__owner", "player__kind", "player__name", "version", "rating", "games"
    )
    ranked = list(rows)
    records = _against_baselines(ladder)
    found = []
    for rank, (pk, owner, kind, name, version, rating, games) in enumerate(ranked, start=1):
        against = {baseline: records[pk, baseline] for baseline in ladder.baselines}
        found.append((kind, owner, Placing(name, version, rank, rating, games, against)))
    for owner, kind, name, version in _unranked_candidates(ladder):
        unplayed = dict.fromkeys(ladder.baselines, Record())
        found.append((kind, owner, Placing(name, version, None, None, 0, unplayed)))
    best: dict[int, Placing] = {}
    # One that is still entered comes first, or swapping bots would give the best of many.
    entered = set(ladder.entries.filter(player__retired=False).values_list("player__name", flat=True))
    found.sort(key=lambda each: (each[0] != Player.Kind.BOT, each[2].bot not in entered))
    for _, owner, placing in found:
        if owner:
            best.setdefault(owner, placing)
    return best


def _unranked_candidates(ladder: Ladder) -> Collection[tuple[int, str, str, str]]:
    """The entrants, and then those who have left with a rating, which may be another version's."""
    candidates: list[tuple[int, str, str, str]] = []
    for rows in (ladder.entries, ladder.ratings):
        playable = rows.all() if ladder.final_at else rows.filter(player__retired=False)
        candidates += playable.order_by("pk").values_list(
            "player__owner", "player__kind", "player__name", version_that_counts(ladder)
        )
    return candidates


def _against_baselines(ladder: Ladder) -> defaultdict[tuple[int, str], Record]:
    """By the id of a rating, and a baseline's name."""
    records: defaultdict[tuple[int, str], Record] = defaultdict(Record)
    names = dict(ladder.ratings.filter(player__name__in=ladder.baselines).values_list("pk", "player__name"))
    for side, rivals, outcomes in BOTH_WAYS if names else ():
        met = Total.objects.filter(seated_on(rivals, list(names))).values_list(*side, *rivals, *outcomes)
        for one, partner, rival, rivals_partner, wins, ties, losses in met:
            for member in {one, partner} - {NO_PARTNER}:
                for name in {names[pk] for pk in (rival, rivals_partner) if pk in names}:
                    old = records[member, name]
                    records[member, name] = Record(old.wins + wins, old.ties + ties, old.losses + losses)
    return records
