"""Editing, importing and exporting concepts."""

from io import BytesIO

from flask import Blueprint, flash, render_template, request, url_for
from flask.typing import ResponseReturnValue

from rubricator.core.taxonomy.translations import Translation
from rubricator.errors import InputError
from rubricator.formats.understanding import Understanding
from rubricator.workflows.editing.concepts import ImportReport
from rubricator.workflows.figures import counted
from rubricator_admin.access import MAX_UPLOAD_BYTES, allow, may_set_up, project
from rubricator_admin.pages.fields import concept_fields, reading_options
from rubricator_admin.replies import Upload, done, download, listed

blueprint = Blueprint("concept_changes", __name__, url_prefix="/concepts")

_SUFFIXES = {"turtle": "ttl", "rdfxml": "rdf"}


@blueprint.post("/add")
@allow("editor")
def add() -> ResponseReturnValue:
    form = request.form
    concept = project().concepts.add(
        form["label"], form.get("parent", "").strip(), form.get("synonyms", "").splitlines(), form.get("definition", "")
    )
    return done(f'"{concept.label}" is added', url_for("concepts.show", id=concept.id))


@blueprint.post("/edit")
@allow("editor")
def edit() -> ResponseReturnValue:
    form = request.form
    synonyms, related = form["synonyms"].splitlines(), listed("related")
    project().concepts.edit(
        form["id"],
        label=form["label"],
        synonyms=synonyms,
        related=related,
        definition=form.get("definition"),
        translations={code: _translation(code) for code in form.getlist("translated")},
        seen=form["seen"],
    )
    return done("Saved. It reaches documents when the next model is published")


@blueprint.post("/define")
@allow("editor")
def define() -> ResponseReturnValue:
    form = request.form
    concept = project().concepts.edit(form["concept"], definition=form["definition"], seen=form["seen"])
    return done("Saved. It reaches documents when the next model is published", url_for("concepts.show", id=concept.id))


@blueprint.post("/move")
@allow("editor")
def move() -> ResponseReturnValue:
    concept = project().concepts.edit(request.form["id"], parents=listed("parents"), seen=request.form["seen"])
    return done(f'"{concept.label}" is moved')


@blueprint.post("/merge")
@allow("editor")
def merge() -> ResponseReturnValue:
    heir = project().concepts.merge(request.form["id"], request.form["into"], seen=request.form["seen"])
    return done(f'Merged into "{heir.label}". History can undo it', url_for("concepts.show", id=heir.id))


@blueprint.post("/delete")
@allow("editor")
def delete() -> ResponseReturnValue:
    project().concepts.delete(request.form["id"], seen=request.form["seen"])
    return done("The concept is deleted. History can undo it", url_for("concepts.index"))


@blueprint.post("/examples/remove")
@allow("editor")
def remove_example() -> ResponseReturnValue:
    project().examples.remove(request.form["key"])
    return done("The example is removed. History can undo it")


@blueprint.post("/import")
@allow("editor", max_bytes=MAX_UPLOAD_BYTES)
def import_file() -> ResponseReturnValue:
    upload = Upload()
    report = _import(upload, understood := Understanding(str(upload.paths[0])), dry_run=False)
    for notice in understood.notices[:3]:
        flash(upload.without_folder(notice)[:200], "info")
    if report.conflicts:
        conflicts = counted(len(report.conflicts), "conflict")
        flash(f"{conflicts}, left as the editors have it: {'; '.join(report.conflicts[:3])}"[:500], "warn")
    changes = ", ".join(f"{each.count:,} {each.what.removeprefix('concepts ')}" for each in report.changes)
    return done(f"The project has {counted(report.concepts, 'concept')}: {changes or 'nothing has changed'}")


@blueprint.post("/import/preview")
@allow("editor", max_bytes=MAX_UPLOAD_BYTES)
def preview() -> ResponseReturnValue:
    if not request.files.get("file"):
        return ""
    upload, report, refusal = Upload(), None, None
    understood = Understanding(str(upload.paths[0]))
    try:
        report = _import(upload, understood, dry_run=True)
    except InputError as error:
        refusal = error
    return render_template(
        "concepts/preview.html", report=report, error=refusal, understood=understood, named=upload.without_folder
    )


@blueprint.get("/export")
@allow("editor")
def export() -> ResponseReturnValue:
    form = request.args.get("format", "csv")
    project().concepts.export(stream := BytesIO(), form)
    return download(stream.getvalue(), f"{project().name}-concepts.{_SUFFIXES.get(form, form)}")


def _translation(language: str) -> Translation:
    label, synonyms, definition = (request.form[f"{part}_{language}"] for part in ("label", "synonyms", "definition"))
    return Translation(label, tuple(synonyms.splitlines()), definition)


def _import(upload: Upload, understood: Understanding, *, dry_run: bool) -> ImportReport:
    concepts = project().concepts
    language = request.form.get("language") if may_set_up() else project().settings.language
    with upload.opened() as paths:
        file = concepts.read(
            paths[0], language, fields=concept_fields(), options=reading_options(), understood=understood
        )
    remove, overwrite = "remove_missing" in request.form, "overwrite" in request.form
    return concepts.import_records(
        file.records, language=language, remove_missing=remove, overwrite=overwrite, dry_run=dry_run
    )
