"""What load balancers and Prometheus ask. They come by address, so they skip the host and TLS checks."""

import secrets

from django.conf import settings
from django.db import Error, close_old_connections, connection
from prometheus_client import CONTENT_TYPE_LATEST

from dominoes_base.refusals import Refusal
from dominoes_service import metrics
from dominoes_service.api import problems
from dominoes_service.gate.http import Reply

OK = Reply(200, [("Content-Type", "application/json")], b'{"status":"ok"}')


def readiness() -> Reply:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error as error:
        return Reply.of(problems.respond(problems.database_is_down(error)))
    finally:
        close_old_connections()
    return OK


def exposition(authorization: str) -> Reply:
    if settings.METRICS_TOKEN or settings.PUBLIC_URL:
        expected = f"Bearer {settings.METRICS_TOKEN}"
        if not (settings.METRICS_TOKEN and secrets.compare_digest(authorization.encode(), expected.encode())):
            refusal = Refusal("unauthenticated", "Send DOMINOES_METRICS_TOKEN as a bearer token.")
            return Reply.of(problems.respond(refusal))
    try:
        return Reply(200, [("Content-Type", CONTENT_TYPE_LATEST)], metrics.exposition())
    finally:
        close_old_connections()
