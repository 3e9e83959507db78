"""Runs the application on waitress."""

import logging
import socket
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from ipaddress import ip_address
from threading import Event, Thread
from typing import Any
from urllib.parse import urlsplit

from waitress.server import create_server
from waitress.wasyncore import close_all

from rubricator.errors import InputError, RubricatorError
from rubricator.project import Project
from rubricator.workflows.accounts.provider import IdentityProvider
from rubricator_admin import projects
from rubricator_admin.access import MAX_UPLOAD_BYTES
from rubricator_admin.app import LOOPBACK_NAMES, create_app
from rubricator_admin.early_refusal import Channel

DEFAULT_PORT = 8420
_THREADS = 8


class Server:
    """Listens from the moment it is made. Port 0 takes any free one. `urls` has that of each project, by name."""

    def __init__(
        self,
        project: Project,
        host: str = "127.0.0.1",
        port: int = DEFAULT_PORT,
        *,
        public_url: str | None = None,
        proxy: str | None = None,
        provider: IdentityProvider | None = None,
        also: Sequence[Project] = (),
    ) -> None:
        public = urlsplit(check_public_url(public_url)) if public_url else None
        listener = _listen(host, port)
        address, self.port = listener.getsockname()[:2]
        name = _host(address)
        self.loopback = ip_address(address).is_loopback
        own = socket.gethostname() if ip_address(address).is_unspecified else name
        self.url = public.geturl() if public else f"http://{own}:{self.port}"
        hosts = [*LOOPBACK_NAMES, name, *([_host(public.hostname or "")] if public else [])]
        self.https = self.url.startswith("https:")
        self.urls = {project.name: self.url} | {each.name: self.url + projects.mount_of(each.name) for each in also}
        self._apps = [
            create_app(each, hosts=hosts if public or self.loopback else None, https=self.https, provider=provider)
            for each in (project, *also)
        ]
        self.app, *others = self._apps
        projects.join(self.app, others)
        options: dict[str, Any] = {"trusted_proxy": proxy, "trusted_proxy_headers": "x-forwarded-for"} if proxy else {}
        if public:
            options |= {"url_scheme": public.scheme, "url_prefix": public.path}
            for app, url in zip(self._apps, self.urls.values(), strict=True):
                app.config.update(PUBLIC_URL=url, SESSION_COOKIE_PATH=public.path or "/")
        # A browser asks for a page's files all at once, and waitress would warn of each that has to wait.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._sockets: dict[int, Any] = {}
        self._waitress: Any = create_server(
            self.app,
            self._sockets,
            sockets=[listener],
            threads=_THREADS,
            max_request_body_size=MAX_UPLOAD_BYTES,
            **options,
        )
        self._waitress.channel_class = partial(Channel, self.app)  # type: ignore[union-attr]

    def warm_up(self) -> None:
        """Compile the templates and load the model in the background, so that no visitor has to wait for that."""

        def load() -> None:
            for app in self._apps:
                for name in app.jinja_env.list_templates():
                    app.jinja_env.get_template(name)
                with suppress(RubricatorError):
                    app.config["PROJECT"].preload()

        Thread(target=load, daemon=True).start()

    def run(self, *, workers: bool = True) -> None:
        """Serve until interrupted or closed, with `workers` that follow the attached indices."""
        with ExitStack() as stack:
            for app in self._apps if workers else ():
                stack.enter_context(app.config["SUPERVISOR"])
            self._waitress.run()
        self._waitress.task_dispatcher.shutdown()

    def close(self) -> None:
        """Make `run` return. Any thread may call this."""
        pulled = Event()

        def close_sockets() -> None:
            pulled.wait()  # The loop may be awake already, and would close the trigger while it is being pulled.
            close_all(self._sockets)

        try:
            self._waitress.trigger.pull_trigger(close_sockets)
        finally:
            pulled.set()


def check_public_url(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        if (
            parts.scheme in ("http", "https")
            and parts.hostname
            and not (parts.query or parts.fragment or parts.username)
        ):
            return url.rstrip("/")
    raise InputError(f'"{url}" is no address of a site: write it as in https://rubricator.example.org')


def link_url(site: str, secret: str) -> str:
    return f"{site}/welcome/{secret}"


def serve_signed_in(project: Project, announce: Callable[[str], None], *, port: int | None = None) -> None:
    """Serve on loopback, and announce a link that signs the admin "demo" in. Without a port, any free one will do."""
    try:
        server = Server(project, port=DEFAULT_PORT if port is None else port)
    except InputError:
        if port is not None:
            raise
        server = Server(project, port=0)
    server.warm_up()
    announce(link_url(server.url, project.access.sign_in_link("demo")))
    server.run()


def _host(name: str) -> str:
    """A name or an address, as a URL has it."""
    return f"[{name}]" if ":" in name else name


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = str(error.strerror).partition(" (while")[0].lower()
        raise InputError(f"cannot listen on {host}, port {port} ({reason}): give another --port or --host") from None
