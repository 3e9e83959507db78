"""What the search box offers as one types."""

from flask import Blueprint, request
from werkzeug import Response

from rubricator_admin import reader_language
from rubricator_admin.access import allow, attached_index, project
from rubricator_admin.replies import json_reply

blueprint = Blueprint("suggestions", __name__)


@blueprint.get("/search/suggestions")
@allow("reader")
def offered() -> Response:
    typed, language = request.args.get("q", ""), reader_language.labels().language
    return json_reply({"items": project().suggest(attached_index(), typed, language=language)})
