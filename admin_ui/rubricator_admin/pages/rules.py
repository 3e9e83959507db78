"""Writing rules while seeing what they do, accepting suggested ones, and importing and exporting them."""

from contextlib import suppress
from io import BytesIO
from typing import Any

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from rubricator.core.rules import RuleError, check
from rubricator.core.rules.rule import Rule
from rubricator.errors import ConflictError, InputError, NotFoundError
from rubricator.workflows.editing.rules import BadRowsError
from rubricator.workflows.journal import revision
from rubricator_admin.access import MAX_UPLOAD_BYTES, allow, attached_index, chosen_index, project
from rubricator_admin.failures import refusal
from rubricator_admin.replies import Paging, Upload, done, download, is_fragment
from rubricator_admin.wording import hinted

blueprint = Blueprint("rules", __name__, url_prefix="/rules")

_SHOWN = 8


@blueprint.get("/")
@allow("editor")
def index() -> ResponseReturnValue:
    concept, words = _concept(), request.args.get("q", "").strip()
    rules = [
        each
        for each in project().rules.all(concept=concept)
        if words.casefold() in f"{each.target} {each.rule.pattern} {each.rule.comment}".casefold()
    ]
    return render_template("rules/index.html", rules=rules, concept=concept, words=words, paging=Paging.requested(25))


@blueprint.get("/edit")
@allow("editor")
def edit() -> ResponseReturnValue:
    current, rule = project(), None
    try:
        rule = current.rules.get(request.args["id"]) if "id" in request.args else None
    except NotFoundError:
        # If someone else replaced the rule meanwhile, what was typed comes back as a new one.
        if refusal() is None:
            raise
    attributes = current.attributes.names()
    return render_template("rules/edit.html", rule=rule, concept=_concept(), attributes=attributes, name=chosen_index())


@blueprint.post("/trial")
@allow("editor")
def trial() -> ResponseReturnValue:
    """What the rule in the form does to the examples. Half-typed input is no failure."""
    pattern, report, fault, hint = request.form.get("pattern", ""), None, None, None
    try:
        if pattern.strip():
            check(pattern)
            report = project().rules.trial(_draft(), replacing=request.form.get("id"), shown=_SHOWN)
    except RuleError as error:
        fault = error
    except (InputError, NotFoundError) as error:
        hint = hinted(error.message, error.hint)
    return render_template(
        "rules/trial.html", pattern=pattern, report=report, fault=fault, hint=hint, every=_moves_url(None)
    )


@blueprint.post("/impact")
@allow("editor")
def impact() -> ResponseReturnValue:
    name = attached_index()
    with suppress(InputError):
        report = project().rules.trial(_draft(), replacing=request.form.get("id"), index=name, shown=_SHOWN)
        return render_template("rules/impact.html", impact=report.impact, name=name, every=_moves_url(name))
    return "", 204


@blueprint.get("/moves")
@allow("editor")
def moves() -> ResponseReturnValue:
    """Every document that the rule in the address would change."""
    rule, name, paging = _draft(), attached_index() if "index" in request.args else None, Paging.requested(25)
    if not is_fragment():
        return render_template("rules/moves.html", rule=rule, name=name)
    report = project().rules.trial(
        rule, replacing=request.args.get("id"), index=name, thorough=True, shown=paging.size, offset=paging.offset
    )
    return render_template("rules/every_move.html", impact=report.impact, paging=paging)


@blueprint.post("/save")
@allow("editor")
def save() -> ResponseReturnValue:
    rule, replacing = _draft(), request.form.get("id")
    try:
        project().rules.save(rule, replacing=replacing, seen=request.form["seen"] if replacing else revision(None))
    except ConflictError:
        if replacing:
            raise
        raise ConflictError("this target has a rule with that pattern already: edit that one") from None
    return done(
        "The rule is saved. It goes live with the next model", None if "stay" in request.form else url_for(".index")
    )


@blueprint.post("/remove")
@allow("editor")
def remove() -> ResponseReturnValue:
    project().rules.remove(request.form["id"], seen=request.form["seen"])
    return done("The rule is removed. The history can bring it back", url_for(".index"))


@blueprint.get("/suggested")
@allow("editor")
def suggested() -> ResponseReturnValue:
    if not is_fragment():
        return render_template("rules/suggested.html", concept=_concept())
    return render_template("rules/suggestions.html", suggestions=project().rules.open_suggestions(_concept()))


@blueprint.post("/import")
@allow("editor", max_bytes=MAX_UPLOAD_BYTES)
def import_file() -> ResponseReturnValue:
    upload = Upload()
    with upload.opened() as paths:
        try:
            field = request.form.get("field", "").strip() or None
            counts = project().rules.import_file(paths[0], replace="replace" in request.form, field=field)
        except BadRowsError as error:
            return render_template("rules/bad_rows.html", rows=list(map(upload.without_folder, error.rejections))), 400
    return done(
        f"Imported the rules: {counts.added:,} new, {counts.changed:,} changed, {counts.known:,} already known"
        + (f", {counts.removed:,} removed" if counts.removed else "")
        + "".join(f', read as codes of the field "{path}"' for path in counts.code_fields)
        + ". " * bool(counts.notices)
        + " ".join(counts.notices),
        url_for(".index"),
        tone="warn" if counts.notices else "good",
    )


@blueprint.get("/export")
@allow("editor")
def export() -> ResponseReturnValue:
    form = request.args.get("format", "xlsx")
    project().rules.export(stream := BytesIO(), form)
    return download(stream.getvalue(), f"{project().name}-rules.{form}")


def _concept() -> str | None:
    name = request.args.get("concept", "").strip()
    return project().concepts.taxonomy().find(name).id if name else None


def _moves_url(index: str | None) -> str:
    named = ("id", "kind", "concept", "attribute", "effect", "pattern")
    rule: dict[str, Any] = {name: request.form.get(name) or None for name in named}
    return url_for(".moves", index=index, **rule)


def _draft() -> Rule:
    form = request.values
    kind = "attribute" if form.get("kind") == "attribute" else "concept"
    if not (target := form.get(kind, "").strip()):
        raise InputError(f"choose the {kind} that the rule speaks about")
    effect, comment = form.get("effect", "for"), form.get("comment", "")
    return project().rules.draft(form.get("pattern", ""), effect=effect, comment=comment, **{kind: target})
