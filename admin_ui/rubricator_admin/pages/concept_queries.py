"""Pinning queries to a concept."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from rubricator_admin.access import allow, project
from rubricator_admin.replies import done

blueprint = Blueprint("concept_queries", __name__, url_prefix="/concepts/queries")


@blueprint.post("/pin")
@allow("editor")
def pin() -> ResponseReturnValue:
    pinned = project().query_pins.pin(request.form["query"], request.form["id"])
    return done(f"The query “{pinned.query}” now leads to this concept")


@blueprint.post("/unpin")
@allow("editor")
def unpin() -> ResponseReturnValue:
    project().query_pins.unpin(request.form["query"])
    return done("The query is understood like any other again")
