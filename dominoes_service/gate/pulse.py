"""An API process's background threads: its heartbeat, its subscription, and its search for lost wake-ups."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from datetime import timedelta

import redis
from django.conf import settings
from django.db import Error, close_old_connections, connection

from dominoes_service import metrics
from dominoes_service.gate.lanes import Lane
from dominoes_service.gate.proxy import ProxyWatch
from dominoes_service.gate.visit import Lot
from dominoes_service.gate.witness import Witness
from games import messages
from games.actions.outages import RECOVERY_PAUSE, beat
from games.queries.changes import ChangeFinder
from games.queries.uptime import BEAT_SECONDS
from ladders.actions import mark_seeking

logger = logging.getLogger(__name__)

RECOVERY_SECONDS = RECOVERY_PAUSE.total_seconds()
LOOK_SECONDS = 1.0
LOOK_SECONDS_WITHOUT_REDIS = 0.1
STANDSTILL = timedelta(seconds=0.3)
QUIET_REDIS_SECONDS = 2.0


class Pulse:
    def __init__(self, lot: Lot, witness: Witness, lanes: Sequence[Lane]) -> None:
        self._lot, self._witness, self._lanes = lot, witness, lanes
        self._stopping = threading.Event()
        self._changes = ChangeFinder()
        self._proxy = ProxyWatch(witness)
        self._recovered_at = self._looked_at = self._deaf_at = 0.0
        self._is_subscribed = self._has_tried_redis = False
        self._database_is_down = False

    def start(self) -> None:
        """The first beat is made before any request is taken, so that a gap is made good first."""
        self._beat()
        connection.close()
        messages.listeners.append(self._lot.wake)
        self._repeat("heartbeat", self._beat, BEAT_SECONDS)
        self._repeat("seekers", lambda: mark_seeking(self._lot.take_seekers()), 1.0)
        if settings.REDIS_URL:
            self._repeat("subscription", self._subscribe, 0.25)
        self._repeat("lost-wake-ups", self._look_for_changes, LOOK_SECONDS_WITHOUT_REDIS)

    def stop(self) -> None:
        self._stopping.set()

    def _repeat(self, name: str, work: Callable[[], object], pause: float) -> None:
        def loop() -> None:
            while not self._stopping.wait(pause):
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
        for lane in self._lanes:
            lane.forget_connections()

    def _beat(self) -> None:
        self._proxy.look()
        settled_at, since = self._witness.testify(time.monotonic() > self._recovered_at + RECOVERY_SECONDS)
        others = beat(messages.SENDER, settled_at, since, self._lot.crowds())
        if since:
            self._witness.made_good()
            self._recovered_at = time.monotonic()
        self._database_is_down = False
        self._lot.learn_crowds(other.parked for other in others)
        metrics.PARKED.set(self._lot.count)
        metrics.QUEUED.set(sum(lane.queued for lane in self._lanes))

    def _look_for_changes(self) -> None:
        """A wake-up is lost when Redis is away, or when its sender dies just after a commit."""
        if settings.REDIS_URL and not self._is_subscribed:
            self._deaf_at = time.monotonic()
        # Senders leave Redis alone for a moment after it is back.
        is_deaf = time.monotonic() < self._deaf_at + 2 * messages.REST_SECONDS
        if is_deaf or time.monotonic() > self._looked_at + LOOK_SECONDS:
            self._looked_at = time.monotonic()
            self._lot.wake(self._changes.topics_since_last_look(timedelta(0) if is_deaf else STANDSTILL))

    def _subscribe(self) -> None:
        try:
            with messages.redis_client().pubsub() as subscription:
                subscription.subscribe(messages.wake_channel())
                self._relay(subscription)
        except redis.RedisError as error:
            if self._is_subscribed or not self._has_tried_redis:
                logger.warning("Redis is not answering, so polls wake more slowly: %s", error)
        self._has_tried_redis = True
        if self._is_subscribed:
            self._is_subscribed = False
            self._witness.disrupt()

    def _relay(self, subscription: redis.client.PubSub) -> None:
        """Until the process stops, or Redis does not even answer a ping."""
        was_pinged = False
        while not self._stopping.is_set():
            message = subscription.get_message(timeout=QUIET_REDIS_SECONDS)
            if message is None and was_pinged:
                return
            was_pinged = message is None
            if message is None:
                subscription.ping()
                continue
            self._is_subscribed = True
            if message["type"] == "message":
                sender, *topics = message["data"].decode().split()
                if sender != messages.SENDER:
                    self._lot.wake(topics)
