"""The ASGI application in front of Django: it bounds bodies and queues, and parks long polls."""

import asyncio
import logging
import random
import re
import secrets
import time

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.urls import get_resolver

from dominoes_base.refusals import Refusal
from dominoes_service import logs, metrics
from dominoes_service.gate import http, probes
from dominoes_service.gate.heartbeat import Heartbeat
from dominoes_service.gate.http import Gone, KeyedHandler, Receive, Reply, Scope, Send
from dominoes_service.gate.pools import WorkerPool
from dominoes_service.gate.wake_ups import WakeSubscriber
from dominoes_service.gate.witness import Witness
from dominoes_service.middleware import API_ROOT, refusal_for
from dominoes_service.parking import ParkedPolls, RequestState

logger = logging.getLogger("dominoes_service.requests")

API_BODY_LIMIT = 64 * 1024
PAGE_BODY_LIMIT = 1024 * 1024
PLAY_THREADS = 3
PAGE_THREADS = 4
# Connections pile up on one process. One with a queue closes a few, and an idler one accepts them anew.
SHARE_CLOSED = 0.02

_PLAY = re.compile(r"/api/v1/(turns|games/[^/]+/moves)/?")
_REQUEST_ID = re.compile(r"[\w-]{8,64}", re.ASCII)


class Gate:
    def __init__(self) -> None:
        self._django, self._django_for_keys = WSGIHandler(), KeyedHandler()
        get_resolver().url_patterns  # noqa: B018  Imports every view now, not in the first request.
        self._play = WorkerPool("play", PLAY_THREADS, settings.MAX_QUEUED_REQUESTS)
        self._pages = WorkerPool("pages", PAGE_THREADS, settings.MAX_QUEUED_REQUESTS)
        # Woken requests come back a few at a time, so that thousands at once crowd nobody out.
        self._returning = {pool: asyncio.Semaphore(PLAY_THREADS) for pool in (self._play, self._pages)}
        self._witness = Witness()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._live(receive, send)
            return
        given_id = http.header(scope, b"x-request-id")
        request_id = given_id if _REQUEST_ID.fullmatch(given_id) else secrets.token_hex(8)
        logs.request_id.set(request_id)
        try:
            reply = await self._answer(scope, receive)
        except Refusal as refusal:
            reply = Reply.of(refusal_for(scope["path"], refusal))
        except Gone:
            return
        metrics.REPLIES.labels(reply.status).inc()
        # The path as it was sent cannot break a line, and the query is left out.
        logger.info("%s %s %d", scope["method"], scope["raw_path"].decode("latin1"), reply.status)
        await http.send_head(send, reply, request_id)
        if reply.stream is not None:
            await self._stream(reply, receive, send)
        await send({"type": "http.response.body", "body": reply.body})

    def close(self) -> None:
        """The heartbeat stops with the listener, not with the last slow reply: no move can come in."""
        self._heartbeat.stop()
        self._parked.close()

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        self._parked = ParkedPolls(asyncio.get_running_loop())
        self._heartbeat = Heartbeat(self._parked, self._witness, [self._play, self._pages])
        await asyncio.to_thread(self._heartbeat.start)
        WakeSubscriber(self._parked, self._witness, self._heartbeat).start()
        await send({"type": "lifespan.startup.complete"})
        await receive()
        await send({"type": "lifespan.shutdown.complete"})

    async def _answer(self, scope: Scope, receive: Receive) -> Reply:
        path = scope["path"]
        if path == "/livez":
            return probes.OK
        if not scope["query_string"].isascii():
            raise Refusal("invalid", "Percent-encode the query.")
        limit = API_BODY_LIMIT if path.startswith(API_ROOT) else PAGE_BODY_LIMIT
        body = await http.read_body(scope, receive, limit)
        pool = self._play if _PLAY.fullmatch(path) else self._pages
        if pool.is_overloaded():
            if pool is self._play:
                self._witness.disrupt()
            raise Refusal.unavailable("The service is overloaded.")
        if path.removesuffix("/") == "/healthz":
            return await pool.run(probes.readiness)
        if path == "/metrics":
            return await pool.run(probes.exposition, http.header(scope, b"authorization"))
        reply = await self._run_until_answered(pool, scope, body, receive)
        if pool.queued and settings.REDIS_URL and random.random() < SHARE_CLOSED:
            reply.headers.append(("Connection", "close"))
        return reply

    async def _run_until_answered(
        self, pool: WorkerPool, scope: Scope, body: bytes, receive: Receive
    ) -> Reply:
        state = RequestState(self._parked, self._witness.arrival())
        hang_up: asyncio.Future[Scope] | None = None
        try:
            reply = await self._run(pool, scope, body, state)
            while state.is_parked:
                if hang_up is None:
                    hang_up = asyncio.ensure_future(receive())
                    hang_up.add_done_callback(lambda _: state.woken.set())
                timer = asyncio.get_running_loop().call_later(state.wait_ends - time.time(), state.woken.set)
                await state.woken.wait()
                timer.cancel()
                if hang_up.done():
                    raise Gone
                reply = await self._run(pool, scope, body, state)
            return reply
        finally:
            self._parked.leave(state)
            if hang_up:
                hang_up.cancel()

    async def _run(self, pool: WorkerPool, scope: Scope, body: bytes, state: RequestState) -> Reply:
        """One run of the view. While a move or an inbox is in hand, no later deadline is judged."""
        is_return, is_play = state.is_parked, pool is self._play
        started, failed = time.perf_counter(), True
        if is_play:
            self._witness.begin(state)
        try:
            if is_return:
                await self._returning[pool].acquire()
            state.is_parked = False
            state.woken.clear()
            has_key = is_play and http.header(scope, b"authorization")
            django = self._django_for_keys if has_key else self._django
            reply = await pool.run(http.run_django, django, scope, body, state)
            failed = reply.status >= 500
            return reply
        finally:
            if is_return:
                self._returning[pool].release()
            if is_play:
                self._witness.end(state, failed)
            metrics.LATENCY.labels("play" if is_play else "other").observe(time.perf_counter() - started)

    async def _stream(self, reply: Reply, receive: Receive, send: Send) -> None:
        """A chunk at a time, so that a slow reader holds no thread."""
        assert reply.stream is not None
        chunks = iter(reply.stream)
        hang_up = asyncio.ensure_future(receive())
        try:
            while not hang_up.done() and (chunk := await self._pages.run(next, chunks, None)) is not None:
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
        finally:
            hang_up.cancel()
            await self._pages.run(reply.stream.close)
