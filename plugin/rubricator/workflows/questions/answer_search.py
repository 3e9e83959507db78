"""The searches for a question's answers, from the narrowest to the widest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from rubricator.core.documents import Fields
from rubricator.core.questions.ranking import asked_for
from rubricator.core.questions.reader import Reading, Topic
from rubricator.core.taxonomy import Taxonomy
from rubricator.store.documents import DocumentIndex
from rubricator.store.scrolling import Json

Scope = Literal["pinned", "pair", "concept", "parent", "attribute", "text"]

_MOST_WORDS = 200
_MOST_FUZZY_WORDS = 10
_BY_WORDS_ALONE = 10


@dataclass(frozen=True, slots=True)
class Step:
    scope: Scope
    topic: Topic | None = None
    filter: Json | None = None


def steps(reading: Reading, taxonomy: Taxonomy) -> Iterator[Step]:
    for topic in reading.topics:
        yield Step("concept", topic, {"terms": {"rubric.path": topic.concepts}})
    if reading.topics:
        for ancestor in reversed(taxonomy.paths(reading.topics[0].concepts[0])[0][:-1]):
            yield Step("parent", Topic((ancestor,)), {"term": {"rubric.path": ancestor}})
    elif (asked := asked_for(reading)) and asked.words:
        yield Step("attribute", None, {"term": {"rubric.attribute": asked.attribute}})
    yield Step("text")


@dataclass(frozen=True, slots=True)
class AnswerSearch:
    index: DocumentIndex
    fields: Fields

    def hits(self, step: Step, reading: Reading, size: int) -> list[Json]:
        """Within the concept, the attribute leads. Outside it, the question's words must be there, and lead."""
        wanted = [*reading.name, *reading.name, *reading.words]
        within = [step.filter] if step.filter else []
        if step.scope == "concept":
            should = [self._words(wanted), *_attribute_boosts(reading, 1000)]
            found = self._search({"bool": {"should": should, "filter": within}}, size)
            if len(found) == size and reading.words:
                # The attribute's documents may have crowded out one that holds the question's very words.
                found += self._search({"bool": {"must": self._words(reading.words), "filter": within}}, _BY_WORDS_ALONE)
            return list({(hit["_index"], hit["_id"]): hit for hit in found}.values())
        clauses = {"must": self._words(wanted), "should": _attribute_boosts(reading, 2), "filter": within}
        found = self._search({"bool": clauses}, size)
        if found or step.scope != "text":
            return found
        nearly = self._words(wanted[:_MOST_FUZZY_WORDS], fuzziness="AUTO:5,9", prefix_length=1, max_expansions=10)
        return self._search(nearly, size)

    def by_id(self, ids: Sequence[str], size: int) -> list[Json]:
        return self._search({"ids": {"values": ids}}, size) if ids else []

    def _words(self, words: Sequence[str], **options: object) -> Json:
        fields = [f"{self.fields.title}^2", *self.fields.text]
        return {"multi_match": {"query": " ".join(words[:_MOST_WORDS]), "fields": fields, "lenient": True, **options}}

    def _search(self, query: Json, size: int) -> list[Json]:
        source = [self.fields.title, *self.fields.text, self.fields.date, "rubric"]
        found: list[Json] = self.index.search({"query": query, "size": size, "_source": source})["hits"]["hits"]
        return found


def _attribute_boosts(reading: Reading, scale: float) -> list[Json]:
    return [
        {"constant_score": {"filter": {"term": {"rubric.attribute": each.attribute}}, "boost": each.score * scale}}
        for each in reading.attributes[:5]
    ]
