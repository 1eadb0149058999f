"""An HTTP client that costs next to nothing, because it shares the cores with the service."""

import asyncio
from typing import Any

import httptools
import orjson


class Wire(asyncio.Protocol):
    """One kept-alive connection, for one request at a time."""

    def __init__(self, port: int, key: str | None) -> None:
        self._port, self._must_reconnect = port, False
        self._headers = "Host: 127.0.0.1\r\nContent-Type: application/json\r\n"
        self._headers += f"Authorization: Bearer {key}\r\n" if key else ""
        self._chunks: list[bytes] = []
        self._reply: asyncio.Future[tuple[int, bytes]] | None = None

    @classmethod
    async def open(cls, port: int, key: str | None = None) -> "Wire":
        wire = cls(port, key)
        await wire._connect()
        return wire

    async def _connect(self) -> None:
        self._parser = httptools.HttpResponseParser(self)
        self._closed = asyncio.Event()
        await asyncio.get_running_loop().create_connection(lambda: self, "127.0.0.1", self._port)

    def send(self, method: str, path: str, body: Any = None) -> asyncio.Task[tuple[int, bytes]]:
        """The status and the body, to come."""
        return asyncio.create_task(self._exchange(method, path, body))

    async def _exchange(self, method: str, path: str, body: Any) -> tuple[int, bytes]:
        if self._must_reconnect:
            await self._closed.wait()
            await self._connect()
        content = b"" if body is None else orjson.dumps(body)
        head = f"{method} /api/v1{path} HTTP/1.1\r\n{self._headers}Content-Length: {len(content)}\r\n\r\n"
        self._reply = asyncio.get_running_loop().create_future()
        self._transport.write(head.encode() + content)
        return await self._reply

    async def call(self, method: str, path: str, body: Any = None) -> Any:
        status, content = await self._exchange(method, path, body)
        assert status < 300, f"{method} {path}: {status} {content!r}"
        return orjson.loads(content)

    def close(self) -> None:
        self._transport.close()

    def connection_made(self, transport: Any) -> None:
        self._transport = transport

    def connection_lost(self, error: Exception | None) -> None:
        self._closed.set()
        if self._reply and not self._reply.done():
            self._reply.set_result((599, b"The connection was lost."))

    def data_received(self, data: bytes) -> None:
        self._parser.feed_data(data)

    def on_headers_complete(self) -> None:
        self._must_reconnect = not self._parser.should_keep_alive()

    def on_body(self, chunk: bytes) -> None:
        self._chunks.append(chunk)

    def on_message_complete(self) -> None:
        if self._reply and not self._reply.done():
            self._reply.set_result((self._parser.get_status_code(), b"".join(self._chunks)))
        self._chunks = []


def first_move(game: dict[str, Any]) -> dict[str, Any]:
    return {"game": game["id"], "turn": game["turn"], "move": game["view"]["legal_moves"][0]}
