"""The queue, one document at a time, and the correction of any other."""

from typing import cast

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from rubricator.errors import InputError
from rubricator.workflows.editing.queue import Only
from rubricator_admin.access import allow, attached_index, chosen_index, project
from rubricator_admin.replies import done, listed

blueprint = Blueprint("review", __name__, url_prefix="/review")


@blueprint.get("/")
@allow("editor")
def index() -> ResponseReturnValue:
    current, name = project(), chosen_index()
    if name is None or not current.is_published():
        return render_template("review/unready.html")
    review, document_id = current.review(name), request.args.get("id")
    only = cast(Only | None, request.args.get("only") or None)
    concept = None if only == "random" else request.args.get("concept") or None
    if document_id is None:
        document_id = next((each.id for each in review.next(1, only=only, concept=concept)), None)
    return render_template(
        "review/index.html",
        name=name,
        case=None if document_id is None else review.case(document_id, request.args.get("under")),
        several=current.settings.max_concepts > 1,
        filters={"only": only, "concept": concept},
        last=current.history.get(request.args.get("last", "")),
    )


@blueprint.post("/decide")
@allow("editor")
def decide() -> ResponseReturnValue:
    name, form = attached_index(), request.form
    review = project().review(name)
    decision = review.decide(
        form["id"], _chosen(), attribute=form.get("attribute"), seen=form["seen"], like=listed("like")
    )
    only, concept = form.get("only"), form.get("concept")
    onward = url_for(".index", index=name, last=decision.entry, of=form["id"], only=only, concept=concept)
    waiting = f"Your choice is saved, but the document has not followed yet: {decision.delayed}"
    return done(waiting if decision.delayed else None, onward, tone="warn")


@blueprint.get("/progress")
@allow("editor")
def progress() -> ResponseReturnValue:
    name = attached_index()
    return render_template("review/progress.html", name=name, progress=project().review(name).progress())


@blueprint.get("/measure")
@allow("editor")
def measure() -> ResponseReturnValue:
    name = attached_index()
    return render_template("review/measure.html", name=name, live=project().spot_checks(name).measure())


def _chosen() -> list[str] | None:
    """The concepts that the pressed button stands for."""
    if "undecided" in request.form:
        return None
    if "nowhere" in request.form:
        return []
    if concepts := listed("kept") if "keep" in request.form else listed("choice") or listed("concepts"):
        return concepts
    raise InputError("choose a concept first")
