"""One's own password and tokens."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from rubricator.core.roles import ROLES
from rubricator.workflows.accounts.users import MIN_PASSWORD_LENGTH
from rubricator_admin.access import account, allow, project, start_session
from rubricator_admin.pages.entrance import new_password
from rubricator_admin.replies import done, first_sending, number, once

blueprint = Blueprint("account", __name__, url_prefix="/account")


@blueprint.route("/", methods=["GET", "POST"])
@allow("reader")
def index() -> ResponseReturnValue:
    """A new token is shown in the reply itself, so that it never lies in a cookie."""
    access, me, token = project().access, account(), None
    if request.method == "POST":
        form = request.form
        days = int(number("days", "the number of days")) if form.get("days") else None
        with first_sending() as is_first:
            if not is_first:
                return done("A token is shown only once. No other has been made", tone="info")
            token = access.make_token(me.name, form["label"], role=form.get("role"), days=days)
    roles = [role for role in ROLES if me.can(role)]
    return render_template(
        "account.html",
        tokens=access.tokens(me.name),
        token=token,
        roles=roles,
        once=once(),
        shortest=MIN_PASSWORD_LENGTH,
    )


@blueprint.post("/password")
@allow("reader")
def password() -> ResponseReturnValue:
    access, current = project().access, request.form.get("current", "")
    start_session(access.change_password(account().name, current, new_password(), request.remote_addr or ""))
    return done("Your password is changed, and your other sessions have ended")


@blueprint.post("/tokens/<token>/revoke")
@allow("reader")
def revoke(token: str) -> ResponseReturnValue:
    project().access.revoke_token(account().name, token)
    return done("The token is revoked")
