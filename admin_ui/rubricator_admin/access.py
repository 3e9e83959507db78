"""Who is asking, and whether they may. A route that declares no role stops the application from starting."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from flask import Flask, abort, current_app, g, request, session
from flask_wtf.csrf import CSRFProtect

from rubricator.core.roles import Role
from rubricator.errors import NotFoundError, RubricatorError
from rubricator.project import Project
from rubricator.workflows.accounts.users import Account
from rubricator.workflows.workspace import Workspace

View = TypeVar("View", bound=Callable[..., Any])

MAX_REQUEST_BYTES = 2 * 2**20
MAX_UPLOAD_BYTES = 256 * 2**20
_MOST_TOKENS = 10


@dataclass(frozen=True, slots=True)
class Permission:
    role: Role | Literal["anyone"]
    max_bytes: int = MAX_REQUEST_BYTES


def allow(role: Role | Literal["anyone"], *, max_bytes: int = MAX_REQUEST_BYTES) -> Callable[[View], View]:
    """Open a view to this role and those above it, for requests up to a size."""

    def declare(view: View) -> View:
        view.__dict__["permission"] = Permission(role, max_bytes)
        return view

    return declare


def permission(app: Flask, endpoint: str) -> Permission:
    declared: Permission = vars(app.view_functions[endpoint])["permission"]
    return declared


def visitor() -> Account | None:
    found: Account | None = g.get("account")
    return found


def account() -> Account:
    """Who is signed in."""
    return visitor() or abort(401)


def project() -> Project:
    """The project, acting as whoever is signed in."""
    shared: Project = current_app.config["PROJECT"]
    return shared.acting_as(account().name, account().role) if visitor() else shared


def workspace() -> Workspace:
    """What a page hands to the workflows that only pages call, acting as whoever is signed in."""
    return project().workspace


def may(endpoint: str) -> bool:
    """Whether a view is open to whoever is signed in."""
    role, who = permission(current_app, endpoint).role, visitor()
    return role == "anyone" or (who is not None and who.can(role))


def may_set_up() -> bool:
    """The language and the error rate are an admin's to set, except on the way to the first model."""
    return account().can("admin") or not project().is_published()


def attached_indices() -> list[str]:
    if "indices" not in g:
        g.indices = project().index_names()
    return list(g.indices)


def attached_index(name: str | None = None) -> str:
    """The index of this name, else the request's `index`, else the first; but only one that is attached."""
    names = attached_indices()
    wanted = name or request.values.get("index") or next(iter(names), None)
    if wanted is None:
        raise NotFoundError("no index is attached to this project yet: an admin attaches one under Settings")
    if wanted not in names:
        raise NotFoundError(f'no index "{wanted}" is attached to this project')
    return wanted


def chosen_index() -> str | None:
    """`attached_index`, for pages that also work without one."""
    return attached_index() if attached_indices() else None


def is_api() -> bool:
    return request.path == "/api" or request.path.startswith("/api/")


def start_session(secret: str) -> None:
    session.clear()
    session.permanent = True
    session["secret"] = secret


def allowance() -> int:
    """The size of body that is worth receiving: more than a form's only from someone whom its view is open to."""
    if request.endpoint and (needed := permission(current_app, request.endpoint)).max_bytes > MAX_REQUEST_BYTES:
        with suppress(RubricatorError):
            g.account = holder(current_app)
            if may(request.endpoint):
                return needed.max_bytes
    return MAX_REQUEST_BYTES


def install(app: Flask) -> None:
    allow("anyone")(app.view_functions["static"])
    if undeclared := [endpoint for endpoint, view in app.view_functions.items() if not hasattr(view, "permission")]:
        raise RuntimeError(f"these views declare no role with @allow: {', '.join(undeclared)}")
    app.config.update(WTF_CSRF_CHECK_DEFAULT=False, WTF_CSRF_TIME_LIMIT=None, WTF_CSRF_SSL_STRICT=False)
    csrf = CSRFProtect(app)

    @app.before_request
    def guard() -> None:
        _check_host()
        if request.endpoint == "static":
            return
        g.account = holder(current_app)
        if request.endpoint is None:
            return
        needed = permission(app, request.endpoint)
        request.max_content_length = needed.max_bytes
        if (request.content_length or 0) > needed.max_bytes:
            abort(413)
        if needed.role != "anyone" and not account().can(needed.role):
            abort(403, f"this needs the role {needed.role}, and you have the role {account().role}")
        if not _is_by_token():
            csrf.protect()
        if needed.role != "anyone":
            for name in filter(None, [*request.values.getlist("index"), (request.view_args or {}).get("index")]):
                attached_index(name)


def _check_host() -> None:
    """A page elsewhere can point a name of its own at this machine, and would then count as the same origin."""
    hosts, host = current_app.config["HOSTS"], request.host.lower()
    if hosts is not None and host not in hosts and host.rpartition(":")[0] not in hosts:
        abort(421, "this server does not answer to that name: start it with --public-url to add one")


def _is_by_token() -> bool:
    return is_api() and "Authorization" in request.headers


def holder(app: Flask) -> Account | None:
    """Whose token or session the request bears, in the project of an application."""
    access = app.config["PROJECT"].access
    if not _is_by_token():
        return access.account(secret, "session") if (secret := session_secret(app)) else None
    given = request.authorization
    # A request that reads several projects bears a token of each, with commas between them.
    tokens = (given.token or "").split(",")[:_MOST_TOKENS] if given and given.type == "bearer" else []
    return next(filter(None, (access.account(token.strip(), "token") for token in tokens if token.strip())), None)


def session_secret(app: Flask) -> str | None:
    own = session if app.config is current_app.config else app.session_interface.open_session(app, request)
    return own.get("secret") if own else None
