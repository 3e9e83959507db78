"""Several projects behind one server.

Each is an application of its own, with its own address, accounts, cookie and CSRF key, so a page of one cannot act on
another. One learns of another only through a visitor who is signed in to both.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from wsgiref.types import WSGIEnvironment

from flask import Flask, current_app, g, request
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from rubricator.errors import NotFoundError
from rubricator.project import Project
from rubricator.workflows.accounts.users import Account
from rubricator.workflows.workspace import Workspace
from rubricator_admin import access


@dataclass(frozen=True, slots=True)
class Neighbour:
    """Another project of this server that the visitor is signed in to, acting as them."""

    project: Project
    account: Account
    url: str


def mount_of(name: str) -> str:
    """Where any project but the first is served."""
    return f"/projects/{name}"


def join(first: Flask, others: Sequence[Flask]) -> None:
    """Have the first application serve the others too."""
    mounts = {"": first} | {mount_of(app.config["PROJECT"].name): app for app in others}
    for mount, app in mounts.items():
        app.config.update(MOUNT=mount, MOUNTS=mounts)
    if others:
        inner = {mount: app for mount, app in mounts.items() if mount}
        first.wsgi_app = DispatcherMiddleware(first.wsgi_app, inner)  # type: ignore[method-assign, arg-type]


def route(first: Flask, environ: WSGIEnvironment) -> tuple[Flask, WSGIEnvironment]:
    """The application that a request is for, and the request as that will get it."""
    path = environ["PATH_INFO"]
    for mount, app in first.config.get("MOUNTS", {}).items():
        if mount and path.startswith(f"{mount}/"):
            return app, environ | {"SCRIPT_NAME": environ["SCRIPT_NAME"] + mount, "PATH_INFO": path.removeprefix(mount)}
    return first, environ


def has_several() -> bool:
    return bool(_other_apps())


def url_of(name: str) -> str:
    """Where a project of this name would be. It does not tell whether there is one."""
    is_first = name == current_app.config["MOUNTS"][""].config["PROJECT"].name
    return f"{request.script_root.removesuffix(current_app.config['MOUNT'])}{'' if is_first else mount_of(name)}/"


def neighbours() -> list[Neighbour]:
    if "neighbours" not in g:
        held = ((app.config["PROJECT"], access.holder(app)) for app in _other_apps())
        g.neighbours = [
            Neighbour(project.acting_as(who.name, who.role), who, url_of(project.name)) for project, who in held if who
        ]
    return list(g.neighbours)


def sharing(index: str) -> dict[str, Workspace]:
    """The neighbours that file an index too, by their names."""
    found = g.setdefault("sharing", {})
    if index not in found:
        found[index], fields = {}, {access.workspace().rubric_field()} if neighbours() else set()
        for project in (each.project for each in neighbours()):
            # A copy restored from a backup has the index attached, though the field is the original's.
            field = project.workspace.rubric_field()
            if field not in fields and index in project.index_names() and project.is_published():
                found[index][project.name] = project.workspace
                fields.add(field)
    return dict(found[index])


def required(index: str, names: Sequence[str]) -> list[Workspace]:
    """One refusal for a project that is not there and one that may not be read, so that it tells nothing."""
    known = sharing(index) if names else {}
    if missing := [name for name in names if name not in known]:
        raise NotFoundError(f'no other project "{missing[0]}" that you may read here files the index "{index}"')
    return [known[name] for name in names]


def sign_out_of_others() -> None:
    for app in _other_apps():
        if secret := access.session_secret(app):
            app.config["PROJECT"].access.sign_out(secret)


def _other_apps() -> list[Flask]:
    own = current_app.config.get("MOUNT")
    return [app for mount, app in current_app.config.get("MOUNTS", {}).items() if mount != own]
