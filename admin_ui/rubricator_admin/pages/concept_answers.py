"""Pinning and removing the answers to questions about a concept."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from rubricator_admin.access import allow, attached_index, project
from rubricator_admin.pages.concepts import requested
from rubricator_admin.replies import done

blueprint = Blueprint("concept_answers", __name__, url_prefix="/concepts/answers")


@blueprint.get("/")
@allow("editor")
def candidates() -> ResponseReturnValue:
    """The documents of the concept and attribute, or with some words any document that has them."""
    current, name, words = project(), attached_index(), request.args.get("q", "").strip()
    concept = requested(current.taxonomy(published=True))
    attribute = current.answers.attribute(request.args.get("attribute", ""))
    if words:
        found = current.search(name, words, size=6)
    else:
        found = current.search(name, concepts=[concept.id], attributes=[attribute], size=6)
    return render_template("concepts/answers.html", found=found, concept=concept, attribute=attribute, name=name)


@blueprint.post("/pin")
@allow("editor")
def pin() -> ResponseReturnValue:
    form, removed = request.form, "removed" in request.form
    project().answers.pin(attached_index(), form["id"], form["attribute"], form["document"], removed=removed)
    return done("It is no longer given as an answer" if removed else "It now comes first among the answers")


@blueprint.post("/unpin")
@allow("editor")
def unpin() -> ResponseReturnValue:
    project().answers.unpin(attached_index(), request.form["id"], request.form["attribute"], request.form["document"])
    return done("It is ranked like any other document again")
