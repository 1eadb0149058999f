"""The Celery application. Its messages are only prompts: the sweeps find whatever they miss."""

import os
import ssl
import time
from datetime import UTC, datetime
from importlib import import_module
from typing import Any

from celery import Celery, Task, signals
from celery.beat import Scheduler
from celery.schedules import schedule
from django.conf import settings
from django.db import close_old_connections

from games import service_clock
from games.notify import enqueue_or_run

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "dominoes_service.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

# In order of priority. Search has workers of its own, so that timeouts never wait for it.
QUEUES_BY_WORKER = {"clocks": ("clocks", "house", "events"), "search": ("search",)}
TASK_MODULES = ("accounts.tasks", "games.tasks", "ladders.tasks", "tournaments.tasks")


def create_app(set_as_current: bool = True) -> Celery:
    app = Celery(
        "dominoes", set_as_current=set_as_current, include=TASK_MODULES, task_cls=f"{__name__}:ServiceTask"
    )
    app.add_defaults(_configuration)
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
        "broker_url": settings.REDIS_URL or "memory://localhost",
        "broker_transport": None if settings.REDIS_URL else "dominoes_service.running.broker:Transport",
        # Left to itself, Celery would not check the certificate of a rediss:// server.
        "broker_use_ssl": settings.REDIS_URL.startswith("rediss:") and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
        "broker_transport_options": on_redis if settings.REDIS_URL else {"polling_interval": 0.01},
        "broker_connection_retry_on_startup": True,
        "broker_connection_max_retries": None,
        "task_default_queue": "events",
        "task_routes": {
            "games.house_turn": {"queue": "house"},
            "games.run_automatic": {"queue": "house"},
            "games.search": {"queue": "search"},
            "games.*": {"queue": "clocks"},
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


class ServiceTask(Task):  # type: ignore[type-arg]
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        service_clock.keep_in_step()
        return self.run(*args, **kwargs)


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

    def apply_entry(self, entry: Any, producer: Any = None) -> None:
        # They expire, so that workers that were away do not come back to a pile of them.
        enqueue_or_run(entry.task, *entry.args, **{"expires": 5} | dict(entry.options))
        close_old_connections()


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
