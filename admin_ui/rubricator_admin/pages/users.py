"""Users, with their roles and teams."""

from flask import Blueprint, current_app, render_template, request, url_for
from flask.typing import ResponseReturnValue

from rubricator.core.roles import ROLES
from rubricator.workflows.accounts.access import LINK_LIFETIME
from rubricator_admin.access import account, allow, project
from rubricator_admin.replies import done, first_sending, once
from rubricator_admin.server import link_url

blueprint = Blueprint("users", __name__, url_prefix="/settings/users")


@blueprint.route("/", methods=["GET", "POST"])
@allow("admin")
def index() -> ResponseReturnValue:
    """Posting adds a user if it has a role, and shows a link for them. The link never lies in a cookie."""
    accounts, form, invited, link = project().accounts, request.form, None, None
    if request.method == "POST":
        with first_sending() as is_first:
            if not is_first:
                return done(f'The link for "{form["name"]}" is shown only once. It has not been replaced', tone="info")
            name = form["name"]
            invited = accounts.add(name, form["role"], _teams()) if "role" in form else accounts.get(name)
            secret = project().access.invitation(invited.name)
        link = link_url(current_app.config.get("PUBLIC_URL") or request.url_root.rstrip("/"), secret)
    return render_template(
        "settings/users.html",
        accounts=accounts.all(),
        teams=accounts.teams(),
        roles=ROLES,
        invited=invited,
        link=link,
        once=once(),
        days=LINK_LIFETIME.days,
    )


@blueprint.post("/edit")
@allow("admin")
def edit() -> ResponseReturnValue:
    form = request.form
    edited = project().accounts.edit(
        form["name"], role=form["role"], teams=_teams(), active="active" in form, seen=form["seen"]
    )
    stepped_down = edited.name == account().name and not edited.can("admin")
    return done(f'"{edited.name}" is saved', url_for("overview.index") if stepped_down else None)


def _teams() -> list[str]:
    return [*request.form.getlist("teams"), *request.form.get("new_teams", "").split(",")]
