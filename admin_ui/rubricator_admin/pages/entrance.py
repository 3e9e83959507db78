"""Signing in and out, and one-time links."""

from flask import Blueprint, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from rubricator.errors import InputError, NotFoundError
from rubricator.workflows.accounts.users import MIN_PASSWORD_LENGTH
from rubricator_admin.access import allow, project, start_session, visitor
from rubricator_admin.replies import done, local_url

blueprint = Blueprint("entrance", __name__)


@blueprint.route("/sign-in", methods=["GET", "POST"])
@allow("anyone")
def sign_in() -> ResponseReturnValue:
    if request.method == "POST":
        form = request.form
        _enter(project().access.sign_in(form["name"], form["password"], request.remote_addr or ""))
    elif visitor() is None:
        return render_template("entrance/sign_in.html")
    return done(to=local_url(request.args.get("next")) or url_for("overview.index"))


@blueprint.post("/sign-out")
@allow("reader")
def sign_out() -> ResponseReturnValue:
    project().access.sign_out(session["secret"])
    session.clear()
    return done("You are signed out", url_for(".sign_in"))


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


def _enter(secret: str) -> None:
    project().access.sign_out(session.get("secret", ""))
    start_session(secret)
