"""Full-text search with concept and attribute filters."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from elasticsearch.dsl import Search

from rubricator.core.documents import Fields
from rubricator.core.rubric import Rubric, RubricField, Section
from rubricator.core.taxonomy.concepts import fold_label, listed
from rubricator.core.text import Analyzer, plain_text
from rubricator.core.text.excerpts import Excerpt, excerpt, marked
from rubricator.errors import InputError, NotFoundError
from rubricator.store.documents import shown_fields
from rubricator.store.queries import (
    MAX_WINDOW,
    all_of,
    all_words,
)
from rubricator.store.scrolling import Json
from rubricator.workflows import sharing
from rubricator.workflows.editing.renames import namesakes
from rubricator.workflows.facets import FacetCounts, Facets
from rubricator.workflows.queries.context import context_and_pin
from rubricator.workflows.queries.understanding import lifts
from rubricator.workflows.reading import hit_document
from rubricator.workflows.sections import opening_section
from rubricator.workflows.translating import Labels
from rubricator.workflows.workspace import Workspace


@dataclass(frozen=True, slots=True)
class SearchHit:
    """The marks give the start and end of each matching word in `title` and `snippet`, which are plain text.

    A text with several topics has the `section` that the search was after, and its snippet comes from there.
    """

    id: str
    index: str
    score: float | None
    title: str
    title_marks: tuple[tuple[int, int], ...]
    snippet: str
    snippet_marks: tuple[tuple[int, int], ...]
    date: str | None
    rubric: Rubric
    section: Section | None


@dataclass(frozen=True, slots=True)
class OtherTaxonomy:
    """The same results as another project of the index files them. `rubrics` are by the hits' ids."""

    project: str
    facets: FacetCounts
    rubrics: dict[str, Rubric]


@dataclass(frozen=True, slots=True)
class Results:
    total: int
    hits: tuple[SearchHit, ...]
    facets: FacetCounts
    also: tuple[OtherTaxonomy, ...] = ()


@dataclass(frozen=True, slots=True)
class Choice:
    """Another project whose facets a search is to count, and what is chosen in them."""

    project: Workspace
    concepts: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.project.indices.project

    def facets(self, index: str) -> Facets:
        return Facets(self.project.published_tree(), self.concepts, _attributes(self.project, index, self.attributes))

    def settled(self, index: str) -> "Choice":
        """With its concepts as ids, and its attributes as the facet spells them."""
        if not (self.concepts or self.attributes):
            return self
        facets = self.facets(index)
        return Choice(self.project, facets.concepts, facets.attributes)


def choices(projects: Sequence[Workspace], concepts: Iterable[str], attributes: Iterable[str]) -> list[Choice]:
    """One for each project, the first too. A name is the first project's, unless it is written as `PROJECT:NAME`."""
    named = {each.indices.project: each for each in projects}
    own_concepts, own_attributes = (sharing.by_project(listed(each), list(named)) for each in (concepts, attributes))
    return [Choice(project, own_concepts[name], own_attributes[name]) for name, project in named.items()]


def search(
    workspace: Workspace,
    index: str,
    query: str = "",
    *,
    concepts: Iterable[str] = (),
    attributes: Iterable[str] = (),
    filters: Iterable[Json] = (),
    size: int = 10,
    offset: int = 0,
    boost: bool = True,
    language: str | None = None,
    also: Sequence[Choice] = (),
) -> Results:
    """`filters` are further queries that hits and facet counts must both pass. The `boost` changes only the order."""
    if min(size, offset) < 0 or size + offset > MAX_WINDOW:
        raise InputError(f"pages reach only the first {MAX_WINDOW:,} results: narrow the search")
    context, pinned = context_and_pin(workspace, index, query)
    fields, analyzer = context.fields, context.analyzer
    facets = Facets(context.tree, concepts, _attributes(workspace, index, listed(attributes)))
    words = all_words(query, fields)
    lifted_by = lifts(context, query, pinned) if boost and size and query.strip() else []
    request: Search[Any] = Search().query(all_of(*filters, ranked_by=words, lifted_by=lifted_by))
    request = request.extra(size=size, from_=offset, track_total_hits=True)
    others = [(each, each.facets(index)) for each in also]
    sharing.check_apart([(workspace.indices.project, facets.field), *((each.name, its.field) for each, its in others)])
    request = request.source([*shown_fields(fields, facets.field), *(its.field.name for _, its in others)])
    for _, its in others:
        request = its.apply(request)
    response = workspace.index(index).search(facets.apply(request).to_dict())
    if query.strip() and not response["hits"]["total"]["value"]:
        workspace.index(index).check_has_text(fields)
    terms = set(analyzer.terms(query))
    wanted = {each for concept in facets.concepts for each in context.tree.taxonomy.subtree(concept)}
    hits = tuple(
        read_hit(hit, fields, context.tree.rubric, analyzer, terms, concepts=wanted) for hit in response["hits"]["hits"]
    )
    beside = tuple(
        OtherTaxonomy(
            each.name,
            Labels(each.project, language).facets(its.read(response)),
            {hit["_id"]: its.field.read(hit.get("_source", {})) for hit in response["hits"]["hits"]},
        )
        for each, its in others
    )
    counts = Labels(workspace, language).facets(facets.read(response))
    return Results(response["hits"]["total"]["value"], hits, counts, beside)


def read_hit(
    hit: Json,
    fields: Fields,
    rubric: RubricField,
    analyzer: Analyzer,
    terms: Collection[str],
    snippet: Excerpt | None = None,
    *,
    concepts: Collection[str] = (),
) -> SearchHit:
    """Unless a `snippet` is given, the hit opens at a section about one of the `concepts`, or with the terms."""
    document = hit_document(hit, fields)
    title = marked(analyzer, " ".join(document.title.split())[:1000], terms)
    stored = rubric.read(document.source)
    section = None if snippet else opening_section(analyzer, document, stored, terms, concepts)
    text = plain_text(document.text)[section.start : section.end] if section else document.text
    snippet = snippet or excerpt(analyzer, text, terms)
    return SearchHit(
        id=hit["_id"],
        index=hit["_index"],
        score=hit.get("_score"),
        title=title.text,
        title_marks=title.marks,
        snippet=snippet.text,
        snippet_marks=snippet.marks,
        date=fields.date_of(document.source),
        rubric=stored,
        section=section,
    )


def _attributes(workspace: Workspace, index: str, wanted: tuple[str, ...]) -> list[str]:
    """The wanted attributes as the index or the model spells them, which may be from before a rename or after it."""
    if not wanted:
        return []
    known = [*workspace.index(index).tally("attribute")]
    if any(fold_label(name) not in map(fold_label, known) for name in wanted):
        known += workspace.models.lexicon(workspace.published_id()).cues
    spellings = {fold_label(name): name for name in known}
    spelt = []
    for name in wanted:
        found = [spellings[fold_label(name)]] if fold_label(name) in spellings else namesakes(workspace, [name], known)
        if not found:
            choices = ", ".join(sorted(spellings.values())[:20]) or "none"
            raise NotFoundError(f'there is no attribute "{name}": the project has {choices}')
        spelt += found
    return list(dict.fromkeys(spelt))
