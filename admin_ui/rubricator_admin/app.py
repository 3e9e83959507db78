"""Puts the application together."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from flask import Flask, Response, request

from rubricator.project import Project
from rubricator.workflows.accounts.access import SESSION_LIFETIME
from rubricator.workflows.accounts.provider import IdentityProvider
from rubricator.workflows.health import Probes
from rubricator.workflows.serving import Supervisor
from rubricator_admin import access, failures, templating
from rubricator_admin.openid import OpenIdClient
from rubricator_admin.pages import PAGES

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def create_app(
    project: Project,
    *,
    hosts: Sequence[str] | None = LOOPBACK_NAMES,
    https: bool = False,
    provider: IdentityProvider | None = None,
) -> Flask:
    """A WSGI application that answers to the names in `hosts`, or with None to any. `https` is what browsers use.

    With a `provider`, people can also sign in by OpenID Connect.
    """
    app = Flask("rubricator_admin")
    app.config.update(
        PROJECT=project,
        SUPERVISOR=Supervisor(project.workspace),
        HOSTS=hosts,
        OPENID=provider and OpenIdClient(app, provider.for_project(project.name)),
        SECRET_KEY=project.access.cookie_key(),
        # Browsers share cookies between the ports of a host, and so between projects.
        SESSION_COOKIE_NAME=f"rubricator-{project.name}",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=https,
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=SESSION_LIFETIME,
        MAX_CONTENT_LENGTH=access.MAX_REQUEST_BYTES,
        MAX_FORM_MEMORY_SIZE=access.MAX_REQUEST_BYTES,
    )
    for name in PAGES:
        app.register_blueprint(import_module(f"rubricator_admin.pages.{name}").blueprint)
    access.install(app)
    failures.install(app)
    templating.install(app)
    app.wsgi_app = Probes(project.workspace).before(app.wsgi_app)  # type: ignore[method-assign, assignment]

    @app.url_defaults
    def add_version(endpoint: str, values: dict[str, Any]) -> None:
        if endpoint == "static" and (file := Path(app.root_path, "static", values["filename"])).is_file():
            values["v"] = file.stat().st_mtime_ns

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        if request.endpoint != "static":
            response.headers["Cache-Control"] = "no-store"
        elif "v" in request.args and response.status_code == 200:
            response.headers["Cache-Control"] = "max-age=31536000, immutable"
        if https:
            response.headers["Strict-Transport-Security"] = "max-age=31536000"
        return response

    return app
