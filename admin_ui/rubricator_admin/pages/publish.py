"""Training a model, comparing it with the published one, publishing, and rolling back."""

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from rubricator.workflows.editing.overview import behind, unpublished
from rubricator.workflows.editing.spot_checks import SpotChecks
from rubricator_admin.access import allow, attached_index, chosen_index, project, workspace
from rubricator_admin.replies import Paging, done

blueprint = Blueprint("publish", __name__, url_prefix="/publish")


@blueprint.get("/")
@allow("editor")
def index() -> ResponseReturnValue:
    shelf = project().releases.shelf()
    other = workspace().models.info(request.args["model"]) if "model" in request.args else shelf.candidate
    if other and shelf.publication and other.id == shelf.publication.model:
        other = None
    has_concepts = bool(shelf.models or len(project().taxonomy()))
    return render_template(
        "publish/index.html",
        shelf=shelf,
        other=other,
        name=chosen_index(),
        ready=has_concepts,
        behind=behind(workspace()),
    )


@blueprint.get("/unpublished")
@allow("editor")
def changes() -> ResponseReturnValue:
    return render_template("publish/changes.html", changes=unpublished(workspace()))


@blueprint.get("/quality")
@allow("editor")
def quality() -> ResponseReturnValue:
    """Of the published model, and beside it of another if one is named."""
    other, name = request.args.get("model"), chosen_index()
    releases = project().releases
    comparison = releases.compare(other) if other else None
    published = comparison.published if comparison else releases.profile()
    sides = {None: published, **({other: comparison.other} if comparison else {})}
    columns = [
        (profile, SpotChecks(workspace(), name).measure(model) if name else None)
        for model, profile in sides.items()
        if profile
    ]
    return render_template(
        "publish/quality.html", comparison=comparison, published=published, columns=columns, name=name
    )


@blueprint.get("/moves")
@allow("editor")
def moves() -> ResponseReturnValue:
    name, direction = attached_index(), request.args.get("direction")
    movement = project().releases.movement(request.args["model"], name)
    shown = [move for move in movement.moves if direction in (None, move.direction)]
    return render_template(
        "publish/moves.html",
        name=name,
        movement=movement,
        direction=direction,
        shown=shown,
        paging=Paging.requested(10),
    )


@blueprint.post("/")
@allow("editor")
def publish() -> ResponseReturnValue:
    model = request.form["model"]
    project().models.publish(model, seen=request.form["seen"], force="force" in request.form)
    what = f"Rolled back to the model {model}" if "back" in request.form else f"Published the model {model}"
    return done(what, url_for(".index", index=chosen_index()))
