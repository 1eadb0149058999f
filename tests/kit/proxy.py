"""A reverse proxy in front of a real service, which can spoil chosen requests as real proxies do."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import httpx


class Call(NamedTuple):
    path: str
    body: dict
    at: float


class Spoiled(NamedTuple):
    """What the caller gets in place of the service's reply."""

    status: int
    headers: tuple = ()
    is_passed_on: bool = False
    body: dict | None = None


@contextmanager
def proxy(service, spoil):
    """Gives its URL and the calls so far. `spoil(call)` gives a `Spoiled`, or None to leave a call alone."""
    calls = []

    class Handler(BaseHTTPRequestHandler):
        def relay(self):
            content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            call = Call(self.path.removeprefix("/api/v1"), json.loads(content or "{}"), time.monotonic())
            calls.append(call)
            spoiled = spoil(call)
            # A poll may still be parked when either end goes away.
            with suppress(ConnectionError, httpx.TransportError):
                if spoiled is None or spoiled.is_passed_on:
                    reply = upstream.request(
                        self.command, self.path, content=content, headers=dict(self.headers)
                    )
                if spoiled:
                    content = {"json": spoiled.body} if spoiled.body else {"html": "<h1>Sorry</h1>"}
                    reply = httpx.Response(spoiled.status, headers=spoiled.headers, **content)
                self.send_response_only(reply.status_code)
                for name, value in reply.headers.items():
                    if name in ("content-type", "retry-after"):
                        self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply.content)

        do_GET = do_POST = relay  # noqa: N815

    with (
        httpx.Client(base_url=service.url, timeout=90, trust_env=False) as upstream,
        ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server,
    ):
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", calls
        finally:
            server.shutdown()
