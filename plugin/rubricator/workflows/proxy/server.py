"""The proxy's HTTP server, with the two paths that it answers itself."""

import asyncio
import ipaddress
import socket
import ssl
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Self

from aiohttp import web

from rubricator.core.documents import Fields
from rubricator.engine.gatekeeping import gatekeeper
from rubricator.errors import Hint, InputError, UnavailableError
from rubricator.store.forwarding import LONGEST_HEADER, Forwarder
from rubricator.workflows import sharing
from rubricator.workflows.health import HEALTH, READY, Probes
from rubricator.workflows.proxy.following import ProjectWatcher, attach
from rubricator.workflows.proxy.relaying import Relay
from rubricator.workflows.workspace import Workspace

_THREADS = 4
_DRAIN_SECONDS = 60.0


@dataclass(frozen=True, slots=True)
class Listener:
    socket: socket.socket
    tls: ssl.SSLContext | None

    @property
    def url(self) -> str:
        host, port = self.socket.getsockname()[:2]
        return f"{'https' if self.tls else 'http'}://{f'[{host}]' if ':' in host else host}:{port}"

    @property
    def is_exposed(self) -> bool:
        """Whether callers' credentials would cross a network unencrypted."""
        return not (self.tls or ipaddress.ip_address(self.socket.getsockname()[0]).is_loopback)


@contextmanager
def listening(host: str, port: int, certificate: str | None = None, key: str | None = None) -> Iterator[Listener]:
    tls = None
    if certificate:
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        try:
            tls.load_cert_chain(certificate, key, password="")
        except OSError:
            problem = f"{certificate} is not a PEM certificate with its unencrypted key"
            raise InputError(problem, Hint("name both", options=("tls-cert", "tls-key"))) from None
    try:
        bound = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        problem = f"cannot listen on {host}:{port} ({(error.strerror or '').partition(' (')[0]})"
        raise InputError(problem, Hint("choose another address", options=("host", "port"))) from None
    with bound:
        yield Listener(bound, tls)


class ProxyServer:
    def __init__(self, workspace: Workspace, projects: Sequence[ProjectWatcher]) -> None:
        self._forwarder = Forwarder(workspace.client)
        self._projects = projects
        self._threads = ThreadPoolExecutor(_THREADS, "rubricator-proxy")
        self._relay = Relay(self._forwarder, projects, self._threads)
        self._probes = Probes(workspace, lambda: {"model": all(each.annotator for each in projects)})
        self.cluster = self._forwarder.url
        self._welcomes = gatekeeper(self.cluster)

    @classmethod
    def attached(
        cls,
        first: Workspace,
        indices: Sequence[str],
        fields: Callable[[Fields], Fields],
        also: Iterable[Workspace] = (),
    ) -> Self:
        """Attach the indices to each project, and give the one proxy for all."""
        projects = [ProjectWatcher(each, attach(each, indices, fields)) for each in sharing.together(first, also)]
        return cls(first, projects)

    def run(self, listener: Listener, until: Callable[[], object]) -> None:
        """`until` is called, on another thread, once the proxy answers. When it returns, open requests are finished."""
        with ExitStack() as stack, self._threads:
            for project in self._projects:
                stack.enter_context(project.following())
            asyncio.run(self._serve(listener, until))

    async def _serve(self, listener: Listener, until: Callable[[], object]) -> None:
        app = web.Application()
        app.router.add_get(HEALTH, self._health)
        app.router.add_get(READY, self._ready)
        app.router.add_route("*", r"/{path:[\s\S]*}", self._handle)
        app.on_response_prepare.append(_without_server_name)
        runner = web.AppRunner(
            app,
            access_log=None,
            auto_decompress=False,
            handler_cancellation=True,
            max_line_size=LONGEST_HEADER,
            max_field_size=LONGEST_HEADER,
            shutdown_timeout=_DRAIN_SECONDS,
        )
        async with self._forwarder:
            await runner.setup()
            try:
                await web.SockSite(runner, listener.socket, ssl_context=listener.tls).start()
                await asyncio.to_thread(until)
            finally:
                await runner.cleanup()

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        if not (request.transport and self._welcomes(request.transport.get_extra_info("socket"))):
            return _refusal(403, "this private engine belongs to another user")
        try:
            return await self._relay.relay(request)
        except InputError as error:
            return _refusal(400, error.plain)
        except UnavailableError as error:
            self._relay.counts.warn("cluster not reached", reason=error.plain)
            return _refusal(502, error.plain)
        except OSError as error:
            self._relay.counts.warn("request not held", reason=str(error))
            return _refusal(503, f"the proxy cannot hold the request: {error.strerror}")

    async def _health(self, request: web.Request) -> web.Response:
        counts, annotator = self._relay.counts, self._projects[0].annotator
        return web.json_response(
            {
                **self._probes.answer(HEALTH)[1],
                "model": annotator and annotator.model.id,
                "with_rubric": counts.with_rubric,
                "without_rubric": counts.without_rubric,
                "unread_requests": counts.unread_requests,
            }
        )

    async def _ready(self, request: web.Request) -> web.Response:
        status, reply = await asyncio.to_thread(self._probes.answer, READY)
        return web.json_response(reply, status=status)


def _refusal(status: int, reason: str) -> web.Response:
    """In the shape of the cluster's own errors, which clients know how to show."""
    error = {"type": "rubricator_proxy_exception", "reason": reason}
    return web.json_response({"error": error, "status": status}, status=status)


async def _without_server_name(request: web.Request, response: web.StreamResponse) -> None:
    if "aiohttp" in response.headers.get("server", ""):
        del response.headers["server"]
