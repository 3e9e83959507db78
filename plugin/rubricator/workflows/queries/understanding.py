"""Understanding a query: its concepts and attribute, and the clauses that bring them into a client's own search."""

from collections.abc import Iterator
from dataclasses import dataclass

from rubricator.core.documents import Fields
from rubricator.core.queries.categorization import BEST_HITS, BestHit, Category, categorize, sure_branch
from rubricator.core.rubric import concepts_of
from rubricator.errors import DamagedModelError, InputError
from rubricator.formats.records import Rejection
from rubricator.store.queries import Query, check_query
from rubricator.store.query_clauses import attribute_boost, branch_filter, concept_boosts, probe, words_found
from rubricator.store.scrolling import Json
from rubricator.workflows.queries.context import SearchContext, context_and_pin
from rubricator.workflows.questions.answers import CUES, Answers
from rubricator.workflows.reading import Input, Tally, read
from rubricator.workflows.workspace import Workspace

_CLEAR_ATTRIBUTE = 0.3
_MOST_WORDS = 20
_LONGEST_WORD = 50
_MOST_CHARACTERS = 200
"""In Chinese each is a clause, and the engine allows only so many."""
_ENOUGH_WORDS = 3


@dataclass(frozen=True, slots=True)
class QueryConcept:
    """`path` holds the labels from the top down."""

    id: str
    label: str
    path: tuple[str, ...]
    probability: float


@dataclass(frozen=True, slots=True)
class UnderstoodQuery:
    """`boost` is a list for `bool.should`, and `filter` one for `bool.filter`. Either may be empty."""

    query: str
    concepts: tuple[QueryConcept, ...]
    attribute: str | None
    pinned: bool
    boost: list[Query]
    filter: list[Query]


def understand(workspace: Workspace, index: str, query: str) -> UnderstoodQuery:
    check_query(query)
    context, pinned = context_and_pin(workspace, index, query)
    categories, hits = _categorized(context, query, pinned)
    tree, taxonomy = context.tree, context.tree.taxonomy
    attribute = _attribute(workspace, context, query) if categories else None
    boost = concept_boosts(tree, categories, _best_score(hits))
    boost += [attribute_boost(tree, attribute, _best_score(hits))] if attribute else []
    branch = pinned or sure_branch(taxonomy, categories, hits)
    concepts = tuple(
        QueryConcept(each.concept, taxonomy[each.concept].label, taxonomy.labels(each.concept), each.probability)
        for each in categories
    )
    return UnderstoodQuery(
        query, concepts, attribute, bool(pinned), boost, [branch_filter(tree, branch)] if branch else []
    )


def understand_all(workspace: Workspace, index: str, inputs: Input, tally: Tally) -> Iterator[UnderstoodQuery]:
    """A text file holds a query a line."""
    for found in read(inputs, Fields(text=("query",)), tally):
        text = found.document.text
        for query in filter(str.strip, text.splitlines()) if "outline" in found.document.source else [text]:
            try:
                if not query and "query" not in found.document.source:
                    raise InputError('the record has no "query"')
                check_query(query)
            except InputError as error:
                tally.reject(Rejection(found.location, error.plain))
            else:
                yield understand(workspace, index, query)


def lifts(context: SearchContext, query: str, pinned: str | None) -> list[Query]:
    """The concepts' part of the boost, by which our own search is ranked. Search must outlive a damaged model."""
    try:
        categories, hits = _categorized(context, query, pinned)
    except DamagedModelError:
        return []
    return concept_boosts(context.tree, categories, _best_score(hits))


def _categorized(context: SearchContext, query: str, pinned: str | None) -> tuple[list[Category], list[BestHit]]:
    if not query.strip():
        return [], []
    reading = context.reader.read(query)
    words = [word[:_LONGEST_WORD] for word in (*reading.name, *reading.words)][:_MOST_WORDS]
    spelt = " ".join([query[:_MOST_CHARACTERS], *list(reading.corrections.values())[:_MOST_WORDS]])
    found = context.index.best(probe(spelt, words, context.fields), [context.tree.rubric.name], size=BEST_HITS)
    hits = [_best_hit(context, hit, min(len(words), _ENOUGH_WORDS)) for hit in found]
    if pinned:
        return [Category(pinned, 1.0, whole=True)], hits
    categories = categorize(context.model, query, reading.topics, hits) if context.analyzer.terms(query) else []
    # A publication may have come between loading the tree and loading the model.
    return [each for each in categories if each.concept in context.tree.taxonomy], hits


def _best_hit(context: SearchContext, hit: Json, words: int) -> BestHit:
    rubric, current = context.tree.rubric.read(hit.get("_source", {})), context.tree.taxonomy.current
    guess = rubric.get("guess") if rubric.get("status") in ("backed-off", "unfiled") else None
    concepts = tuple(filter(None, map(current, concepts_of(rubric))))
    return BestHit(hit["_score"], concepts, guess and current(guess), words_found(hit) / max(words, 1))


def _best_score(hits: list[BestHit]) -> float:
    return max(hits[0].score, 1) if hits else 1


def _attribute(workspace: Workspace, context: SearchContext, query: str) -> str | None:
    """Only one that a clear cue asks for."""
    if not (context.reader.cues and query.strip()):
        return None
    edits = workspace.collection(CUES).page(size=1000).items
    reader = workspace.cached("query reader", (context, edits), Answers(workspace).reader)
    asked = reader.read(query).attributes
    return asked[0].attribute if asked and asked[0].words and asked[0].score >= _CLEAR_ATTRIBUTE else None
