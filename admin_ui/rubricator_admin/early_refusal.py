"""Refusing a request by its headers. Waitress would store the whole body before the application saw any of it."""

from copy import copy
from typing import Any

from flask import Flask
from waitress.adjustments import Adjustments
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.task import WSGITask

from rubricator_admin import projects
from rubricator_admin.access import MAX_REQUEST_BYTES, allowance


class Channel(HTTPChannel):
    """A connection. A body that is too large is read and dropped, as a browser shows no reply until it has sent all."""

    def __init__(self, app: Flask, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.app = app
        self.bytes_to_drop = 0

    def parser_class(self, adjustments: Adjustments) -> "_Parser":  # type: ignore[override]
        return _Parser(adjustments, self)


class _Parser(HTTPRequestParser):
    def __init__(self, adjustments: Adjustments, channel: Channel) -> None:
        super().__init__(adjustments)
        self._channel = channel

    def received(self, data: bytes) -> int:
        if dropped := min(self._channel.bytes_to_drop, len(data)):
            self._channel.bytes_to_drop -= dropped
            return dropped
        return super().received(data)

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.chunked:
            # Its length is not known yet. Waitress refuses it once it is past this.
            self.adj = copy(self.adj)
            self.adj.max_request_body_size = self._allowance()
        elif self.content_length > MAX_REQUEST_BYTES and self.content_length > self._allowance():
            # The application gets the headers alone, at once, and words the refusal.
            self._channel.bytes_to_drop, self.content_length, self.body_rcv = self.content_length, 0, None
            # A client that asked first will not send the body, so nothing more can be understood on its connection.
            self.headers = {**self.headers, "CONNECTION": "close" if self.expect_continue else "keep-alive"}
            self.connection_close, self.expect_continue = self.expect_continue, False

    def _allowance(self) -> int:
        task = WSGITask(self._channel, self)  # type: ignore[arg-type]
        app, environ = projects.route(self._channel.app, task.get_environment())
        with app.request_context(environ):
            return allowance()
