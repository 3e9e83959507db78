"""A program that passes requests on to the private engine must not open it to the machine's other users."""

import os
import socket
from collections.abc import Callable
from contextlib import suppress

from rubricator.engine.private import PrivateEngine
from rubricator.engine.relay import Owners
from rubricator.errors import EngineError


def gatekeeper(url: str) -> Callable[[socket.socket], bool]:
    """Tells whether a connection may be passed on to the server at `url`. Any other server has its own say."""
    with suppress(EngineError):
        status = PrivateEngine().status()
        if status.url == url and not status.open_to_others:
            owners = Owners()
            return lambda link: link.family == socket.AF_INET and owners.of_peer(link) in (os.geteuid(), 0)
    return lambda link: True
