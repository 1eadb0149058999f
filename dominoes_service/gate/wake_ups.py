"""How a process learns that its parked polls should look again.

A change made in this process wakes them directly, and one made elsewhere through a Redis channel. Either can
be lost: Redis may be away, or the sender may die just after its commit. So the process also asks the
database what changed, once a second, or ten times a second while it has no subscription.
"""

import logging
import time
from datetime import timedelta

import redis
from django.conf import settings

from dominoes_service.gate.heartbeat import Heartbeat
from dominoes_service.gate.witness import Witness
from dominoes_service.parking import ParkedPolls
from games import notify
from games.queries.changes import ChangeFinder

logger = logging.getLogger(__name__)

LOOK_SECONDS = 1.0
LOOK_SECONDS_WITHOUT_REDIS = 0.1
STANDSTILL = timedelta(seconds=0.3)
QUIET_REDIS_SECONDS = 2.0


class WakeSubscriber:
    def __init__(self, parked: ParkedPolls, witness: Witness, heartbeat: Heartbeat) -> None:
        self._parked, self._witness, self._heartbeat = parked, witness, heartbeat
        self._changes = ChangeFinder()
        self._looked_at = self._deaf_at = 0.0
        self._is_subscribed = self._has_tried_redis = False

    def start(self) -> None:
        notify.listeners.append(self._parked.wake)
        if settings.REDIS_URL:
            self._heartbeat.repeat("subscription", self._subscribe, 0.25)
        if settings.FIND_LOST_WAKE_UPS:
            self._heartbeat.repeat("lost-wake-ups", self._look_for_changes, LOOK_SECONDS_WITHOUT_REDIS)

    def _look_for_changes(self) -> None:
        if settings.REDIS_URL and not self._is_subscribed:
            self._deaf_at = time.monotonic()
        # Senders leave Redis alone for a moment after it is back.
        is_deaf = time.monotonic() < self._deaf_at + 2 * notify.REST_SECONDS
        if is_deaf or time.monotonic() > self._looked_at + LOOK_SECONDS:
            self._looked_at = time.monotonic()
            self._parked.wake(self._changes.topics_since_last_look(timedelta(0) if is_deaf else STANDSTILL))

    def _subscribe(self) -> None:
        try:
            with notify.redis_client().pubsub() as subscription:
                subscription.subscribe(notify.wake_channel())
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
        while not self._heartbeat.stopping.is_set():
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
                if sender != notify.SENDER:
                    self._parked.wake(topics)
