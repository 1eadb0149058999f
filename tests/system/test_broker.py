"""Which broker a task goes to, and its place there. No test's may reach one that the test did not start."""

import os
import subprocess
import sys

from dominoes_service.celery import QUEUES_BY_WORKER, TASK_MODULES, create_app
from tests.support.needs import need_postgres_and_redis
from tests.support.servers import Redis, free_port, outside_environment

SAY_BROKERS = """
import django, threading
from celery import current_app

def say():
    broker = current_app.connection_for_write()  # It does not connect yet.
    print(broker.hostname, broker.transport.driver_type)

django.setup()
say()
threading.Thread(target=say).start()
"""

# The child only reads its configuration, and connects to nothing.
SAY_SPAWNED_CHILDS_BROKER = """
import pickle, subprocess, sys
from dominoes_service.celery import app

child = '''
import pickle, sys
app = pickle.load(sys.stdin.buffer)
print(app.conf.broker_url, app.conf.task_default_queue, app.Task.__base__.__name__, *app.conf.imports)
'''
subprocess.run([sys.executable, "-c", child], input=pickle.dumps(app), check=True)
"""


def test_a_child_that_is_spawned_rather_than_forked_keeps_the_broker(tmp_path):
    """Celery hands such a child a pickle of the application."""
    broker = f"redis://127.0.0.1:{free_port()}/3"
    environment = outside_environment() | {"REDIS_URL": broker, "DOMINOES_DATA_DIR": str(tmp_path)}

    said = subprocess.check_output(
        [sys.executable, "-c", SAY_SPAWNED_CHILDS_BROKER], env=environment, text=True
    )

    assert said.split() == [broker, "events", "ServiceTask", *TASK_MODULES]


def test_tasks_go_to_the_memory_broker_from_any_thread_whatever_the_environment_names():
    elsewhere = f"redis://127.0.0.1:{free_port()}/0"
    names = ("REDIS_URL", "CELERY_BROKER_URL", "CELERY_BROKER_WRITE_URL")
    environment = os.environ | dict.fromkeys(names, elsewhere) | {"DJANGO_SETTINGS_MODULE": "tests.settings"}

    said = subprocess.check_output([sys.executable, "-c", SAY_BROKERS], env=environment, text=True)

    assert said.splitlines() == ["localhost memory"] * 2


def test_a_worker_takes_clocks_and_events_before_any_pile_of_house_turns(settings):
    need_postgres_and_redis()
    urgent, pile, taken = ["games.sweep", "ladders.match", "tournaments.sweep"], ["games.house_turn"] * 9, []
    with Redis() as redis:
        settings.REDIS_URL = redis.url
        with create_app(set_as_current=False) as app, app.connection_for_read() as broker:
            for task in pile + urgent:
                app.send_task(task)
            queues = [app.amqp.queues[name] for name in QUEUES_BY_WORKER["clocks"]]
            with broker.Consumer(queues, on_message=taken.append, no_ack=True):
                for _ in pile + urgent:
                    broker.drain_events(timeout=30)

    assert [message.headers["task"] for message in taken] == urgent + pile
