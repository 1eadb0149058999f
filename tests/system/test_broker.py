"""No test's task may reach a broker that the test did not start."""

import os
import subprocess
import sys

from tests.support.servers import free_port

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


def test_tasks_go_to_the_memory_broker_from_any_thread_whatever_the_environment_names():
    elsewhere = f"redis://127.0.0.1:{free_port()}/0"
    names = ("REDIS_URL", "CELERY_BROKER_URL", "CELERY_BROKER_WRITE_URL")
    environment = os.environ | dict.fromkeys(names, elsewhere) | {"DJANGO_SETTINGS_MODULE": "tests.settings"}

    said = subprocess.check_output([sys.executable, "-c", SAY_BROKERS], env=environment, text=True)

    assert said.splitlines() == ["localhost memory"] * 2
