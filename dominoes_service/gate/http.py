"""Reading a request from ASGI, running it through Django, and writing the reply."""

import asyncio
import io
import re
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any, NamedTuple, cast

from a2wsgi.wsgi import build_environ
from django.core.handlers.exception import convert_exception_to_response
from django.core.handlers.wsgi import WSGIHandler
from django.http import HttpResponse, StreamingHttpResponse
from django.middleware.security import SecurityMiddleware

from dominoes_base.refusals import Refusal
from dominoes_service.middleware import RefusalMiddleware
from dominoes_service.parking import STATE, RequestState

Scope = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Scope]]
Send = Callable[[Scope], Awaitable[None]]

BODY_SECONDS = 30

_UNUSED_PARAMETER = re.compile(r";(?! *boundary=)[^;]*", re.IGNORECASE)


class Gone(Exception):
    """The client has hung up."""


class Reply(NamedTuple):
    status: int
    headers: list[tuple[str, str]]
    body: bytes = b""
    stream: StreamingHttpResponse | None = None

    @classmethod
    def of(cls, response: HttpResponse) -> "Reply":
        return cls(response.status_code, list(response.items()), response.content)


class KeyedHandler(WSGIHandler):
    """For moves and inboxes that come with a key, and so need no session, static file or page's headers."""

    def load_middleware(self, is_async: bool = False) -> None:
        super().load_middleware(is_async)
        self._view_middleware: list[Any] = []
        view: Any = convert_exception_to_response(self._get_response)  # type: ignore[attr-defined]
        self._middleware_chain = convert_exception_to_response(SecurityMiddleware(RefusalMiddleware(view)))


def header(scope: Scope, name: bytes) -> str:
    return next((value.decode("latin1") for key, value in scope["headers"] if key == name), "")


async def read_body(scope: Scope, receive: Receive, limit: int) -> bytes:
    length = header(scope, b"content-length")
    if length.isdecimal() and int(length) > limit:
        raise _too_large(limit)
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            while True:
                message = await receive()
                if message["type"] == "http.disconnect":
                    raise Gone
                body += message.get("body", b"")
                if len(body) > limit:
                    raise _too_large(limit)
                if not message.get("more_body"):
                    return bytes(body)
    except TimeoutError:
        raise Refusal("invalid", f"The body did not arrive within {BODY_SECONDS} s.") from None


def run_django(django: WSGIHandler, scope: Scope, body: bytes, state: RequestState) -> Reply:
    """On a pool's thread."""
    environ: dict[str, Any] = dict(build_environ(cast(Any, scope), cast(Any, io.BytesIO(body))))
    # Everything here is UTF-8, and Django raises on an odd charset before it can answer for itself.
    content_type = _UNUSED_PARAMETER.sub("", environ.get("CONTENT_TYPE", ""))
    environ.update({"CONTENT_LENGTH": str(len(body)), "CONTENT_TYPE": content_type, STATE: state})
    headers: list[tuple[str, str]] = []
    start_response: Any = lambda _, given: headers.extend(given)  # noqa: E731
    response = django(environ, start_response)
    if isinstance(response, StreamingHttpResponse):
        return Reply(response.status_code, headers, stream=response)
    try:
        return Reply(response.status_code, headers, cast(HttpResponse, response).content)
    finally:
        response.close()


async def send_head(send: Send, reply: Reply, request_id: str) -> None:
    headers = [
        (name.lower().encode("latin1"), value.strip().encode("latin1")) for name, value in reply.headers
    ]
    headers.append((b"x-request-id", request_id.encode()))
    if reply.stream is None and reply.status not in (204, 304):
        headers = [pair for pair in headers if pair[0] != b"content-length"]
        headers.append((b"content-length", b"%d" % len(reply.body)))
    await send({"type": "http.response.start", "status": reply.status, "headers": headers})


def _too_large(limit: int) -> Refusal:
    return Refusal("too_large", f"A body may have at most {limit // 1024} KB here. Send less at a time.")
