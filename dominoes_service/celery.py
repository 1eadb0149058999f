"""The Celery application. Its messages are only prompts: the sweeps find whatever they miss."""

import logging
import os
import ssl
import threading
import time
from datetime import UTC, datetime
from importlib import import_module
from typing import Any, NamedTuple

from celery import Celery, Task, signals
from celery.beat import Scheduler
from celery.schedules import schedule
from django.conf import settings
from django.db import close_old_connections

from dominoes_service import environment
from games.notify import enqueue_or_run

logger = logging.getLogger(__name__)

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "dominoes_service.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

# In order of priority: only `house` can be kept busy by friendly games, so it comes last.
# Search, analysis and hosted bots have workers of their own, so that nothing else waits for them.
QUEUES_BY_WORKER = {
    "clocks": ("clocks", "events", "house"),
    "search": ("search",),
    "analysis": ("analysis",),
    "hosted": ("hosted",),
}
TASK_MODULES = (
    "accounts.tasks",
    "analyses.tasks",
    "games.tasks",
    "hosting.tasks",
    "ladders.tasks",
    "tournaments.tasks",
)
# A task that has run for so many seconds is taken to be hung. A task may set its own `time_limit`.
LONGEST_TASK = 120


def create_app(set_as_current: bool = True) -> Celery:
    app = Celery("dominoes", set_as_current=set_as_current, task_cls=f"{__name__}:ServiceTask")
    # Not as defaults: a child that is spawned, as on macOS, is sent only the changes.
    app.conf.update(_configuration())
    return app


def _configuration() -> dict[str, Any]:
    on_redis = {
        "queue_order_strategy": "priority",
        # An ack that failed with Redis would hold its slot for ever, and the worker would take no more.
        "ack_emulation": False,
        "max_retries": 0,
        "socket_connect_timeout": 1,
        "socket_timeout": 2,
    }
    return {
        "broker_url": environment.broker_url(settings.REDIS_URL) or "memory://localhost",
        "broker_transport": None if settings.REDIS_URL else "dominoes_service.running.broker:Transport",
        # Left to itself, Celery would not check the certificate of a rediss:// server.
        "broker_use_ssl": settings.REDIS_URL.startswith("rediss:") and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
        "broker_transport_options": on_redis if settings.REDIS_URL else {"polling_interval": 0.01},
        "broker_connection_retry_on_startup": True,
        "broker_connection_max_retries": None,
        "imports": TASK_MODULES,
        "task_time_limit": LONGEST_TASK,
        "task_default_queue": "events",
        "task_routes": {
            "analyses.analyse": {"queue": "analysis"},
            "games.house_turn": {"queue": "house"},
            "games.run_automatic": {"queue": "house"},
            "games.search": {"queue": "search"},
            "games.*": {"queue": "clocks"},
            "hosting.*": {"queue": "hosted"},
        },
        "task_ignore_result": True,
        "result_expires": None,
        "worker_prefetch_multiplier": 1,
        # No task here is acknowledged late, so this changes nothing but a warning when Redis goes.
        "worker_cancel_long_running_tasks_on_connection_loss": True,
        "worker_enable_remote_control": False,
        "beat_scheduler": f"{__name__}:FallbackScheduler",
        # Without this, Celery reconnects to the database around every task.
        "CELERY_DB_REUSE_MAX": 100_000,
    }


class TaskInHand(NamedTuple):
    name: str
    began_at: float
    time_limit: float


# Celery enforces time limits only in a pool of processes. Beat and the embedded workers are watched by this.
tasks_in_hand: dict[threading.Thread, TaskInHand] = {}


class ServiceTask(Task):  # type: ignore[type-arg]
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # A spawned child loads this module before Django's models.
        from games import service_clock
        from games.actions.sweep import note_finished

        thread = threading.current_thread()
        task = TaskInHand(self.name, time.monotonic(), self.time_limit or LONGEST_TASK)
        outermost = tasks_in_hand.setdefault(thread, task)
        try:
            service_clock.keep_in_step()
            result = self.run(*args, **kwargs)
            if result is not False:  # It left the work to another run, which may be hung.
                note_finished(self.name)
            return result
        finally:
            if outermost is task:
                del tasks_in_hand[thread]


class FallbackScheduler(Scheduler):
    """Beat, which runs the periodic tasks itself while the broker is down."""

    producer: Any = None

    def setup_schedule(self) -> None:
        for module in TASK_MODULES:
            for name, entry in import_module(module).SCHEDULE.items():
                # On the wall clock, a step back would stop every sweep for as long.
                self.update_from_dict(
                    {name: entry | {"schedule": schedule(entry["schedule"], nowfun=_steady_now)}}
                )

    def adjust(self, n: Any, drift: float = 0) -> Any:
        """Celery would wake 10 ms before each task, and spin until it is due."""
        return n

    def apply_entry(self, entry: Any, producer: Any = None) -> None:
        try:
            # They expire, so that workers that were away do not come back to a pile of them.
            enqueue_or_run(entry.task, *entry.args, **{"expires": 5} | dict(entry.options))
            close_old_connections()
        except Exception:
            logger.exception("Beat could not start %s, and goes on.", entry.task)


def _steady_now() -> datetime:
    return datetime.fromtimestamp(time.monotonic(), UTC)


@signals.task_postrun.connect
def _drop_broken_connection(**_: Any) -> None:
    close_old_connections()


@signals.setup_logging.connect
def _keep_django_logging(**_: Any) -> None:
    """Having any receiver stops Celery from replacing the handlers."""


app = create_app()
app.set_default()
