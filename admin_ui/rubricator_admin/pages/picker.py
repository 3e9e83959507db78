"""What the concept picker offers as one types."""

from flask import Blueprint, request
from werkzeug import Response

from rubricator.workflows.editing.concept_lookup import suggest
from rubricator_admin.access import account, allow, workspace
from rubricator_admin.replies import json_reply

blueprint = Blueprint("picker", __name__)


@blueprint.get("/picker")
@allow("reader")
def concepts() -> Response:
    published = "published" in request.args or not account().can("editor")
    return json_reply(suggest(workspace(), request.args.get("q", ""), published=published))
