"""Who is asking for a page, and how they are told no."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from accounts.models import Player, User
from dominoes_base.refusals import Refusal
from dominoes_kit import engine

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


def variant_named(name: str) -> engine.Variant:
    try:
        return engine.find_variant(name)
    except engine.InvalidRules:
        raise Http404 from None


@contextmanager
def telling_refusals(request: HttpRequest) -> Iterator[None]:
    """For a button: if its action refuses, the next page says why."""
    try:
        yield
    except Refusal as refusal:
        messages.error(request, refusal.detail)


def button(view: View) -> View:
    """For what a signed-in person's button posts to. It is no page, so signing in does not lead back."""
    return require_POST(login_required(view, redirect_field_name=None))


def with_error_pages(view: View) -> View:
    """What is not found and what is not allowed get a page, not the API's words or an empty reply."""

    @wraps(view)
    def guarded(request: HttpRequest, **parts: str) -> HttpResponse:
        try:
            response = view(request, **parts)
        except Refusal as refusal:
            if refusal.code == "not_found":
                raise Http404 from None
            raise
        if isinstance(response, HttpResponseNotAllowed):
            response.content = render_to_string("405.html", request=request)
        return response

    return guarded
