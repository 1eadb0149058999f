from collections.abc import Callable
from http import HTTPStatus

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from dominoes_base.refusals import Refusal
from dominoes_service.api import problems

API_ROOT = "/api/"


class RefusalMiddleware:
    """Answers a refusal or a database outage as problem+json in the API, and as a page elsewhere."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        # PostgreSQL cannot even look for a NUL, so none gets as far as a query.
        if "\0" in request.path_info:
            return refuse(request, Refusal("not_found", "There is nothing at this address."))
        if "%00" in request.META.get("QUERY_STRING", ""):
            return refuse(request, Refusal("invalid", "The query has a NUL character. Take it out."))
        if request.path_info.startswith(API_ROOT):
            request.path_info = request.path_info.removesuffix("/")
        return self.get_response(request)

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, OperationalError | InterfaceError):
            exception = problems.database_is_down(exception)
        return refuse(request, exception) if isinstance(exception, Refusal) else None


def refuse(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    return refusal_for(request.path, refusal)


def refusal_for(path: str, refusal: Refusal) -> HttpResponse:
    response = problems.respond(refusal)
    if not path.startswith(API_ROOT):
        # Rendered with no request, because the session may be what could not be read.
        context = {"title": HTTPStatus(refusal.status).phrase, "detail": refusal.detail}
        response.content = render_to_string("refusal.html", context)
        response["Content-Type"] = "text/html; charset=utf-8"
    return response
