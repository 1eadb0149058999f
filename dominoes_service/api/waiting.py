"""How a view asks the gate to hold its request and run it again later."""

from django.http import HttpResponse
from rest_framework.request import Request

from accounts import limits
from accounts.queries import key_digest
from dominoes_service.api.auth import bearer_key, caller_id
from dominoes_service.api.validation import Seconds
from dominoes_service.parking import STATE, RequestState

LONGEST_WAIT = 60


class WaitField(Seconds):
    def __init__(self) -> None:
        super().__init__((0, LONGEST_WAIT), default=0, help_text="Seconds to wait for something to happen.")


def state_of(request: Request) -> RequestState:
    """With no gate in front, as under Django's test client, a request never waits."""
    if STATE not in request.META:
        request.META[STATE] = RequestState(None)
    state: RequestState = request.META[STATE]
    return state


def park(request: Request, seconds: float) -> bool:
    """True if the view should return `parked()`. Raises a refusal if the caller has too many waiting."""
    if key := bearer_key(request):
        return state_of(request).park(seconds, key_digest(key)[:16], limits.PARKED_FOR_KEY)
    if player_id := caller_id(request):
        return state_of(request).park(seconds, f"site {player_id}", limits.PARKED_FOR_KEY)
    network = limits.network_of(request.META.get("REMOTE_ADDR", ""))
    return state_of(request).park(seconds, network, limits.PARKED_FOR_ADDRESS)


def parked() -> HttpResponse:
    """Never sent."""
    return HttpResponse(status=204)
