"""Liveness and readiness probes, which the admin UI, the worker and the proxy answer alike, and to anyone."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from socket import AF_INET, AF_INET6
from socketserver import ThreadingMixIn
from threading import Lock, Thread
from time import monotonic
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from rubricator.errors import InputError
from rubricator.workflows.workspace import Workspace

HEALTH = "/_rubricator/health"
READY = "/_rubricator/ready"
PATHS = (HEALTH, READY)

_FRESH_SECONDS = 1.0
_WAIT_SECONDS = 0.5
_OVERDUE_SECONDS = 5.0


class Probes:
    """A process is alive while it answers. It is ready if the engine lets it read the project, and `checks` hold.

    However often it is asked, the engine gets one request a second at most, and no probe waits long for that.
    """

    def __init__(self, workspace: Workspace, checks: Callable[[], Mapping[str, bool]] = dict) -> None:
        self._workspace = workspace
        self._checks = checks
        self._lock = Lock()
        self._look: Thread | None = None
        self._asked = 0.0
        self._answered = False

    def answer(self, path: str) -> tuple[HTTPStatus, dict[str, object]]:
        """The reply at one of the `PATHS`. It gives no reasons, since those name hosts and indices."""
        if path == HEALTH:
            return HTTPStatus.OK, {"status": "ok"}
        checks = {"cluster": self._is_in_touch(), **self._checks()}
        if all(checks.values()):
            return HTTPStatus.OK, {"status": "ready", **checks}
        return HTTPStatus.SERVICE_UNAVAILABLE, {"status": "not ready", **checks}

    def before(self, application: WSGIApplication) -> WSGIApplication:
        """The application, with the probes answered ahead of its sign-in and its check of the host's name."""

        def with_probes(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
            path, method = environ.get("PATH_INFO"), environ["REQUEST_METHOD"]
            if path not in PATHS or method not in ("GET", "HEAD"):
                return application(environ, start_response)
            status, reply = self.answer(path)
            body = json.dumps(reply).encode()
            headers = {
                "Content-Type": "application/json",
                "Content-Length": f"{len(body)}",
                "Cache-Control": "no-store",
            }
            start_response(f"{status.value} {status.phrase}", list(headers.items()))
            return [body] if method == "GET" else []

        return with_probes

    def _is_in_touch(self) -> bool:
        with self._lock:
            if self._look is None or not (self._look.is_alive() or monotonic() - self._asked < _FRESH_SECONDS):
                self._look, self._asked = Thread(target=self._ask, name="rubricator-probe", daemon=True), monotonic()
                self._look.start()
            look, asked = self._look, self._asked
        look.join(max(asked + _WAIT_SECONDS - monotonic(), 0))
        return self._answered and not (look.is_alive() and monotonic() - asked > _OVERDUE_SECONDS)

    def _ask(self) -> None:
        try:
            self._workspace.models.publication()
        except Exception:
            self._answered = False
        else:
            self._answered = True


def nothing_else(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    start_response("404 Not Found", [("Content-Length", "0")])
    return []


@contextmanager
def serving_aside(application: WSGIApplication, host: str, port: int) -> Iterator[int]:
    """A small server in a thread, for a process that has none. Gives the port, which the system chooses if it is 0."""

    class Server(ThreadingMixIn, WSGIServer):
        address_family = AF_INET6 if ":" in host else AF_INET
        daemon_threads = True

        def handle_error(self, *request: object) -> None:
            """A caller that hangs up is no news."""

    try:
        server = Server((host, port), _QuietHandler)
    except OSError as error:
        raise InputError(f"cannot listen on {host}:{port} ({error.strerror}): choose another port") from None
    with server:
        server.set_app(application)
        Thread(target=server.serve_forever, args=[0.1], name="rubricator-probes", daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


class _QuietHandler(WSGIRequestHandler):
    timeout = 10

    def log_message(self, format: str, *arguments: object) -> None:
        """Standard error is for the process's own events."""
