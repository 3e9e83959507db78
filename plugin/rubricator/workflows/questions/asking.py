"""Answering a question with the documents of a concept and an attribute."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, replace

from rubricator.core.documents import Document, Fields
from rubricator.core.questions.answering import answering_paragraph
from rubricator.core.questions.cues import Asked
from rubricator.core.questions.ranking import Candidate, asked_for, rank
from rubricator.core.questions.reader import Reading, Topic, check_question
from rubricator.core.taxonomy.concepts import format_path
from rubricator.errors import InputError
from rubricator.formats.records import Rejection
from rubricator.store.scrolling import Json
from rubricator.workflows.editing.renames import AttributeNames
from rubricator.workflows.questions.answer_search import AnswerSearch, Scope, SearchStep, steps
from rubricator.workflows.questions.answers import Answers, Pin
from rubricator.workflows.reading import Input, Tally, read
from rubricator.workflows.search import SearchHit, hit_document, read_hit
from rubricator.workflows.workspace import Workspace

MAX_ANSWERS = 100
_CANDIDATES = 20


@dataclass(frozen=True, slots=True)
class AnswerHit(SearchHit):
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


class Asker:
    """Answers any number of questions from one index, with the model that was published when it was made."""

    def __init__(self, workspace: Workspace, index: str) -> None:
        answers = Answers(workspace)
        self._search = AnswerSearch(workspace.index(index), workspace.fields(index))
        self._reader = answers.reader()
        self._model = workspace.model()
        self._tree = workspace.published_tree()
        self._pins = answers.pins_in(index)
        self._current_name = AttributeNames.of(workspace, self._model).today if self._pins else str

    def ask(self, question: str, *, size: int = 5, ignore: Collection[str] = ()) -> Answer:
        """`ignore` may hold "concept" and "attribute", to drop that part of the reading."""
        if not 0 < size <= MAX_ANSWERS:
            raise InputError(f"ask for 1 to {MAX_ANSWERS} answers, not {size}")
        reading = self._read(question, ignore)
        first = reading.topics[0] if reading.topics else None
        for step in steps(reading, self._tree):
            found = self._search.hits(step, reading, max(size + len(self._pins[:MAX_ANSWERS]), _CANDIDATES))
            topic = step.topic if step.scope == "concept" else None
            documents = [hit_document(hit, self._search.fields) for hit in found]
            ranked = rank(self._model, documents, topic, reading) if topic else list(map(Candidate, range(len(found))))
            asked = asked_for(reading, ranked)
            if hits := self._hits(step, reading, asked, [(found[each.place], each) for each in ranked], size):
                return self._answer(question, reading, topic or first, asked, hits)
        self._search.index.check_has_text(self._search.fields)
        return self._answer(question, reading, first, asked_for(reading), ())

    def ask_all(self, inputs: Input, size: int, tally: Tally) -> Iterator[Answer]:
        """A text file holds a question a line."""
        for found in read(inputs, Fields(text=("question",)), tally):
            text = found.document.text
            for question in text.splitlines() if "outline" in found.document.source else [text]:
                try:
                    if not question:
                        raise InputError('the record has no "question"')
                    check_question(question)
                except InputError as error:
                    tally.reject(Rejection(found.location, error.plain))
                else:
                    yield self.ask(question, size=size)

    def _read(self, question: str, ignore: Collection[str]) -> Reading:
        """A question that names no concept is classified like a document."""
        reading = self._reader.read(question)
        if "attribute" in ignore:
            reading = replace(reading, attributes=())
        if "concept" in ignore:
            return replace(reading, topics=(), words=(*reading.name, *reading.words))
        if not reading.topics and (filed := self._model.classify([Document("", text=question)])[0].concepts):
            return replace(reading, topics=(Topic(filed[:1]),))
        return reading

    def _answer(
        self, question: str, reading: Reading, topic: Topic | None, asked: Asked | None, hits: Sequence[AnswerHit]
    ) -> Answer:
        """Of concepts that are named equally well, the one that the first answer is about is given."""
        taxonomy, answered = self._model.taxonomy, hits[0].rubric.get("path", ()) if hits else ()
        concept = taxonomy[min(topic.concepts, key=lambda each: each not in answered)] if topic else None
        return Answer(
            question=question,
            concept=concept.label if concept else None,
            concept_id=concept.id if concept else None,
            concept_path=format_path(taxonomy.labels(concept.id)) if concept else None,
            concept_words=topic.words if topic else (),
            attribute=asked.attribute if asked else None,
            attribute_words=asked.words if asked else (),
            corrections=reading.corrections,
            scope=hits[0].scope if hits else None,
            hits=tuple(hits),
        )

    def _hits(
        self,
        step: SearchStep,
        reading: Reading,
        asked: Asked | None,
        ranked: Sequence[tuple[Json, Candidate]],
        size: int,
    ) -> list[AnswerHit]:
        attribute = asked.attribute if asked else None
        concepts = {concept for topic in (*reading.topics[:1], step.topic) if topic for concept in topic.concepts}
        pins = self._pins_of(concepts, attribute) if attribute else []
        pinned = self._search.by_id(sorted(pin.document for pin in pins if not pin.removed), size)
        others = [(hit, each) for hit, each in ranked if all(pin.document != hit["_id"] for pin in pins)]
        chosen: list[tuple[Scope, Json]] = [("pinned", hit) for hit in pinned]
        chosen += [("pair", hit) for hit, each in others if attribute and each.attribute == attribute]
        chosen += [(step.scope, hit) for hit, each in others if not attribute or each.attribute != attribute]
        return [self._hit(hit, scope, reading, attribute) for scope, hit in chosen[:size]]

    def _pins_of(self, concepts: Collection[str], attribute: str) -> list[Pin]:
        """One for each document: a concept's own goes before that of a concept that was merged into it."""
        name, current = self._current_name(attribute), self._model.taxonomy.current
        pins = [pin for pin in self._pins if pin.attribute == name and current(pin.concept) in concepts]
        return list({pin.document: pin for pin in sorted(pins, key=lambda pin: pin.concept in concepts)}.values())

    def _hit(self, raw: Json, scope: Scope, reading: Reading, attribute: str | None) -> AnswerHit:
        analyzer, fields = self._model.analyzer, self._search.fields
        own, named = (set(analyzer.terms(" ".join(words))) for words in (reading.words, reading.name))
        weights = self._reader.cue_weights(attribute) | dict.fromkeys(named, 0.3) | dict.fromkeys(own, 1.0)
        paragraph = answering_paragraph(analyzer, hit_document(raw, fields).text, weights, own | named)
        return AnswerHit(**asdict(read_hit(raw, fields, analyzer, own | named, paragraph)), scope=scope)
