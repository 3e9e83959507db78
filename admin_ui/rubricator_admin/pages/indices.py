"""The indices that are attached to the project, and their workers."""

from typing import cast, get_args

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from rubricator.errors import InputError
from rubricator.store.attachments import Versioning
from rubricator.workflows.jobs import Jobs, Outcome
from rubricator.workflows.reading import Tally
from rubricator.workflows.worker import Indices, Worker
from rubricator_admin.access import allow, attached_index, project
from rubricator_admin.pages.fields import named_fields
from rubricator_admin.replies import done
from rubricator_admin.templating import counted

blueprint = Blueprint("indices", __name__, url_prefix="/settings/indices")


@blueprint.get("/")
@allow("admin")
def index() -> ResponseReturnValue:
    attachments = Indices(project().workspace).list()
    return render_template("settings/indices.html", attachments=attachments, settings=project().settings)


@blueprint.get("/status")
@allow("editor")
def status() -> ResponseReturnValue:
    (found,) = Indices(project().workspace).status(attached_index()).indices
    return render_template("settings/status.html", status=found)


@blueprint.post("/attach")
@allow("admin")
def attach() -> ResponseReturnValue:
    name, versioning = request.form["name"].strip(), request.form.get("versioning")
    if versioning not in (None, *get_args(Versioning)):
        raise InputError("the versioning is either internal or external")
    fields = named_fields(project().fields(name))
    Indices(project().workspace).attach(name, cast(Versioning | None, versioning), fields)
    return done(f'"{name}" is attached')


@blueprint.post("/forget")
@allow("admin")
def forget() -> ResponseReturnValue:
    Indices(project().workspace).forget(name := attached_index())
    return done(f'"{name}" is no longer attached. Its documents and their rubrics are as they were')


@blueprint.post("/catch-up")
@allow("editor")
def catch_up() -> ResponseReturnValue:
    workspace, name = project().workspace, attached_index()

    def work(tally: Tally) -> Outcome:
        tally.step(f'reading "{name}"')
        report = Worker(workspace, name).catch_up()
        updated = f'Updated {counted(report.counts.written, "document")} in "{name}"'
        return Outcome("; ".join([updated, *report.problems]))

    Jobs(workspace).start("Updating the documents", work)
    return done()
