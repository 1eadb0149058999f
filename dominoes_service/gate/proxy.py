"""A proxy that is down keeps every move out, while the service behind it sees only silence."""

import logging
import socket

from django.conf import settings
from django.utils import timezone

from dominoes_service.gate.witness import Witness

logger = logging.getLogger(__name__)

PATIENCE_SECONDS = 0.5


class ProxyWatch:
    def __init__(self, witness: Witness) -> None:
        self._witness = witness
        self._looked_at = timezone.now()
        self._was_down = False

    def look(self) -> None:
        """Before each heartbeat, so that none vouches for a time in which the proxy was down."""
        if settings.PROXY_ADDRESS is None:
            return
        since, self._looked_at = self._looked_at, timezone.now()
        was_down, self._was_down = self._was_down, False
        try:
            socket.create_connection(settings.PROXY_ADDRESS, PATIENCE_SECONDS).close()
        except OSError as error:
            if not was_down:
                logger.warning("The proxy is not answering, so the clocks stand still: %s", error)
            self._was_down = True
        if was_down or self._was_down:
            self._witness.disrupt(since)
