"""Room for parked polls, in one process."""

import pytest

from accounts import limits
from dominoes_base.refusals import Refusal
from dominoes_service.parking import ParkedPolls, RequestState

pytestmark = pytest.mark.usefixtures("limits_on")


def park(polls, account, key):
    state = RequestState(polls, account_id=account)
    assert state.park(60, key)
    return state


@pytest.mark.parametrize(("room", "most"), [(200, 100), (10_000, limits.PARKED_FOR_ACCOUNT.amount)])
def test_an_account_leaves_room_for_others_however_many_keys_it_uses(settings, room, most):
    settings.MAX_PARKED_POLLS, polls = room, ParkedPolls(loop=None)
    held = [park(polls, 1, f"key {number}") for number in range(most)]

    with pytest.raises(Refusal) as refusal:
        park(polls, 1, "another key")

    assert (refusal.value.code, refusal.value.extra["limit"]) == ("rate_limited", "parked_polls_for_account")
    polls.leave(park(polls, 2, "a stranger's key"))
    polls.leave(held[0])
    park(polls, 1, "another key")
