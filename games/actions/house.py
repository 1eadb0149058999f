"""The house bots' turns. They think outside any lock, and move as everyone else does."""

from collections.abc import Callable
from datetime import timedelta

from django.db import transaction
from django.db.models import Case, F, QuerySet, When
from django.utils import timezone

from accounts import limits
from accounts.names import HOUSE_PREFIX
from dominoes_kit import engine
from games import service_clock
from games.actions.playing import Attempt, play
from games.actions.sweep import LEASE, unleased
from games.models import Game
from games.queries import find_game
from games.thinking import Decision, decide

# A friendly game queues as if it had asked this much later: behind the others, but not for ever.
FRIENDLY_HANDICAP = timedelta(seconds=5)
# An account that has used its thinking time can finish its games, up to this many times the limit.
OVERDRAFT = 2

Decide = Callable[[str, engine.View], Decision]


def take_turn(public_id: str, turn: int, decide: Decide = decide) -> float:
    """Returns the CPU seconds spent thinking. Does nothing if the turn has moved on."""
    game = find_game(public_id)
    if game is None or game.turn != turn or game.to_move is None:
        return 0.0
    seat = game.seating[game.to_move]
    if game.duty not in (Game.Duty.HOUSE, Game.Duty.SEARCH) or seat.player_id is None:
        return 0.0
    decision = decide(seat.name.removeprefix(HOUSE_PREFIX), engine.view(game.state, seat.number))
    play(seat.player_id, [Attempt(public_id, turn, decision.move)], service_clock.now())
    return decision.cpu_seconds


def awaiting_search() -> QuerySet[Game]:
    return unleased(service_clock.now()).filter(duty=Game.Duty.SEARCH)


def search_next(decide: Decide = decide) -> bool:
    """Take the most pressing turn of a searching bot, and say whether there was one."""
    asked_at = Case(When(organiser="", then=F("changed_at") + FRIENDLY_HANDICAP), default=F("changed_at"))
    with transaction.atomic():
        locked = awaiting_search().select_for_update(skip_locked=True, no_key=True).order_by(asked_at)
        claimed = locked.values_list("public_id", "turn", "creator").first()
        if claimed is None:
            return False
        public_id, turn, account = claimed
        put_off_until = limits.THINKING.spent_until(account, times=OVERDRAFT) if account else None
        lease = put_off_until - timezone.now() if put_off_until else LEASE
        Game.objects.filter(public_id=public_id).update(leased_until=service_clock.now() + lease)
    if put_off_until is None:
        seconds = take_turn(public_id, turn, decide)
        if account:
            limits.THINKING.charge(account, seconds)
    return True
