"""Which forms have been acted on. The record is a row, so that all processes share it."""

import time
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import IntegrityError
from django.utils import timezone

from accounts.models import SentForm
from dominoes_base.refusals import Refusal

PATIENCE = timedelta(seconds=10)
POLL_SECONDS = 0.05


def claim(digest: str) -> SentForm:
    """A new row, which the caller must mark as `done` or delete; or the row of a copy that is done.

    While another copy is being dealt with, this waits. No transaction is held meanwhile: on SQLite, one
    around a whole view would hold up every move for as long as a password takes to hash.
    """
    while True:
        with suppress(IntegrityError):  # Another copy came and went between the two statements.
            form, is_first = SentForm.objects.get_or_create(digest=digest)
            if is_first or form.done:
                return form
            if abs(timezone.now() - form.sent_at) > PATIENCE:
                raise Refusal(
                    "wrong_state",
                    "This form was sent before, and has had no answer yet. "
                    "Look whether it worked before you fill it in again.",
                )
        time.sleep(POLL_SECONDS)


def forget_old_forms() -> None:
    """A form is good only for the session that it was shown in."""
    lapsed = timezone.now() - timedelta(seconds=settings.SESSION_COOKIE_AGE)
    SentForm.objects.filter(sent_at__lt=lapsed).delete()
