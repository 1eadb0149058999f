"""Who sits with whom, among the entrants that want a game now. No Django and no clock."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from random import Random
from typing import NamedTuple

from dominoes_kit.ratings.elo import Estimate, expected_score

HOUSE_WAIT = 2.0
"""Seconds that an entrant waits for other entrants before house bots fill its table."""

REMEMBERED_GAMES = 8
_NEIGHBOURS = 24  # candidates for a seat, nearest in rating
_ANCHOR_PREFERENCE = 3.0


@dataclass(eq=False)
class Seeker:
    """An entrant on one ladder. Seating it uses up `seats` and adds to `recent`."""

    ladder: int
    player: int
    owner: int
    estimate: Estimate
    seats: int
    waited: float = 0.0
    recent: list[list[int]] = field(default_factory=list)
    """For each of its latest games, the other owners there."""
    waits_for_company: bool = True
    """Before house bots fill its table. A hosted bot does not."""
    is_resting: bool = False
    """It wants no game, and sits only at a table that somebody else needs filled."""


class HouseBot(NamedTuple):
    player: int
    estimate: Estimate
    is_anchor: bool = False

    @property
    def owner(self) -> int:
        """It has none, so it stands for itself, under a number that no account has."""
        return -self.player


class TableSetup(NamedTuple):
    table_size: int
    house: Sequence[HouseBot]
    evenly: bool = False
    """The house bots are baselines: an entrant meets each about as often, however far apart they are."""


class Table(NamedTuple):
    ladder: int
    players: list[int]  # in seat order


@dataclass
class HouseBudget:
    """The cap on games with house bots, over all ladders."""

    free: int
    held: Counter[int] = field(default_factory=Counter)  # by owner

    def allows(self, owner: int) -> bool:
        # Nobody takes more than is left for the others, so a newcomer nearly always finds a place.
        return self.held[owner] < self.free

    def spend(self, owners: Sequence[int]) -> None:
        self.free -= 1
        self.held.update(owners)


def pair(
    seekers: Sequence[Seeker], setups: Mapping[int, TableSetup], budget: HouseBudget, rng: Random
) -> Iterator[Table]:
    """Yield every table that can be made: one for everybody, longest wait first, then seconds."""
    lobbies = {ladder: _Lobby(setup, budget, rng) for ladder, setup in setups.items()}
    queue = [seeker for seeker in seekers if seeker.seats]
    for seeker in sorted(queue, key=_rating):
        lobbies[seeker.ladder].line_of(seeker).append(seeker)
    queue = [seeker for seeker in queue if not seeker.is_resting]
    queue.sort(key=lambda seeker: (-seeker.waited, -seeker.estimate.deviation))
    while queue:
        seated: set[Seeker] = set()
        for host in queue:
            if host not in seated and (table := lobbies[host.ladder].seat(host, seated)):
                yield table
        queue = [seeker for seeker in queue if seeker in seated and seeker.seats]


@dataclass
class _Lobby:
    setup: TableSetup
    budget: HouseBudget
    rng: Random
    waiting: list[Seeker] = field(default_factory=list)  # by rating
    resting: list[Seeker] = field(default_factory=list)  # the same

    def line_of(self, seeker: Seeker) -> list[Seeker]:
        return self.resting if seeker.is_resting else self.waiting

    def seat(self, host: Seeker, seated: set[Seeker]) -> Table | None:
        house_is_free = bool(self.setup.house) and self.budget.allows(host.owner)
        if house_is_free and self._is_due_a_house_game(host):
            entrants = [host]
        else:
            entrants = self._gather(host)
            has_waited = host.waited >= HOUSE_WAIT or not host.waits_for_company
            if len(entrants) < self.setup.table_size and not (house_is_free and has_waited):
                return None
        house = self._fill(host, self.setup.table_size - len(entrants))
        owners = [entrant.owner for entrant in entrants]
        if house:
            self.budget.spend(owners)
        for entrant in entrants:
            others = [owner for owner in owners if owner != entrant.owner] + [bot.owner for bot in house]
            entrant.recent = [*entrant.recent, others][-REMEMBERED_GAMES:]
            entrant.seats -= 1
            if not entrant.seats:
                self.line_of(entrant).remove(entrant)
        seated.update(entrants)
        players = [entrant.player for entrant in entrants] + [bot.player for bot in house]
        self.rng.shuffle(players)
        return Table(host.ladder, players)

    def _is_due_a_house_game(self, seeker: Seeker) -> bool:
        """Games against the house alone tie ratings to the anchor, and no owner's cap limits them.

        So one comes after eight other games, and sooner for an entrant that keeps meeting the same owners.
        """
        house = {bot.owner for bot in self.setup.house}
        rivals = set(chain.from_iterable(seeker.recent)) - house
        interval = max(2, min(REMEMBERED_GAMES, 2 * len(rivals) // (self.setup.table_size - 1)))
        latest = seeker.recent[-interval:]
        return len(latest) == interval and not any(house.issuperset(others) for others in latest)

    def _gather(self, host: Seeker) -> list[Seeker]:
        entrants = [host]
        met = Counter(chain.from_iterable(host.recent))
        while len(entrants) < self.setup.table_size:
            owners = {entrant.owner for entrant in entrants}
            candidates = _nearest(self.waiting, host, owners)
            if all(met[other.owner] for other in candidates):
                candidates += _nearest(self.resting, host, owners)
            if not candidates:
                break
            weights = [
                _pairing_weight(host.estimate, other.estimate, met[other.owner]) for other in candidates
            ]
            entrants += self.rng.choices(candidates, weights)
        return entrants

    def _fill(self, host: Seeker, seats: int) -> list[HouseBot]:
        met = Counter(chain.from_iterable(host.recent))
        chosen: list[HouseBot] = []
        for _ in range(seats):
            weights = [self._house_weight(host, bot, met[bot.owner]) for bot in self.setup.house]
            chosen += self.rng.choices(self.setup.house, weights)
            met[chosen[-1].owner] += 1
        return chosen

    def _house_weight(self, host: Seeker, bot: HouseBot, recent_meetings: int) -> float:
        if self.setup.evenly:
            return 1 / (1 + recent_meetings) ** 2
        # What counts is how much the game says about the entrant, not about the house bot.
        known = Estimate(bot.estimate.rating, 0)
        weight = _pairing_weight(host.estimate, known, recent_meetings / REMEMBERED_GAMES)
        return weight * (_ANCHOR_PREFERENCE if bot.is_anchor else 1)


def _nearest(by_rating: Sequence[Seeker], host: Seeker, seated_owners: set[int]) -> list[Seeker]:
    middle = bisect_left(by_rating, _rating(host), key=_rating)
    outward = chain.from_iterable(zip_longest(by_rating[middle:], reversed(by_rating[:middle])))
    return list(islice((each for each in outward if each and each.owner not in seated_owners), _NEIGHBOURS))


def _pairing_weight(one: Estimate, other: Estimate, recent_meetings: float) -> float:
    """A game tells most when it could go either way and the two are little known; repeats are discouraged."""
    chance = expected_score(one.rating, other.rating)
    doubt = one.deviation**2 + other.deviation**2
    return (chance * (1 - chance)) ** 2 * doubt / (1 + recent_meetings) ** 2


def _rating(seeker: Seeker) -> float:
    return seeker.estimate.rating


def share_seats(room: int, playing: Sequence[int]) -> list[int]:
    """Deal a player's free seats to its ladders, each to the one with fewest games; the first wins a tie."""
    seats = [0] * len(playing)
    for _ in range(room):
        seats[min(range(len(playing)), key=lambda ladder: playing[ladder] + seats[ladder])] += 1
    return seats
