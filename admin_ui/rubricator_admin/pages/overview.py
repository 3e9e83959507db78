"""The first page."""

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from rubricator_admin.access import allow

blueprint = Blueprint("overview", __name__)


@blueprint.get("/")
@allow("reader")
def index() -> ResponseReturnValue:
    return render_template("base.html")
