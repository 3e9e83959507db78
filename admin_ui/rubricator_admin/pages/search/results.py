"""One box for words or a question, with the facets beside its results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from flask import flash, render_template, request
from flask.typing import ResponseReturnValue

from rubricator.core.dossiers.dossier import Query
from rubricator.core.taxonomy import Taxonomy
from rubricator.errors import NotFoundError
from rubricator.workflows.facets import ConceptCount
from rubricator.workflows.questions.asking import Answer
from rubricator.workflows.readers import browsing
from rubricator.workflows.search import Results, SearchHit
from rubricator_admin.access import allow, attached_index, attached_indices, project, workspace
from rubricator_admin.pages.search.clusters import cluster_settings
from rubricator_admin.pages.search.routes import blueprint
from rubricator_admin.reading import SearchState, desk
from rubricator_admin.replies import Paging, done, listed

_PAGE_SIZE = 10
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
    text, read_as = state.query.text, state.read_as
    if text and (read_as == "question" or (read_as != "words" and browsing.is_question(text))):
        return _answers(state, _ask(state))
    paging, broader = Paging.requested(_PAGE_SIZE), request.args.get("broader") if state.query.concepts else None
    cluster, members = _cluster(state)
    results = _search(state, among=members, size=paging.size, offset=paging.offset)
    narrowed = state.query.concepts or state.query.attributes
    if text and not (results.total or narrowed or read_as or cluster) and (answer := _ask(state)).hits:
        return _answers(state, answer, for_want_of_matches=True)
    facets = results.facets
    if broader:
        results = browsing.browse(
            workspace(), state.index, state.query, broader=broader, size=paging.size, offset=paging.offset
        )
    return render_template(
        "search/results.html",
        results=results,
        facets=facets,
        paging=paging,
        cluster=cluster,
        broader=broader,
        backed_off=browsing.backed_off(workspace(), state.index, state.query) if state.query.concepts else None,
        **cluster_settings(state),
        **_around(state, results.hits),
    )


@blueprint.get("/concepts")
@allow("reader")
def concepts() -> ResponseReturnValue:
    """The children of a concept in the facet, or with `rest` those that the page left out."""
    state, under = SearchState.requested(), request.args.get("under")
    nodes = _search(state, among=_cluster(state)[1], size=0).facets.concepts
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


def _ask(state: SearchState) -> Answer:
    return project().ask(state.index, state.query.text, ignore=listed("ignore"))


def _answers(state: SearchState, answer: Answer, *, for_want_of_matches: bool = False) -> str:
    """The facets show the concept that the question was read as, and lead on from there."""
    concepts = (answer.concept_id,) if answer.concept_id else ()
    topic = replace(state, query=Query("", concepts), read_as=None)
    results = _search(topic, size=0)
    return render_template(
        "search/answers.html",
        answer=answer,
        question=state,
        results=results,
        facets=results.facets,
        for_want_of_matches=for_want_of_matches,
        **_around(topic, answer.hits),
    )


def _search(state: SearchState, *, among: Sequence[str] | None = None, size: int, offset: int = 0) -> Results:
    return browsing.browse(workspace(), state.index, state.query, among=among, size=size, offset=offset)


def _cluster(state: SearchState) -> tuple[str | None, Sequence[str] | None]:
    """The label of the chosen cluster, and the ids of its documents."""
    if not (label := request.args.get("cluster")):
        return None, None
    viewpoint = state.viewpoint()
    try:
        return label, viewpoint.named(label).ids
    except NotFoundError:
        flash("That cluster is gone, so these are all the results", "info")
        return None, None


def _around(state: SearchState, hits: Sequence[SearchHit]) -> dict[str, object]:
    reader = desk()
    return {
        "state": state,
        "tree": _tree(state),
        "reader": reader.reader,
        "notes": reader.notes.visible(state.index, [hit.id for hit in hits]),
        "dossiers": reader.dossiers.all(state.index),
    }


def _tree(state: SearchState) -> FacetTree:
    return FacetTree(state, project().taxonomy(published=True))


def _walk(nodes: Sequence[ConceptCount]) -> Iterator[ConceptCount]:
    for node in nodes:
        yield node
        yield from _walk(node.children)
