import logging
import re
from contextvars import ContextVar

request_id: ContextVar[str] = ContextVar("request_id", default="-")

# PostgreSQL quotes the row or the parameter that it refused, which could be a seed or a hand.
_QUOTED_DATA = re.compile(r"(Failing row contains|Key \(digest\)|parameter \$\d+ =|LINE \d+:).*")


class LineFormatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s [%(request_id)s] %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        record.request_id = request_id.get()
        return _QUOTED_DATA.sub(r"\1 [withheld]", super().format(record))
