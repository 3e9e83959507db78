"""The searches for a question's answers, from the narrowest to the widest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from rubricator.core.documents import Fields
from rubricator.core.questions.ranking import asked_for
from rubricator.core.questions.reader import Reading, Topic
from rubricator.store.documents import DocumentIndex, shown_fields
from rubricator.store.facets import PublishedTree
from rubricator.store.queries import (
    all_of,
    any_words,
    rubric_is,
    with_ids,
    worth,
)
from rubricator.store.scrolling import Json

Scope = Literal["pinned", "pair", "concept", "parent", "attribute", "text"]

_MOST_WORDS = 200
_MOST_FUZZY_WORDS = 10
_BY_WORDS_ALONE = 10


@dataclass(frozen=True, slots=True)
class SearchStep:
    scope: Scope
    topic: Topic | None = None
    filter: Json | None = None


def steps(reading: Reading, tree: PublishedTree) -> Iterator[SearchStep]:
    for topic in reading.topics:
        yield SearchStep("concept", topic, tree.under(topic.concepts))
    if reading.topics:
        for ancestor in reversed(tree.taxonomy.paths(reading.topics[0].concepts[0])[0][:-1]):
            yield SearchStep("parent", Topic((ancestor,)), tree.under([ancestor]))
    elif (asked := asked_for(reading)) and asked.words:
        yield SearchStep("attribute", None, tree.treating([asked.attribute]))
    yield SearchStep("text")


@dataclass(frozen=True, slots=True)
class AnswerSearch:
    index: DocumentIndex
    fields: Fields

    def hits(self, step: SearchStep, reading: Reading, size: int) -> list[Json]:
        """Within the concept, the attribute leads. Outside it, the question's words must be there, and lead."""
        wanted = [*reading.name, *reading.name, *reading.words]
        if step.scope == "concept":
            lifts = [self._words(wanted), *_attribute_boosts(reading, 1000)]
            found = self._search(all_of(step.filter, lifted_by=lifts), size)
            if len(found) == size and reading.words:
                # The attribute's documents may have crowded out one that holds the question's very words.
                found += self._search(all_of(step.filter, ranked_by=self._words(reading.words)), _BY_WORDS_ALONE)
            return list({(hit["_index"], hit["_id"]): hit for hit in found}.values())
        query = all_of(step.filter, ranked_by=self._words(wanted), lifted_by=_attribute_boosts(reading, 2))
        if (found := self._search(query, size)) or step.scope != "text":
            return found
        return self._search(any_words(wanted[:_MOST_FUZZY_WORDS], self.fields, fuzzy=True), size)

    def by_id(self, ids: Sequence[str], size: int) -> list[Json]:
        return self._search(with_ids(ids), size) if ids else []

    def _words(self, words: Sequence[str]) -> Json:
        return any_words(words[:_MOST_WORDS], self.fields)

    def _search(self, query: Json, size: int) -> list[Json]:
        return list(self.index.page(query, shown_fields(self.fields), size=size).items)


def _attribute_boosts(reading: Reading, scale: float) -> list[Json]:
    return [worth(each.score * scale, rubric_is("attribute", each.attribute)) for each in reading.attributes[:5]]
