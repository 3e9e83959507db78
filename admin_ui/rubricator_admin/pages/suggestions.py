"""What the search box offers as one types."""

from flask import Blueprint, request
from werkzeug import Response

from rubricator_admin.access import allow, attached_index, project
from rubricator_admin.replies import json_reply

blueprint = Blueprint("suggestions", __name__)


@blueprint.get("/search/suggestions")
@allow("reader")
def offered() -> Response:
    return json_reply({"items": project().suggest(attached_index(), request.args.get("q", ""))})
