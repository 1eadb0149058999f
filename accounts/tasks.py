from celery import shared_task
from django.contrib.sessions.backends.db import SessionStore

from accounts.limits import forget_lapsed_usage

SCHEDULE = {"accounts.forget_lapsed": {"task": "accounts.forget_lapsed", "schedule": 600.0}}


@shared_task(name="accounts.forget_lapsed")
def forget_lapsed() -> None:
    forget_lapsed_usage()
    SessionStore.clear_expired()
