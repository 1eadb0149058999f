"""Who is asking for a page."""

from collections.abc import Callable

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from accounts.models import Player, User

View = Callable[..., HttpResponse]


def account_of(request: HttpRequest) -> User:
    """For views behind `login_required`."""
    assert isinstance(request.user, User)
    return request.user


def person_of(request: HttpRequest) -> Player | None:
    return request.user.person if isinstance(request.user, User) else None


def site_address(request: HttpRequest) -> str:
    """As the visitor reaches it, for links and commands to copy."""
    return f"{request.scheme}://{request.get_host()}"


def signed_in_post(view: View) -> View:
    """For what a signed-in person's button posts to. It is no page, so signing in does not lead back."""
    return require_POST(login_required(view, redirect_field_name=None))
