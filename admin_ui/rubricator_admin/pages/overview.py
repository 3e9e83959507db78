"""The first page: how the documents are filed, and what to do next."""

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from rubricator.errors import NotFoundError
from rubricator.workflows.editing.overview import Spread, behind, holdings, spread, unpublished
from rubricator.workflows.editing.spot_checks import SpotChecks
from rubricator_admin.access import account, allow, attached_index, chosen_index, workspace

blueprint = Blueprint("overview", __name__)


@blueprint.get("/")
@allow("reader")
def index() -> ResponseReturnValue:
    if not account().can("editor"):
        return redirect(url_for("search.index"))
    name = chosen_index()
    held = holdings(workspace())
    if held.publication is None or name is None:
        return redirect(url_for("start.index"))
    return render_template("overview/index.html", held=held, name=name, spread=_spread(name), model=workspace().model())


@blueprint.get("/next-step")
@allow("editor")
def next_step() -> ResponseReturnValue:
    """Apart from the page, because after an edit it reads all the examples."""
    name = attached_index()
    return render_template(
        "overview/next_step.html",
        behind=behind(workspace(), name),
        checks=SpotChecks(workspace(), name),
        name=name,
        changes=unpublished(workspace()),
        held=holdings(workspace()),
        spread=_spread(name),
        model=workspace().model(),
    )


@blueprint.get("/unpublished")
@allow("editor")
def changes() -> ResponseReturnValue:
    return render_template("overview/changes.html", changes=unpublished(workspace()))


def _spread(name: str) -> Spread | None:
    try:
        return spread(workspace(), name)
    except NotFoundError:
        return None
