"""HTTP/1.1 that ignores an offer to change protocol, as Java's client and `curl --http2` make one.

httptools takes whatever follows the headers of such a request for the new protocol, so uvicorn drops its
body. Here the request is held back, and parsed again without its `Upgrade` header.
"""

from typing import Any

from httptools import HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol


class NeverUpgrading(HttpToolsProtocol):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.parser = _Parser(self)

    def on_headers_complete(self) -> None:
        if not self.is_offered_upgrade():
            super().on_headers_complete()

    def on_message_complete(self) -> None:
        if not self.is_offered_upgrade():
            super().on_message_complete()

    def is_offered_upgrade(self) -> bool:
        return self.parser.should_upgrade() and any(name == b"upgrade" for name, _ in self.headers)

    def head_without_upgrade(self) -> bytes:
        start = b"%s %s HTTP/%s" % (
            self.parser.get_method(),
            self.url,
            self.parser.get_http_version().encode(),
        )
        headers = [b"%s: %s" % header for header in self.headers if header[0] != b"upgrade"]
        return b"\r\n".join([start, *headers, b"", b""])


class _Parser(HttpRequestParser):
    def __init__(self, protocol: NeverUpgrading) -> None:
        super().__init__(protocol)
        self.set_dangerous_leniencies(lenient_data_after_close=True)  # As uvicorn's own parser has it.
        self._protocol = protocol

    def feed_data(self, data: Any) -> None:
        protocol = self._protocol
        while True:
            try:
                return HttpRequestParser.feed_data(protocol.parser, data)
            except HttpParserUpgrade as upgrade:
                if not protocol.is_offered_upgrade():
                    raise
                data = protocol.head_without_upgrade() + data[upgrade.args[0] :]
                # After `Connection: close`, the old one would read no more.
                protocol.parser = _Parser(protocol)
