"""Drift: an index's filing over time, and the concepts proposed for its new topics."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from rubricator.core.taxonomy.concepts import parse_path
from rubricator.workflows.figures import counted
from rubricator_admin.access import allow, attached_index, chosen_index, project
from rubricator_admin.replies import done, listed

blueprint = Blueprint("drift", __name__, url_prefix="/drift")


@blueprint.get("/")
@allow("editor")
def index() -> ResponseReturnValue:
    return render_template("drift/index.html", name=chosen_index(), published=project().is_published())


@blueprint.get("/figures")
@allow("editor")
def figures() -> ResponseReturnValue:
    """With `brief`, for the Overview."""
    indices, name = project().indices, attached_index()
    readings = None if "brief" in request.args else indices.readings(name)
    return render_template("drift/figures.html", name=name, drift=indices.drift(name), readings=readings)


@blueprint.get("/proposals")
@allow("editor")
def proposals() -> ResponseReturnValue:
    return render_template("drift/proposals.html", found=project().proposals(attached_index()).find())


@blueprint.post("/accept")
@allow("editor")
def accept() -> ResponseReturnValue:
    under = request.form.get("under", "").strip()
    path, examples = [*(parse_path(under) if under else ()), request.form["name"]], request.form.getlist("examples")
    concept = project().proposals(attached_index()).accept(path, examples)
    return done(
        f'"{concept.label}" is added, with {counted(len(examples), "example")}. It goes live with the next model'
    )


@blueprint.post("/accept-all")
@allow("editor")
def accept_all() -> ResponseReturnValue:
    concepts = project().proposals(attached_index()).accept_all([parse_path(path) for path in listed("paths")])
    return done(f"Added {counted(len(concepts), 'concept')}, without examples. They go live with the next model")
