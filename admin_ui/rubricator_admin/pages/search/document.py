"""One document: its text, rubric, links and notes."""

import datetime
from typing import cast, get_args

from flask import render_template, request
from flask.typing import ResponseReturnValue

from rubricator.core.links.link import Link, Relation
from rubricator.core.text import plain_text
from rubricator.core.text.excerpts import marked
from rubricator.errors import InputError
from rubricator.workflows.questions.asking import Asker
from rubricator.workflows.readers.extracts import Shelf
from rubricator.workflows.sections import current_sections, text_parts
from rubricator_admin.access import allow, attached_index, project, workspace
from rubricator_admin.pages.search.routes import blueprint
from rubricator_admin.reading import desk, requested_sharing
from rubricator_admin.replies import done
from rubricator_admin.search_state import SearchState

_SHOWN_AT_FIRST = 50_000


@blueprint.get("/document")
@allow("reader")
def document() -> ResponseReturnValue:
    index, reader = attached_index(), desk()
    shelf, analyzer = Shelf(workspace(), index), workspace().analyzer()
    found = shelf.document(request.args.get("id", ""))
    state, text = SearchState.written(), plain_text(found.text)
    answer = None
    if state.is_question and project().is_published():
        answer = Asker(workspace(), index).paragraph(state.query.text, found.text, state.ignore)
        text = answer.after
    shown = text if "whole" in request.args else text[: max(_SHOWN_AT_FIRST, request.args.get("to", 0, type=int))]
    rubric, terms = shelf.rubric.read(found.source), set() if answer else set(analyzer.terms(state.query.text))
    sections = [] if answer else current_sections(found, rubric)
    return render_template(
        "search/document.html",
        index=index,
        document=shelf.require([found.id])[0],
        rubric=rubric,
        text=[(part, marked(analyzer, part.text, terms)) for part in text_parts(shown, sections) if part.text],
        sections=sorted(sections, key=lambda section: section.start),
        answer=answer,
        state=state,
        is_cut=len(shown) < len(text),
        reader=reader.reader,
        notes=reader.notes.visible(index, [found.id]),
        dossiers=reader.dossiers.all(index),
        relations=get_args(Relation),
    )


@blueprint.get("/document/links")
@allow("reader")
def links() -> ResponseReturnValue:
    index, wanted = attached_index(), request.args.get("id", "")
    found = project().references.of(index, wanted)
    return render_template("search/links.html", index=index, id=wanted, links=found)


@blueprint.post("/links/add")
@allow("editor")
def add_link() -> ResponseReturnValue:
    form = request.form
    try:
        effective = datetime.date.fromisoformat(form["effective"]) if form.get("effective") else None
    except ValueError:
        raise InputError("write the day of effect as in 2024-12-31") from None
    link = Link(_relation(), form["target"], form.get("sentence", ""), "partial" in form, effective, "deferred" in form)
    project().references.add(attached_index(), form["source"], link)
    return done("The link is added")


@blueprint.post("/links/reject")
@allow("editor")
def reject_link() -> ResponseReturnValue:
    project().references.reject(attached_index(), request.form["source"], _relation(), request.form["target"])
    return done("The link is rejected")


@blueprint.post("/note")
@allow("reader")
def note() -> ResponseReturnValue:
    form, notes, (sharing, team) = request.form, desk().notes, requested_sharing()
    if form.get("do") == "delete":
        notes.delete(attached_index(), form["document"])
        return done("Your note is deleted")
    notes.write(
        attached_index(),
        form["document"],
        form.get("keywords", ""),
        comment=form.get("comment", ""),
        sharing=sharing,
        team=team,
        seen=form.get("seen"),
    )
    return done("Your note is saved")


def _relation() -> Relation:
    return cast(Relation, request.form["relation"])
