"""Who changed what, with undo."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from rubricator_admin.access import allow, project
from rubricator_admin.replies import Paging, done, local_url

blueprint = Blueprint("history", __name__, url_prefix="/history")


@blueprint.get("/")
@allow("editor")
def index() -> ResponseReturnValue:
    history, paging = project().history, Paging.requested(30)
    author, words = request.args.get("author") or None, request.args.get("q", "")
    page = history.entries(author=author, words=words, size=paging.size, offset=paging.offset)
    return render_template(
        "history.html", page=page, paging=paging, author=author, words=words, authors=history.authors()
    )


@blueprint.post("/undo")
@allow("editor")
def undo() -> ResponseReturnValue:
    undone = project().history.undo(request.form["id"])
    onward = local_url(request.form.get("onward"))
    if undone.delayed:
        return done(f"Undone, but the document has not followed yet: {undone.delayed}", onward, tone="warn")
    return done(f"Undid: {undone.summary}", onward)
