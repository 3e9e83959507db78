"""Answering a question with the documents of a concept and an attribute."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Literal

from rubricator.core.concepts import format_path
from rubricator.core.documents import Document, Fields
from rubricator.core.questions.answering import answering_paragraph
from rubricator.core.questions.cues import Asked
from rubricator.core.questions.reader import CLEAR_CUE, Reading
from rubricator.core.rubric import concepts_of
from rubricator.errors import InputError
from rubricator.formats.records import Rejection
from rubricator.workflows.answers import PINS, Answers
from rubricator.workflows.facets import Json
from rubricator.workflows.reading import Input, Tally, read
from rubricator.workflows.search import Hit, hit_document, read_hit
from rubricator.workflows.workspace import Workspace

Scope = Literal["pinned", "pair", "concept", "parent", "attribute", "text"]

MAX_ANSWERS = 100
_CANDIDATES = 20
_NEARLY_AS_LIKELY = 0.6
# In ranking, on the scale of cue weights:
_WORDS_WORTH = 0.045
_UNDER_CONCEPT = 0.02
_UNSURE_ATTRIBUTE = 0.95


@dataclass(frozen=True, slots=True)
class AnswerHit(Hit):
    """The snippet is the answering paragraph. `scope` is the step that found the document."""

    scope: Scope


@dataclass(frozen=True, slots=True)
class Answer:
    """`concept` is a label. `scope` says how far the search had to widen; None if nothing was found at all.

    An attribute without `attribute_words` was not asked for, but is the project's usual one.
    """

    question: str
    concept: str | None
    concept_id: str | None
    concept_path: str | None
    concept_words: tuple[str, ...]
    attribute: str | None
    attribute_words: tuple[str, ...]
    corrections: dict[str, str]
    scope: Scope | None
    hits: tuple[AnswerHit, ...]


@dataclass(frozen=True, slots=True)
class _Step:
    scope: Scope
    topic: tuple[str, ...]
    filter: Json | None


@dataclass(frozen=True, slots=True)
class _Candidate:
    hit: Json
    document: Document
    attribute: str | None
    score: float


class Asker:
    """Answers any number of questions from one index, with the model that was published when it was made."""

    def __init__(self, workspace: Workspace, index: str) -> None:
        self._index = workspace.index(index)
        self._fields = workspace.fields(index)
        self._reader = Answers(workspace).reader()
        self._model = workspace.model()
        self._taxonomy = self._model.taxonomy
        self._analyzer = workspace.analyzer()
        self._pins = list(workspace.collection(PINS).scan({"term": {"index": index}}))

    def ask(self, question: str, *, size: int = 5, ignore: Collection[str] = ()) -> Answer:
        """`ignore` may hold "concept" and "attribute", to drop that part of the reading."""
        if not 0 < size <= MAX_ANSWERS:
            raise InputError(f"ask for 1 to {MAX_ANSWERS} answers, not {size}")
        reading = self._read(question, ignore)
        topic = reading.concepts[0] if reading.concepts else ()
        asked = _chosen(reading, ())
        hits: list[AnswerHit] = []
        for step in self._steps(reading):
            candidates = self._candidates(step, reading, size)
            asked = _chosen(reading, {each.attribute for each in candidates} if step.scope == "concept" else ())
            if hits := self._hits(step, reading, asked, candidates, size):
                topic = _answering_first(step.topic, hits[0]) if step.scope == "concept" else topic
                break
        concept = self._taxonomy[topic[0]] if topic else None
        return Answer(
            question=question,
            concept=concept.label if concept else None,
            concept_id=concept.id if concept else None,
            concept_path=format_path(self._taxonomy.labels(concept.id)) if concept else None,
            concept_words=reading.concept_words,
            attribute=asked.attribute if asked else None,
            attribute_words=asked.words if asked else (),
            corrections=reading.corrections,
            scope=hits[0].scope if hits else None,
            hits=tuple(hits),
        )

    def ask_all(self, inputs: Input, size: int, tally: Tally) -> Iterator[Answer]:
        for found in read(inputs, Fields(text=("question",)), tally):
            try:
                yield self.ask(found.document.text, size=size)
            except InputError as error:
                tally.reject(Rejection(found.location, str(error)))

    def _read(self, question: str, ignore: Collection[str]) -> Reading:
        """A question that names no concept is classified like a document."""
        reading = self._reader.read(question)
        if "attribute" in ignore:
            reading = replace(reading, attributes=())
        if "concept" in ignore:
            return replace(reading, concepts=(), concept_words=(), words=(*reading.concept_words, *reading.words))
        if not reading.concepts and (filed := self._model.classify([Document("", text=question)])[0].concepts):
            return replace(reading, concepts=(filed[:1],))
        return reading

    def _steps(self, reading: Reading) -> Iterator[_Step]:
        for topic in reading.concepts:
            yield _Step("concept", topic, {"terms": {"rubric.path": topic}})
        if reading.concepts:
            for ancestor in reversed(self._taxonomy.paths(reading.concepts[0][0])[0][:-1]):
                yield _Step("parent", (ancestor,), {"term": {"rubric.path": ancestor}})
        elif (asked := _chosen(reading, ())) and asked.words:
            yield _Step("attribute", (), {"term": {"rubric.attribute": asked.attribute}})
        yield _Step("text", (), None)

    def _candidates(self, step: _Step, reading: Reading, size: int) -> list[_Candidate]:
        """Within the concept, the attribute decides. Outside it, the question's words must be there, and decide."""
        fields = self._fields
        on_topic = step.scope == "concept"
        named = [reading.corrections.get(word, word) for word in reading.concept_words]
        wanted = " ".join([*named, *named, *reading.words][:200])
        words: Json = {"multi_match": {"query": wanted, "fields": [f"{fields.title}^2", *fields.text], "lenient": True}}
        boosts = [
            {
                "constant_score": {
                    "filter": {"term": {"rubric.attribute": each.attribute}},
                    "boost": each.score * (1000 if on_topic else 2),
                }
            }
            for each in reading.attributes[:5]
        ]
        clauses = {"should": [words, *boosts]} if on_topic else {"must": words, "should": boosts}
        found = self._search(
            {"bool": {**clauses, "filter": step.filter or []}}, max(size + len(self._pins[:size]), _CANDIDATES)
        )
        documents = [hit_document(hit, fields) for hit in found]
        if on_topic:
            return self._ranked(found, documents, step.topic, reading)
        return [_Candidate(hit, document, None, hit["_score"]) for hit, document in zip(found, documents, strict=True)]

    def _ranked(
        self, found: Sequence[Json], documents: Sequence[Document], topic: tuple[str, ...], reading: Reading
    ) -> list[_Candidate]:
        """A document that was too unsure for an attribute of its own is ranked by the model's best guess."""
        unsure = [document for document in documents if not document.source["rubric"].get("attribute")]
        guesses = iter(self._model.classify(unsure, strategy="flat") if unsure else ())
        worth = {each.attribute: each.score for each in reading.attributes}
        terms = set(self._analyzer.terms(" ".join(reading.words)))
        tokens = self._analyzer.documents(documents)
        candidates = []
        for number, (hit, document) in enumerate(zip(found, documents, strict=True)):
            rubric = document.source["rubric"]
            attribute = rubric.get("attribute") or next(guesses).attribute
            score = worth.get(attribute or "", 0) * (1 if rubric.get("attribute") else _UNSURE_ATTRIBUTE)
            score += _WORDS_WORTH * len(terms.intersection(tokens.of(number))) / max(len(terms), 1)
            score -= _UNDER_CONCEPT * set(topic).isdisjoint(concepts_of(rubric))
            candidates.append(_Candidate(hit, document, attribute, score))
        return sorted(candidates, key=lambda candidate: -candidate.score)

    def _hits(
        self, step: _Step, reading: Reading, asked: Asked | None, candidates: list[_Candidate], size: int
    ) -> list[AnswerHit]:
        attribute = asked.attribute if asked else None
        topic = {concept for each in reading.concepts[:1] for concept in each}.union(step.topic)
        pins = [p for p in self._pins if p.attribute == attribute and self._taxonomy.current(p.concept) in topic]
        pinned = sorted(pin.document for pin in pins if not pin.removed)
        chosen: list[tuple[Scope, Json]] = (
            [("pinned", hit) for hit in self._search({"ids": {"values": pinned}}, size)] if pinned else []
        )
        others = [each for each in candidates if all(pin.document != each.document.id for pin in pins)]
        paired = [each for each in others if attribute and each.attribute == attribute]
        chosen += [("pair", each.hit) for each in paired]
        chosen += [(step.scope, each.hit) for each in others if not attribute or each.attribute != attribute]
        return [self._hit(hit, scope, reading, attribute) for scope, hit in chosen[:size]]

    def _hit(self, raw: Json, scope: Scope, reading: Reading, attribute: str | None) -> AnswerHit:
        analyzer = self._analyzer
        own = set(analyzer.terms(" ".join(reading.words)))
        named = set(analyzer.terms(" ".join(reading.corrections.get(word, word) for word in reading.concept_words)))
        weights = self._reader.cue_weights(attribute) | dict.fromkeys(named, 0.3) | dict.fromkeys(own, 1.0)
        document = hit_document(raw, self._fields)
        paragraph = answering_paragraph(analyzer, document.text, weights, own | named)
        hit = read_hit(raw, self._fields, analyzer, own | named, paragraph)
        return AnswerHit(**asdict(hit), scope=scope)

    def _search(self, query: Json, size: int) -> list[Json]:
        fields = self._fields
        body = {"query": query, "size": size, "_source": [fields.title, *fields.text, fields.date, "rubric"]}
        found: list[Json] = self._index.search(body)["hits"]["hits"]
        return found


def _chosen(reading: Reading, available: Collection[str | None]) -> Asked | None:
    """The likeliest attribute, or one nearly as likely that the concept has an answer for."""
    clear = [each for each in reading.attributes if each.score >= CLEAR_CUE]
    close = (each for each in clear if each.score >= _NEARLY_AS_LIKELY * clear[0].score and each.attribute in available)
    return next(close, clear[0] if clear else None)


def _answering_first(topic: tuple[str, ...], hit: Hit) -> tuple[str, ...]:
    return tuple(sorted(topic, key=lambda concept: concept not in (hit.rubric.get("path") or ())))
