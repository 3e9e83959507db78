"""Paste a text, and see where it would be filed and why."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from rubricator.core.documents import Document, field_values
from rubricator.core.values import as_text
from rubricator.workflows.editing.trying import any_document, try_text
from rubricator_admin.access import allow, attached_index, project, workspace
from rubricator_admin.pages.fields import error_rate
from rubricator_admin.replies import is_fragment

blueprint = Blueprint("try_it", __name__, url_prefix="/try")

_BETWEEN_VALUES = " | "


@blueprint.route("/", methods=["GET", "POST"])
@allow("editor")
def index() -> ResponseReturnValue:
    current, form = project(), request.form
    paths = sorted(workspace().tried_paths())
    source = {path: form.get(f"value:{path}", "").split(_BETWEEN_VALUES) for path in paths}
    document = Document("", form.get("title", ""), form.get("text", ""), source)
    if "any" in request.values:
        document = any_document(workspace(), attached_index())
    concept = current.concepts.taxonomy().find(name) if (name := request.values.get("concept")) else None
    typed = {concept.id: form["definition"]} if concept and "definition" in form else {}
    tried = None
    if document.title.strip() or document.text.strip() or document.values(paths):
        rate = error_rate() if form.get("error_rate") else None
        tried = try_text(workspace(), document, model=form.get("model"), error_rate=rate, definitions=typed)
    if is_fragment():
        return render_template("tried.html", tried=tried)
    values = {path: _BETWEEN_VALUES.join(map(as_text, field_values(document.source, path))) for path in paths}
    return render_template(
        "try_it.html", values=values, tried=tried, document=document, concept=concept, models=current.models.all()
    )
