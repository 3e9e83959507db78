"""One box for words or a question, with the facets beside its results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from flask import abort, flash, render_template, request
from flask.typing import ResponseReturnValue

from rubricator.core.taxonomy import Taxonomy
from rubricator.workflows.facets import ConceptCount, FacetCounts
from rubricator.workflows.readers import browsing
from rubricator.workflows.search import Results
from rubricator.workflows.translating import Labels
from rubricator_admin import reader_language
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
    """Draws one project's facets, and its concepts a level at a time, however many have documents.

    `other` is the name of the project, unless it is the page's own.
    """

    state: SearchState
    taxonomy: Taxonomy
    labels: Labels
    counts: FacetCounts
    concepts: tuple[str, ...]
    attributes: tuple[str, ...]
    other: str | None = None

    def url(self, facet: str, chosen: Sequence[str]) -> str:
        """The search with this choice of "concept" or "attribute"."""
        return self.state.url("search.index", **{f"{facet}.{self.other}" if self.other else facet: list(chosen)})

    def click(self, concept: str) -> str | None:
        """None for a concept that an older model filed under, and the published one lacks."""
        if concept not in self.taxonomy:
            return None
        return self.url("concept", browsing.toggled(self.taxonomy, self.concepts, concept))

    def only(self, concept: str) -> str | None:
        """Where a count leads: to just the documents that it counts."""
        return self.url("concept", [concept]) if concept in self.taxonomy else None

    def is_open(self, node: ConceptCount) -> bool:
        return any(node.id in self.taxonomy.lineage(chosen) for chosen in self.concepts)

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
    is_plain = query.text and not (state.is_filtered or state.read_as)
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
    backed_off = browsing.backed_off(workspace(), state.index, query, state.others) if offers_more else None
    return render_template("search/results.html", backed_off=backed_off, **cluster_settings(state), **around)


@blueprint.get("/concepts")
@allow("reader")
def concepts() -> ResponseReturnValue:
    """The children of a concept in the facet, or with `rest` those that the page left out."""
    state, under = SearchState.requested(), request.args.get("under")
    trees = _trees(state, state.results(0)[1])
    tree = next((each for each in trees if each.other == request.args.get("project")), None) or abort(404)
    nodes = tree.counts.concepts
    if under:
        nodes = next((node.children for node in _walk(nodes) if node.id == under), ())
    return render_template("search/level.html", tree=tree, nodes=nodes, under=under)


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
        "trees": _trees(state, results),
        "reader": reader.reader,
        "notes": reader.notes.visible(state.index, [hit.id for hit in results.hits]),
        "dossiers": reader.dossiers.all(state.index),
    }


def _trees(state: SearchState, results: Results) -> list[FacetTree]:
    """The page's own first."""
    query, labels = state.query, reader_language.labels()
    trees = [
        FacetTree(state, project().taxonomy(published=True), labels, results.facets, query.concepts, query.attributes)
    ]
    for each, found in zip(state.others, results.also, strict=True):
        taxonomy, theirs = each.project.published_taxonomy(), Labels(each.project, labels.language)
        trees.append(FacetTree(state, taxonomy, theirs, found.facets, each.concepts, each.attributes, each.name))
    return trees


def _walk(nodes: Sequence[ConceptCount]) -> Iterator[ConceptCount]:
    for node in nodes:
        yield node
        yield from _walk(node.children)
