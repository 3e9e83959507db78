"""One box for words or a question, with the facets beside its results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from flask import flash, render_template, request
from flask.typing import ResponseReturnValue

from rubricator.core.taxonomy import Taxonomy
from rubricator.workflows.facets import ConceptCount
from rubricator.workflows.readers import browsing
from rubricator.workflows.search import Results
from rubricator_admin.access import allow, attached_index, attached_indices, project, workspace
from rubricator_admin.pages.search.clusters import cluster_settings
from rubricator_admin.pages.search.routes import blueprint
from rubricator_admin.reading import desk
from rubricator_admin.replies import done
from rubricator_admin.search_state import SearchState

_NODES_SHOWN = 10
_NODES_BESIDE_A_CHOICE = 4


@dataclass(frozen=True, slots=True)
class FacetTree:
    """Draws the concept facet a level at a time, however many concepts have documents."""

    state: SearchState
    taxonomy: Taxonomy

    def click(self, concept: str) -> str | None:
        """None for a concept that an older model filed under, and the published one lacks."""
        if concept not in self.taxonomy:
            return None
        return self.state.url(concept=browsing.toggled(self.taxonomy, self.state.query.concepts, concept))

    def only(self, concept: str) -> str | None:
        """Where a count leads: to just the documents that it counts."""
        return self.state.url(concept=concept) if concept in self.taxonomy else None

    def is_open(self, node: ConceptCount) -> bool:
        return any(node.id in self.taxonomy.lineage(chosen) for chosen in self.state.query.concepts)

    def split(self, nodes: Sequence[ConceptCount]) -> tuple[list[ConceptCount], list[ConceptCount]]:
        """Those to show at once, and the rest."""
        chosen = {node.id for node in nodes if self.is_open(node)}
        most = _NODES_BESIDE_A_CHOICE if chosen and len(nodes) > _NODES_SHOWN else _NODES_SHOWN
        shown = chosen | {node.id for node in nodes[:most]}
        return [node for node in nodes if node.id in shown], [node for node in nodes if node.id not in shown]


@blueprint.get("/")
@allow("reader")
def index() -> ResponseReturnValue:
    if not attached_indices() or not project().is_published():
        return render_template("search/unready.html")
    state = SearchState.requested()
    if state.members() == ():
        flash("That cluster is gone, so these are all the results", "info")
        state = state.whole
    answer, results = state.results()
    query = state.query
    is_plain = query.text and not (query.concepts or query.attributes or state.read_as or state != state.whole)
    for_want_of_matches = False
    if is_plain and not (answer or results.total):
        question = replace(state, read_as="question")
        if (found := question.results())[1].total:
            state, (answer, results), for_want_of_matches = question, found, True
    if state.page > (last := state.paging.last(results.total)):
        answer, results = (state := replace(state, page=last)).results()
    around = _around(state, results)
    if answer:
        on_concept = state.on_concept(answer.concept_id).results(0)[1].total if answer.concept_id else 0
        return render_template(
            "search/answers.html",
            answer=answer,
            on_concept=on_concept,
            for_want_of_matches=for_want_of_matches,
            **around,
        )
    offers_more = query.concepts and state == state.whole
    backed_off = browsing.backed_off(workspace(), state.index, query) if offers_more else None
    return render_template("search/results.html", backed_off=backed_off, **cluster_settings(state), **around)


@blueprint.get("/concepts")
@allow("reader")
def concepts() -> ResponseReturnValue:
    """The children of a concept in the facet, or with `rest` those that the page left out."""
    state, under = SearchState.requested(), request.args.get("under")
    nodes = state.results(0)[1].facets.concepts
    if under:
        nodes = next((node.children for node in _walk(nodes) if node.id == under), ())
    return render_template("search/level.html", tree=_tree(state), nodes=nodes, under=under)


@blueprint.post("/pin")
@allow("editor")
def pin() -> ResponseReturnValue:
    form, answers = request.form, project().answers
    pair = attached_index(), form["concept"], form["attribute"], form["document"]
    if form.get("do") == "unpin":
        answers.unpin(*pair)
        return done("The answer is no longer pinned")
    removed = answers.pin(*pair, removed=form.get("do") == "remove").removed
    return done("The answer is removed; the concept’s page can bring it back" if removed else "The answer is pinned")


def _around(state: SearchState, results: Results) -> dict[str, object]:
    reader = desk()
    return {
        "state": state,
        "results": results,
        "facets": results.facets,
        "tree": _tree(state),
        "reader": reader.reader,
        "notes": reader.notes.visible(state.index, [hit.id for hit in results.hits]),
        "dossiers": reader.dossiers.all(state.index),
    }


def _tree(state: SearchState) -> FacetTree:
    return FacetTree(state, project().taxonomy(published=True))


def _walk(nodes: Sequence[ConceptCount]) -> Iterator[ConceptCount]:
    for node in nodes:
        yield node
        yield from _walk(node.children)
