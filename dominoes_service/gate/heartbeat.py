"""An API process's heartbeat, and the loop that each of its background threads runs."""

import logging
import threading
import time
from collections.abc import Callable, Sequence

from django.db import Error, close_old_connections, connection

from dominoes_service import metrics
from dominoes_service.gate.pools import WorkerPool
from dominoes_service.gate.proxy import ProxyWatch
from dominoes_service.gate.witness import Witness
from dominoes_service.parking import ParkedPolls
from games import notify
from games.actions.outages import RECOVERY_PAUSE, beat
from games.queries.uptime import BEAT_SECONDS
from ladders.actions import mark_seeking

logger = logging.getLogger(__name__)

RECOVERY_SECONDS = RECOVERY_PAUSE.total_seconds()


class Heartbeat:
    def __init__(self, parked: ParkedPolls, witness: Witness, pools: Sequence[WorkerPool]) -> None:
        self._parked, self._witness, self._pools = parked, witness, pools
        self.stopping = threading.Event()
        self._proxy = ProxyWatch(witness)
        self._recovered_at = 0.0
        self._database_is_down = False

    def start(self) -> None:
        """The first beat is made before any request is taken, so that a gap is made good first."""
        self._beat()
        connection.close()
        self.repeat("heartbeat", self._beat, BEAT_SECONDS)
        self.repeat("seekers", lambda: mark_seeking(self._parked.take_seekers()), 1.0)

    def stop(self) -> None:
        self.stopping.set()

    def repeat(self, name: str, work: Callable[[], object], pause: float) -> None:
        def loop() -> None:
            while not self.stopping.wait(pause):
                try:
                    work()
                except Error as error:
                    self._lose_database(error)
                except Exception:
                    logger.exception("The %s thread failed, and goes on.", name)
                close_old_connections()

        threading.Thread(target=loop, name=name, daemon=True).start()

    def _lose_database(self, error: Error) -> None:
        if not self._database_is_down:
            logger.warning("The database is not answering: %s", str(error).partition("\n")[0])
        self._database_is_down = True
        self._witness.disrupt()
        for pool in self._pools:
            pool.forget_connections()

    def _beat(self) -> None:
        self._proxy.look()
        settled_at, since = self._witness.testify(time.monotonic() > self._recovered_at + RECOVERY_SECONDS)
        others = beat(notify.SENDER, settled_at, since, self._parked.waiting_here())
        if since:
            self._witness.made_good()
            self._recovered_at = time.monotonic()
        self._database_is_down = False
        self._parked.set_waiting_elsewhere(other.parked for other in others)
        metrics.PARKED.set(self._parked.count)
        metrics.QUEUED.set(sum(pool.queued for pool in self._pools))
