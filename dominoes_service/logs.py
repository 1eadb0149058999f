import logging
import re
import time
from contextvars import ContextVar

import redis

from dominoes_base.database_errors import diagnose

request_id: ContextVar[str] = ContextVar("request_id", default="-")

REPEAT_SECONDS = 10

# PostgreSQL quotes the row or the parameter that it refused, which could be a seed or a hand.
_QUOTED_DATA = re.compile(r"(Failing row contains|Key \(digest\)|parameter \$\d+ =|LINE \d+:).*")


class OutageFilter(logging.Filter):
    """A store that is down fails every request and task. That gets a line now and then, and no traceback."""

    def __init__(self) -> None:
        super().__init__()
        self._quiet_until: dict[tuple[str, type], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        error = record.exc_info[1] if record.exc_info else None
        if error is None or not (
            diagnose(error) or isinstance(error, redis.ConnectionError | redis.TimeoutError)
        ):
            return True
        # The driver's own class tells a deadlock, say, from a lost connection.
        kind = record.name, type(error.__cause__ or error)
        if time.monotonic() < self._quiet_until.get(kind, 0):
            return False
        self._quiet_until[kind] = time.monotonic() + REPEAT_SECONDS
        message, cause = record.getMessage(), str(error).partition("\n")[0]
        record.msg = message if type(error).__name__ in message else f"{message} ({cause})"
        record.args, record.exc_info, record.exc_text = (), None, None
        return True


class LineFormatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s [%(request_id)s] %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        record.request_id = request_id.get()
        return _QUOTED_DATA.sub(r"\1 [withheld]", super().format(record))
