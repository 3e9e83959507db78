"""The tree of concepts, and each concept's page."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Concept
from rubricator.core.taxonomy.translations import other_translations
from rubricator.core.text.languages import english_name
from rubricator.errors import NotFoundError
from rubricator.workflows.editing.concept_lookup import suggest
from rubricator.workflows.editing.concept_pages import ConceptPages
from rubricator_admin.access import allow, chosen_index, project, workspace
from rubricator_admin.failures import refusal
from rubricator_admin.replies import Paging, is_fragment

blueprint = Blueprint("concepts", __name__, url_prefix="/concepts")

SIBLINGS_A_PAGE = 100


@blueprint.get("/")
@allow("editor")
def index() -> ResponseReturnValue:
    """The concepts that match `q`, or else those straight `under` one or at the top."""
    name, query = chosen_index(), request.args.get("q", "").strip()
    pages, paging = ConceptPages(workspace(), name), Paging.requested(30 if query else SIBLINGS_A_PAGE)
    under = None if query or not request.args.get("under") else requested(pages.taxonomy, "under")
    if query:
        found = suggest(workspace(), query, size=paging.size, offset=paging.offset)
        total, ids = found.total, [each.id for each in found.items if each.id in pages.taxonomy]
    else:
        siblings = pages.taxonomy.children(under.id if under else None)
        total, ids = len(siblings), list(siblings[paging.offset : paging.offset + paging.size])
    return render_template(
        "concepts/listing.html" if is_fragment() else "concepts/index.html",
        rows=pages.rows(ids, unfold=not query),
        size=len(pages.taxonomy),
        language=project().settings.language,
        name=name,
        query=query,
        under=under,
        paging=paging,
        total=total,
    )


@blueprint.get("/branch")
@allow("editor")
def branch() -> ResponseReturnValue:
    name = chosen_index()
    pages = ConceptPages(workspace(), name)
    parent = requested(pages.taxonomy)
    children = pages.taxonomy.children(parent.id)
    rows = pages.rows(children[:SIBLINGS_A_PAGE])
    return render_template("concepts/branch.html", rows=rows, parent=parent, total=len(children), name=name)


@blueprint.get("/show")
@allow("editor")
def show() -> ResponseReturnValue:
    current, name, paging = project(), chosen_index(), Paging.requested(6)
    pages = ConceptPages(workspace(), name)
    concept = requested(pages.taxonomy)
    examples = current.examples.of(concept.id, size=paging.size, offset=paging.offset)
    settings = current.settings
    translated = other_translations(concept, settings.languages)
    return render_template(
        "concepts/show.html",
        concept=concept,
        definition=concept.explained_in(settings.language),
        translations=[(code, english_name(code), each) for code, each in translated.items()],
        taxonomy=pages.taxonomy,
        row=pages.rows([concept.id])[0],
        learned=pages.learned(concept.id),
        examples=[(each, pages.opening(each)) for each in examples.items],
        total=examples.total,
        rules=current.rules.all(concept=concept.id),
        pinned=pages.pinned(concept.id),
        queries=current.query_pins.all(concept.id),
        paging=paging,
        name=name,
    )


def requested(taxonomy: Taxonomy, argument: str = "id") -> Concept:
    """The concept that the URL names, or the one that it was merged into."""
    found = taxonomy.current(wanted := request.args.get(argument, ""))
    # A refused form comes back with what was typed, which must never land in another concept's page.
    if found is None or (found != wanted and refusal()):
        raise NotFoundError("there is no such concept: it may have been deleted, which History can undo")
    return taxonomy[found]
