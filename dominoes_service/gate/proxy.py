"""A proxy that is down keeps every move out, while the service behind it sees only silence."""

import logging
import socket

from django.conf import settings

logger = logging.getLogger(__name__)

PATIENCE_SECONDS = 0.5


class ProxyWatch:
    def __init__(self) -> None:
        self._was_down = False

    def has_been_down(self) -> bool:
        """At any time since it was last asked, as far as can be told."""
        if settings.PROXY_ADDRESS is None:
            return False
        was_down, self._was_down = self._was_down, False
        try:
            socket.create_connection(settings.PROXY_ADDRESS, PATIENCE_SECONDS).close()
        except OSError as error:
            if not was_down:
                logger.warning("The proxy is not answering, so the clocks stand still: %s", error)
            self._was_down = True
        return was_down or self._was_down
