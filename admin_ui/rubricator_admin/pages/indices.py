"""The indices that are attached to the project, and their workers."""

from flask import Blueprint, current_app, render_template, request
from flask.typing import ResponseReturnValue

from rubricator.core.field_choice import quoted
from rubricator.errors import InputError, NotFoundError
from rubricator.workflows.editing.configuring import attach_index
from rubricator.workflows.figures import counted
from rubricator.workflows.jobs import Outcome
from rubricator.workflows.reading import Tally
from rubricator_admin.access import allow, attached_index, project, workspace
from rubricator_admin.pages.fields import named_fields
from rubricator_admin.replies import done, listed

blueprint = Blueprint("indices", __name__, url_prefix="/settings/indices")


@blueprint.get("/")
@allow("admin")
def index() -> ResponseReturnValue:
    attachments = project().indices.list()
    return render_template("settings/indices.html", attachments=attachments)


@blueprint.get("/status")
@allow("editor")
def status() -> ResponseReturnValue:
    (found,) = project().indices.status(attached_index()).indices
    return render_template("settings/status.html", status=found)


@blueprint.post("/attach")
@allow("admin")
def attach() -> ResponseReturnValue:
    form, name = request.form, request.form["name"].strip()
    fields = named_fields(project().indices.suggest_fields(name))
    attach_index(workspace(), name, form.get("versioning"), fields, seen=form["seen"])
    return done(f'"{name}" is attached, and is read by {quoted(fields.text_paths)}')


@blueprint.post("/fields")
@allow("admin")
def read_by() -> ResponseReturnValue:
    """What attaching the index that is being typed would read."""
    indices, name = project().indices, request.form.get("name", "").strip()
    try:
        indices.targets(name)
    except (InputError, NotFoundError):
        return ""
    return render_template("settings/read_by.html", fields=named_fields(indices.suggest_fields(name)))


@blueprint.post("/forget")
@allow("admin")
def forget() -> ResponseReturnValue:
    with current_app.config["SUPERVISOR"].paused(name := attached_index()):
        project().indices.forget(name)
    return done(f'"{name}" is no longer attached. Its documents and their rubrics are as they were')


@blueprint.post("/catch-up")
@allow("editor")
def catch_up() -> ResponseReturnValue:
    current, names = project(), listed("index") or [attached_index()]

    def work(tally: Tally) -> Outcome:
        told: list[str] = []
        for name in names:
            tally.step(f'reading "{name}"')
            report = current.worker(name).catch_up()
            changed = f"{counted(report.counts.written, 'document')} changed"
            told += [f'the index "{name}" is updated: {changed}', *report.problems]
        return Outcome("; ".join(told))

    current.jobs.start("Updating the documents", work)
    return done()
