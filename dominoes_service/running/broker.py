"""Kombu's memory broker, with workers that sleep until a message comes. Polling would keep a core busy."""

from typing import Any

from kombu.transport import memory


class Channel(memory.Channel):
    def _get(self, queue: str, timeout: float | None = None) -> Any:
        # Waiting on one queue starves no other, because an embedded worker has only one.
        return self._queue_for(queue).get(timeout=1)


class Transport(memory.Transport):
    Channel = Channel
