"""Signing in and out, single sign-on, and one-time links."""

from urllib.parse import quote

from flask import Blueprint, abort, current_app, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from rubricator.errors import InputError, NotFoundError
from rubricator.workflows.accounts.users import MIN_PASSWORD_LENGTH
from rubricator_admin import projects
from rubricator_admin.access import allow, project, start_session, visitor
from rubricator_admin.openid import OpenIdClient
from rubricator_admin.replies import done, local_url

blueprint = Blueprint("entrance", __name__)

_CALLBACK = "/sign-in/oidc/callback"
_LONGEST_NEXT = 1000
"""It waits in the cookie, which browsers drop whole if it grows past 4 KB."""


@blueprint.route("/sign-in", methods=["GET", "POST"])
@allow("anyone")
def sign_in() -> ResponseReturnValue:
    if request.method == "POST":
        form = request.form
        _enter(project().access.sign_in(form["name"], form["password"], request.remote_addr or ""))
    elif visitor() is None:
        onward = current_app.config["OPENID"] and url_for(".to_provider", next=local_url(request.args.get("next")))
        # One whose session from the provider ran out is sent there again unasked, but only once.
        return render_template("entrance/sign_in.html", provider=onward, renewing=session.pop("external", False))
    return done(to=local_url(request.args.get("next")) or url_for("overview.index"))


@blueprint.get("/sign-in/oidc")
@allow("anyone")
def to_provider() -> ResponseReturnValue:
    site = current_app.config.get("PUBLIC_URL") or request.url_root.rstrip("/")
    response = _openid().begin(f"{site}{_CALLBACK}")
    wanted = request.args.get("next", "")
    session["next"] = local_url(wanted) if len(wanted) <= _LONGEST_NEXT else None
    return response


@blueprint.get(_CALLBACK)
@allow("anyone")
def from_provider() -> ResponseReturnValue:
    client, wanted = _openid(), session.get("next")
    _enter(project().access.sign_in_as(client.finish(), client.provider.lifetime))
    session["external"] = True
    return done(to=wanted or url_for("overview.index"))


@blueprint.post("/sign-out")
@allow("reader")
def sign_out() -> ResponseReturnValue:
    project().access.sign_out(session["secret"])
    projects.sign_out_of_others()
    session.clear()
    return done("You are signed out", url_for(".sign_in"))


@blueprint.get("/switch")
@allow("reader")
def switch() -> ResponseReturnValue:
    """To the project that the visitor names, which has them sign in."""
    if not projects.has_several():
        abort(404)
    return redirect(projects.url_of(quote(request.args.get("project", ""), safe="")))


@blueprint.route("/welcome/<secret>", methods=["GET", "POST"])
@allow("anyone")
def welcome(secret: str) -> ResponseReturnValue:
    """Looking at a link that sets a password does not use it up, as mail and chat programs look at links."""
    access = project().access
    try:
        link = access.link(secret)
    except NotFoundError:
        if visitor() is None or request.method == "POST":
            raise
        return done("That link has been used, and you are still signed in", url_for("overview.index"), tone="info")
    if link.purpose == "sign-in":
        _enter(access.follow(secret))
    elif request.method == "POST":
        _enter(access.follow(secret, request.form.get("name", ""), new_password()))
    else:
        return render_template("entrance/welcome.html", link=link, shortest=MIN_PASSWORD_LENGTH)
    return done(to=url_for("overview.index"))


def new_password() -> str:
    if request.form["password"] != request.form["again"]:
        raise InputError("the two passwords differ: type them again")
    return request.form["password"]


def _openid() -> OpenIdClient:
    client: OpenIdClient | None = current_app.config["OPENID"]
    return client or abort(404)


def _enter(secret: str) -> None:
    project().access.sign_out(session.get("secret", ""))
    start_session(secret)
