"""Answering a question with the documents that fit its concept, its attribute, its words and its meaning."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Literal

from rubricator.core.documents import Fields
from rubricator.core.questions.answering import Paragraph, answering_paragraph, paragraph_of
from rubricator.core.questions.cues import Asked
from rubricator.core.questions.ranking import (
    Candidate,
    asked_for,
    classified,
    is_answered,
    rank,
    topic_of,
    with_meaning,
)
from rubricator.core.questions.reader import Reading, Topic, check_question
from rubricator.core.taxonomy.concepts import format_path
from rubricator.errors import InputError
from rubricator.formats.records import Rejection
from rubricator.store.queries import all_of, any_of, none_of, with_ids
from rubricator.store.scrolling import Json
from rubricator.workflows.editing.renames import AttributeNames
from rubricator.workflows.questions.answer_search import AnswerSearch
from rubricator.workflows.questions.answers import Answers, Pin
from rubricator.workflows.questions.remembering import RememberingEncoder
from rubricator.workflows.reading import Input, Tally, hit_document, read
from rubricator.workflows.search import Choice, Results, SearchHit, read_hit, search
from rubricator.workflows.workspace import Workspace

MAX_ANSWERS = 100

Scope = Literal["pinned", "pair", "concept", "parent", "attribute", "text"]
_Ranked = list[tuple[Json, Candidate]]


@dataclass(frozen=True, slots=True)
class AnswerHit(SearchHit):
    """The snippet is the answering paragraph. `scope` says how much of the question's reading the document fits."""

    scope: Scope


@dataclass(frozen=True, slots=True)
class Answer:
    """`concept` is a label. `scope` is the first hit's; None if nothing was found at all.

    An attribute without `attribute_words` was not asked for: it is the best answer's, or the project's usual one.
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
class _Question:
    """A question as it is understood in the light of its best candidates. No facet changes that."""

    text: str
    search: AnswerSearch
    ranked: _Ranked
    topic: Topic | None
    asked: Asked | None
    pinned: list[str]
    removed: list[str]

    @property
    def attribute(self) -> str | None:
        return self.asked.attribute if self.asked else None


class Asker:
    """Answers any number of questions from one index, with the model that was published when it was made."""

    def __init__(self, workspace: Workspace, index: str) -> None:
        answers = Answers(workspace)
        self._workspace = workspace
        self._index, self._fields = workspace.index(index), workspace.fields(index)
        self._reader = answers.reader()
        self._model = workspace.model()
        self._tree = workspace.published_tree()
        self._pins = answers.pins_in(index)
        self._current_name = AttributeNames.of(workspace, self._model).today if self._pins else str
        self._encoder = None
        if encoder := self._model.encoder:
            self._encoder = workspace.cached("answers' vectors", encoder.info, lambda: RememberingEncoder(encoder))

    def ask(self, question: str, *, size: int = 5, ignore: Collection[str] = ()) -> Answer:
        """`ignore` may hold "concept" and "attribute", to drop that part of the reading."""
        if not 0 < size <= MAX_ANSWERS:
            raise InputError(f"ask for 1 to {MAX_ANSWERS} answers, not {size}")
        understood = self._understand(question, ignore)
        return self._answer(understood, self._hits(understood, None, size, 0))

    def browse(
        self,
        question: str,
        *,
        concepts: Sequence[str] = (),
        attributes: Sequence[str] = (),
        ignore: Collection[str] = (),
        size: int,
        offset: int = 0,
        also: Sequence[Choice] = (),
    ) -> tuple[Answer, Results]:
        """A page of all the answers under some concept ids and attributes, with their number and their facets."""
        understood = self._understand(question, ignore)
        matching = any_of(understood.search.matching(), with_ids(understood.pinned))
        filters = [matching, none_of(with_ids(understood.removed))]
        counted = search(
            self._workspace,
            self._index.name,
            concepts=concepts,
            attributes=attributes,
            filters=filters,
            size=0,
            also=also,
        )
        chosen = [self._tree.filter(concepts, attributes), *(each.facets(self._index.name).filter for each in also)]
        hits = self._hits(understood, all_of(*chosen) if any(chosen) else None, size, offset)
        return self._answer(understood, hits), replace(counted, hits=tuple(hits))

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

    def paragraph(self, question: str, text: str, ignore: Collection[str] = ()) -> Paragraph:
        """The paragraph of a document's text that `ask` shows for a question."""
        return paragraph_of(self._model.analyzer, text, *self._weights(self._read(question, ignore)))

    def _understand(self, question: str, ignore: Collection[str]) -> _Question:
        reading = self._read(question, ignore)
        if not (reading.topics or "concept" in ignore):
            reading = classified(self._model, question, reading)
        searching, ranked = self._look(question, reading)
        if reading.guesses and not is_answered([each for _, each in ranked]):
            searching, ranked = self._look(question, reading := replace(reading, guesses=()))
        candidates = [each for _, each in ranked]
        topic = topic_of(reading, candidates)
        asked = asked_for(reading, candidates, on_topic=topic is not None or "concept" in ignore)
        concepts = {concept for each in (*reading.topics[:1], topic) if each and topic for concept in each.concepts}
        pins = self._pins_of(concepts, asked.attribute) if asked else []
        pinned, removed = (sorted(pin.document for pin in pins if pin.removed == kind) for kind in (False, True))
        return _Question(question, searching, ranked, topic, asked, pinned, removed)

    def _look(self, question: str, reading: Reading) -> tuple[AnswerSearch, _Ranked]:
        searching = AnswerSearch(self._index, self._fields, self._tree, reading)
        if not (found := searching.candidates()):
            found = (searching := replace(searching, fuzzy=True)).candidates()
        if not found:
            self._index.check_has_text(self._fields)
        return searching, self._rank(question, reading, found)

    def _read(self, question: str, ignore: Collection[str]) -> Reading:
        reading = self._reader.read(question)
        if "attribute" in ignore:
            reading = replace(reading, attributes=())
        if "concept" in ignore:
            return replace(reading, topics=(), words=(*reading.name, *reading.words))
        return reading

    def _rank(self, question: str, reading: Reading, found: Sequence[Json]) -> _Ranked:
        hits = list({(hit["_index"], hit["_id"]): hit for hit in found}.values())
        documents = [hit_document(hit, self._fields) for hit in hits]
        ranked = rank(self._model, documents, reading, self._index.rubric)
        if self._encoder and ranked:
            ranked = with_meaning(ranked, documents, question, reading, self._encoder)
        return [(hits[each.place], each) for each in ranked]

    def _hits(self, question: _Question, within: Json | None, size: int, offset: int) -> list[AnswerHit]:
        """What editors pinned, then the candidates as they rank, then all other matches in the engine's order."""
        searching, reading = question.search, question.search.reading
        ranked = self._rank(question.text, reading, searching.candidates(within)) if within else question.ranked
        edited = [*question.pinned, *question.removed]
        best: list[tuple[Json, Scope]] = [(hit, "pinned") for hit in searching.by_id(question.pinned, within)]
        best += [(hit, self._scope(question, each)) for hit, each in ranked if hit["_id"] not in edited]
        page = best[offset : offset + size]
        if len(page) < size and ranked:
            shown = [*edited, *(hit["_id"] for hit, _ in ranked)]
            rest = searching.rest(within, shown, size=size - len(page), offset=max(offset - len(best), 0))
            unranked = rank(self._model, [hit_document(hit, self._fields) for hit in rest], reading, self._index.rubric)
            page += [(rest[each.place], self._scope(question, each)) for each in sorted(unranked, key=_place)]
        weights, marks = self._weights(reading)
        return [self._hit(hit, scope, weights, marks) for hit, scope in page]

    def _scope(self, question: _Question, candidate: Candidate) -> Scope:
        treats = question.attribute is not None and candidate.attribute == question.attribute
        if question.topic is None:
            return "attribute" if treats else "text"
        if candidate.lineage.intersection(question.topic.concepts):
            return "pair" if treats else "concept"
        above = self._model.taxonomy.lineage(question.topic.concepts[0])
        return "parent" if candidate.lineage.intersection(above) else "text"

    def _answer(self, question: _Question, hits: Sequence[AnswerHit]) -> Answer:
        """Of concepts that are named equally well, the one that the best answer is about is given."""
        taxonomy, topic = self._model.taxonomy, question.topic
        answered = question.ranked[0][1].lineage if question.ranked else frozenset()
        concept = taxonomy[min(topic.concepts, key=lambda each: each not in answered)] if topic else None
        return Answer(
            question=question.text,
            concept=concept.label if concept else None,
            concept_id=concept.id if concept else None,
            concept_path=format_path(taxonomy.labels(concept.id)) if concept else None,
            concept_words=topic.words if topic else (),
            attribute=question.attribute,
            attribute_words=question.asked.words if question.asked else (),
            corrections=question.search.reading.corrections,
            scope=hits[0].scope if hits else None,
            hits=tuple(hits),
        )

    def _pins_of(self, concepts: Collection[str], attribute: str) -> list[Pin]:
        """One for each document: a concept's own goes before that of a concept that was merged into it."""
        name, current = self._current_name(attribute), self._model.taxonomy.current
        pins = [pin for pin in self._pins if pin.attribute == name and current(pin.concept) in concepts]
        return list({pin.document: pin for pin in sorted(pins, key=lambda pin: pin.concept in concepts)}.values())

    def _weights(self, reading: Reading) -> tuple[dict[str, float], set[str]]:
        """What each term is worth in an answering paragraph, and the terms to mark."""
        own, named = (set(self._model.analyzer.terms(" ".join(words))) for words in (reading.words, reading.name))
        cues = self._reader.cue_weights(reading.attributes[0].attribute if reading.attributes else None)
        return cues | dict.fromkeys(named, 0.3) | dict.fromkeys(own, 1.0), own | named

    def _hit(self, raw: Json, scope: Scope, weights: dict[str, float], marks: set[str]) -> AnswerHit:
        analyzer = self._model.analyzer
        paragraph = answering_paragraph(analyzer, hit_document(raw, self._fields).text, weights, marks)
        return AnswerHit(
            **asdict(read_hit(raw, self._fields, self._index.rubric, analyzer, marks, paragraph)), scope=scope
        )


def _place(candidate: Candidate) -> int:
    return candidate.place
