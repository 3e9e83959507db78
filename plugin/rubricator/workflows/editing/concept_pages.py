"""What is known of a few concepts: their rows in the tree, and everything about one."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from rubricator.core.documents import Example
from rubricator.core.filing.record import ConceptQuality
from rubricator.core.learning.packing import WeightedTerm
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Concept
from rubricator.core.text import Analyzer
from rubricator.core.text.excerpts import Excerpt, excerpt
from rubricator.errors import NotFoundError
from rubricator.store.documents import shown_fields
from rubricator.store.queries import (
    with_ids,
)
from rubricator.workflows.examples import Examples
from rubricator.workflows.questions.answers import Answers, Pin
from rubricator.workflows.search import SearchHit, read_hit
from rubricator.workflows.workspace import Workspace

OPEN_ROWS = 60
"""The tree opens level by level for as long as it stays within this many rows."""

_SPELLING_EXAMPLES = 30
_SPELLING_CHARACTERS = 3000


@dataclass(frozen=True, slots=True)
class ConceptRow:
    """`examples` are at the concept itself, `documents` at or under it. `children` is empty while it is closed."""

    concept: Concept
    below: int
    examples: int
    documents: int | None
    children: tuple["ConceptRow", ...] = ()


@dataclass(frozen=True, slots=True)
class Learned:
    """What the published model knows of a concept. `attributes` has each one's number of examples at the concept."""

    top_terms: tuple[WeightedTerm, ...]
    quality: ConceptQuality | None
    attributes: dict[str, int]


@dataclass(frozen=True, slots=True)
class PinnedAnswer:
    """`hit` is None once the document has left its index."""

    pin: Pin
    hit: SearchHit | None


class ConceptPages:
    """Documents are counted in `index`, if there is one."""

    def __init__(self, workspace: Workspace, index: str | None) -> None:
        self._workspace = workspace
        self._index = index
        self.taxonomy = workspace.taxonomy()

    def rows(self, ids: Sequence[str], *, unfold: bool = False) -> tuple[ConceptRow, ...]:
        taxonomy = self.taxonomy
        levels = [list(ids)]
        while unfold and (below := [child for each in levels[-1] for child in taxonomy.children(each)]):
            if sum(map(len, levels)) + len(below) > OPEN_ROWS:
                break
            levels.append(below)
        names = _with_former_ids(taxonomy, [each for level in levels for each in level])
        examples = Examples(self._workspace).by_concept()
        documents = self._documents(names)

        def row(concept_id: str, depth: int) -> ConceptRow:
            concept, children = taxonomy[concept_id], taxonomy.children(concept_id)
            return ConceptRow(
                concept,
                len(children),
                examples[concept.id],
                None if documents is None else documents.get(concept.id, 0),
                tuple(row(child, depth + 1) for child in children) if depth < len(levels) else (),
            )

        return tuple(row(each, 1) for each in ids)

    def learned(self, concept_id: str) -> Learned | None:
        """None until a model with the concept is published."""
        workspace = self._workspace
        if not workspace.models.publication() or concept_id not in (model := workspace.model()).taxonomy:
            return None
        centroid = workspace.models.centroid(model.id, "concept", concept_id)
        quality = next((each for each in model.quality.concepts if each.concept == concept_id), None)
        attributes = dict(Examples(workspace).by_attribute(concept_id).most_common())
        attributes |= {name: 0 for name in model.attributes.attributes_of(concept_id) if name not in attributes}
        examples = Examples(workspace).of(concept_id, size=_SPELLING_EXAMPLES).items
        return Learned(_spelt(centroid.top_terms if centroid else (), examples, model.analyzer), quality, attributes)

    def opening(self, example: Example) -> Excerpt:
        return excerpt(self._workspace.analyzer(), example.text, ())

    def pinned(self, concept_id: str) -> list[PinnedAnswer]:
        pins = [pin for pin in Answers(self._workspace).pins(concept_id) if pin.index == self._index]
        if not (pins and self._index):
            return []
        fields, analyzer = self._workspace.fields(self._index), self._workspace.analyzer()
        wanted = with_ids(pin.document for pin in pins)
        index = self._workspace.index(self._index)
        found = index.page(wanted, shown_fields(fields, index.rubric), size=min(len(pins), 1000)).items
        hits = {hit["_id"]: read_hit(hit, fields, index.rubric, analyzer, ()) for hit in found}
        return [PinnedAnswer(pin, hits.get(pin.document)) for pin in pins]

    def _documents(self, ids: list[str]) -> dict[str, int] | None:
        with suppress(NotFoundError):
            if self._index and ids:
                return self._workspace.index(self._index).tally("path", among=ids, size=len(ids))
        return None


def _spelt(terms: Sequence[WeightedTerm], examples: Sequence[Example], analyzer: Analyzer) -> tuple[WeightedTerm, ...]:
    """Each stem as the examples most often spell it."""
    tokens = analyzer.texts(f"{example.title}\n{example.text[:_SPELLING_CHARACTERS]}" for example in examples)
    whole = tokens.unstemmed
    pairs = Counter(zip(tokens.ids.tolist(), whole.ids.tolist(), strict=True))
    words = {tokens.terms[stem]: whole.terms[word] for (stem, word), _ in reversed(pairs.most_common())}
    return tuple(
        WeightedTerm(" ".join(words.get(stem, stem) for stem in each.term.split()), each.weight) for each in terms
    )


def _with_former_ids(taxonomy: Taxonomy, ids: Sequence[str]) -> list[str]:
    return [name for each in ids for name in (each, *taxonomy[each].replaces)]
