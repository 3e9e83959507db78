"""Leads from an empty project to filed documents, and takes further uploads afterwards."""

from typing import Any

from flask import Blueprint, abort, render_template, request, url_for
from flask.typing import ResponseReturnValue

from rubricator.core.documents import Fields
from rubricator.core.taxonomy import Taxonomy
from rubricator.errors import ConflictError
from rubricator.workflows.document_uploads import check_upload_index, upload_documents, upload_indices
from rubricator.workflows.editing.configuring import add_examples
from rubricator.workflows.editing.overview import holdings
from rubricator.workflows.figures import counted
from rubricator.workflows.jobs import Outcome
from rubricator.workflows.previews import preview
from rubricator.workflows.reading import Tally
from rubricator.workflows.uploads import ExampleCounts
from rubricator_admin.access import MAX_UPLOAD_BYTES, account, allow, attached_index, project, workspace
from rubricator_admin.pages import jobs
from rubricator_admin.pages.fields import chosen_text, error_rate, named_fields, reading_options
from rubricator_admin.replies import Upload, done

blueprint = Blueprint("start", __name__, url_prefix="/start")


@blueprint.get("/")
@allow("editor")
def index() -> ResponseReturnValue:
    return render_template(
        "overview/start.html",
        held=holdings(workspace()),
        settings=project().settings,
        ours=upload_indices(workspace()),
    )


@blueprint.post("/examples")
@allow("editor", max_bytes=MAX_UPLOAD_BYTES)
def examples() -> ResponseReturnValue:
    ours, upload, replace_all = workspace(), Upload(), "replace" in request.form
    fields, options = named_fields(project().settings.fields), reading_options()

    def work(tally: Tally) -> Outcome:
        with upload.opened() as paths:
            counts = add_examples(
                ours, fields, upload.reporting_to(tally, options), inputs=paths, replace_all=replace_all
            )
        return _read(counts)

    project().jobs.start("Reading the examples", work)
    return _started("examples")


@blueprint.post("/examples/preview")
@allow("editor", max_bytes=MAX_UPLOAD_BYTES)
def preview_examples() -> ResponseReturnValue:
    return _preview(project().settings.fields, project().concepts.taxonomy())


@blueprint.post("/labelled")
@allow("editor")
def labelled() -> ResponseReturnValue:
    ours, name = workspace(), attached_index()
    fields = named_fields(ours.fields(name))
    project().jobs.start("Reading the examples", lambda tally: _read(add_examples(ours, fields, tally, index=name)))
    return done()


@blueprint.post("/train")
@allow("editor")
def train() -> ResponseReturnValue:
    if project().is_published():
        raise ConflictError("a model has been published meanwhile: train the next one under Publish")
    project().change_settings(language=request.form["language"], error_rate=error_rate())
    return jobs.train()


@blueprint.post("/documents")
@allow("editor", max_bytes=MAX_UPLOAD_BYTES)
def documents() -> ResponseReturnValue:
    """Writing into an index attaches it, so only an admin may name a new one."""
    current, new = project(), request.form.get("new_index", "").strip()
    if new and not account().can("admin"):
        abort(403, "only an admin can attach a new index")
    name = new or attached_index()
    check_upload_index(ours := workspace(), name)
    upload, fields, options = Upload(), named_fields(current.indices.fields(name)), reading_options()

    def work(tally: Tally) -> Outcome:
        with upload.opened() as paths:
            return Outcome(upload_documents(ours, paths, name, fields, upload.reporting_to(tally, options)))

    current.jobs.start("Filing the documents", work)
    return _started("documents")


@blueprint.post("/documents/preview")
@allow("editor", max_bytes=MAX_UPLOAD_BYTES)
def preview_documents() -> ResponseReturnValue:
    is_attached = request.form.get("index") and not request.form.get("new_index", "").strip()
    return _preview(project().fields(attached_index() if is_attached else None))


def _preview(remembered: Fields, taxonomy: Taxonomy | None = None) -> ResponseReturnValue:
    if not request.files.get("file"):
        return "", 204
    upload = Upload()
    with upload.opened() as paths:
        shown = preview(paths, named_fields(remembered), reading_options(), taxonomy, workspace().value_paths())
    return render_template(
        "overview/preview.html",
        preview=shown,
        labels=taxonomy is not None,
        chosen_text=chosen_text(),
        named=upload.without_folder,
    )


def _started(upload: str) -> ResponseReturnValue:
    """The field names stay in the URL, so that they can be mended if the job fails."""
    names: dict[str, Any] = {name: value for name, value in request.form.items() if name.startswith("field_") and value}
    return done(to=url_for(".index", upload=upload, **names))


def _read(counts: ExampleCounts) -> Outcome:
    parts = {
        "new": counts.added,
        "changed": counts.updated,
        "already known": counts.known,
        "without a label or a text": counts.skipped,
    }
    told = ", ".join(f"{count:,} {what}" for what, count in parts.items() if count)
    if counts.dropped:
        told += f". Dropped {counted(counts.dropped, 'earlier example')}, which History can undo"
    return Outcome(f"Read {counted(counts.read, 'record')}: {told}")
