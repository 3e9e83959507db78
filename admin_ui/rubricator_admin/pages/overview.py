"""The first page: how the documents are filed, and what to do next."""

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from rubricator.errors import NotFoundError
from rubricator.workflows.editing.overview import Spread, behind, holdings, spread, unpublished
from rubricator_admin.access import account, allow, attached_index, chosen_index, project, workspace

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
    drift = project().indices.drift(name) if (found := _spread(name)) else None
    return render_template(
        "overview/index.html", held=held, name=name, spread=found, drift=drift, model=workspace().model()
    )


@blueprint.get("/next-step")
@allow("editor")
def next_step() -> ResponseReturnValue:
    """Apart from the page, because after an edit it reads all the examples."""
    found = _spread(name := attached_index())
    return render_template(
        "overview/next_step.html",
        behind=behind(workspace(), name),
        review=project().review(name),
        progress=found and project().review(name).progress(),
        name=name,
        changes=unpublished(workspace()),
        held=holdings(workspace()),
        spread=found,
        model=workspace().model(),
    )


@blueprint.get("/labelling")
@allow("editor")
def labelling() -> ResponseReturnValue:
    name = attached_index()
    return render_template("overview/labelling.html", name=name, progress=project().review(name).progress())


@blueprint.get("/unpublished")
@allow("editor")
def changes() -> ResponseReturnValue:
    return render_template("overview/changes.html", changes=unpublished(workspace()))


def _spread(name: str) -> Spread | None:
    try:
        return spread(workspace(), name)
    except NotFoundError:
        return None
