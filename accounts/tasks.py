from celery import shared_task
from django.contrib.sessions.backends.db import SessionStore

from accounts.limits import forget_lapsed_usage
from accounts.sent_forms import forget_old_forms

SCHEDULE = {"accounts.forget_lapsed": {"task": "accounts.forget_lapsed", "schedule": 600.0}}


@shared_task(name="accounts.forget_lapsed")
def forget_lapsed() -> None:
    forget_lapsed_usage()
    forget_old_forms()
    SessionStore.clear_expired()
