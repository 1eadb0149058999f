"""How a process learns that its parked polls should look again.

A change made in this process wakes them directly, and one made elsewhere through a Redis channel. Either can
be lost: Redis may be away, or the sender may die just after its commit. So the process also asks the
database what changed, often enough that the shortest clock cannot run out before its turn is delivered.
"""

import logging
from datetime import timedelta

import redis
from django.conf import settings

from dominoes_service.gate.heartbeat import Heartbeat
from dominoes_service.parking import ParkedPolls
from games import notify
from games.queries.changes import ChangeFinder

logger = logging.getLogger(__name__)

LOOK_SECONDS = 0.15
# A game whose wake-up was lost stands still, so the newest changes can wait for the next look.
STANDSTILL = timedelta(seconds=0.1)
QUIET_REDIS_SECONDS = 2.0


class WakeSubscriber:
    def __init__(self, parked: ParkedPolls, heartbeat: Heartbeat) -> None:
        self._parked, self._heartbeat = parked, heartbeat
        self._changes = ChangeFinder()
        self._is_subscribed = self._has_tried_redis = False

    def start(self) -> None:
        notify.listeners.append(self._parked.wake)
        if settings.REDIS_URL:
            self._heartbeat.repeat("subscription", self._subscribe, 0.25)
        if settings.FIND_LOST_WAKE_UPS:
            self._heartbeat.repeat("lost-wake-ups", self._look_for_changes, LOOK_SECONDS)

    def _look_for_changes(self) -> None:
        self._parked.wake(
            self._changes.topics_since_last_look(STANDSTILL if self._is_subscribed else timedelta(0))
        )

    def _subscribe(self) -> None:
        try:
            with notify.redis_client().pubsub() as subscription:
                subscription.subscribe(notify.wake_channel())
                self._relay(subscription)
        except redis.RedisError as error:
            if self._is_subscribed or not self._has_tried_redis:
                logger.warning("Redis is not answering, so polls wake more slowly: %s", error)
        self._has_tried_redis, self._is_subscribed = True, False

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
