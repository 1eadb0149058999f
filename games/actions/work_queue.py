"""A worker's run through the games that wait for it.

The queue is the database. A Celery message names no game, and only prompts a worker to look there, so that
it is `games.sharing` that decides the order, and not who sent the most messages.
"""

import logging
import math
import time
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime, timedelta

from django.utils import timezone

from accounts.limits import Rate
from dominoes_base.database_errors import diagnose
from games import service_clock
from games.actions.transaction import GameTransaction, locked_games
from games.models import Game
from games.queries.backlog import Backlog
from games.sharing import Allowance, Party, Shares

logger = logging.getLogger(__name__)

# A game that begins to wait during a run is seen this soon, or when the step in hand ends.
LOOK_SECONDS = 0.02
REST_AFTER_FAILURE = timedelta(seconds=5)
# An account that has used its thinking time can finish its games, up to this many times the limit.
OVERDRAFT = 2

# Given a game's id and turn. It never waits for a lock, and says whether the game has left the queue's head.
Step = Callable[[str, int], bool]


class WorkQueue:
    """Games of house bots alone never pause by themselves. So in each process, all of them together get
    an `Allowance` of `unattended_rate` steps a second."""

    def __init__(
        self,
        find: Callable[[Collection[str]], Backlog],
        step: Step,
        run_seconds: float,
        unattended_rate: float = math.inf,
        shares: Shares | None = None,
        around_step: Callable[[], AbstractContextManager[None]] = nullcontext,
    ) -> None:
        self._find, self._step, self._run_seconds, self._around_step = find, step, run_seconds, around_step
        self._shares, self._unattended = shares or Shares(), Allowance(unattended_rate)

    def count_ready(self) -> int:
        """Roughly how many workers there is work for."""
        return sum(len(games) if party.is_attended else 1 for party, games in self._find(()).items())

    def run(self) -> bool:
        """Until nothing waits, or other tasks should have a turn. Says whether it was the second."""
        run_ends = time.monotonic() + self._run_seconds
        passed_over: set[str] = set()
        backlog: Backlog = {}
        look_at = 0.0
        while time.monotonic() < run_ends:
            with self._around_step():
                if (began := time.monotonic()) >= look_at or not self._ready(backlog):
                    backlog, look_at = self._find(passed_over), began + LOOK_SECONDS
                if not (parties := self._ready(backlog)):
                    return False
                party = self._shares.choose(parties)
                public_id, turn = backlog[party].pop(0)
                has_acted = self._try_step(public_id, turn)
            seconds = time.monotonic() - began
            self._shares.charge(party, seconds, began)
            if not has_acted:
                passed_over.add(public_id)
            elif not party.is_attended:
                self._unattended.spend(seconds, began)
        return True

    def _ready(self, backlog: Backlog) -> list[Party]:
        has_room = self._unattended.has_room(time.monotonic())
        return [party for party, games in backlog.items() if games and (party.is_attended or has_room)]

    def _try_step(self, public_id: str, turn: int) -> bool:
        """One game's failure is its own."""
        try:
            return self._step(public_id, turn)
        except Exception as error:
            if (trouble := diagnose(error)) and trouble.is_outage:
                raise
            logger.exception("Game %s failed at turn %d, and is put off.", public_id, turn)
        with locked_games(public_id, wait=False) as txn:
            for game in txn.games.values():
                if game.turn == turn and not game.is_over:
                    lease(game, service_clock.now() + REST_AFTER_FAILURE)
        return False


def due_game(txn: GameTransaction, turn: int, duties: tuple[str, ...]) -> Game | None:
    """None if another worker has it, or has dealt with it."""
    for game in txn.games.values():
        is_leased = game.leased_until is not None and game.leased_until > service_clock.now()
        if game.turn == turn and game.duty in duties and not is_leased:
            return game
    return None


def put_off_if_spent(game: Game, thinking: Rate) -> bool:
    """A friendly game waits until its maker has thinking time again."""
    if spent_until := game.creator_id and thinking.spent_until(game.creator_id, times=OVERDRAFT):
        lease(game, service_clock.now() + (spent_until - timezone.now()))
    return bool(spent_until)


def lease(game: Game, until: datetime) -> None:
    """Keep a game out of the queues until then, or until its turn changes."""
    Game.objects.filter(pk=game.pk, turn=game.turn).update(leased_until=until)
