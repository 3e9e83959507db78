"""The labelling loop on one index: the queue's next documents, and an editor's word on those or on any other."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rubricator.core.documents import Document
from rubricator.core.editing.judgements import Chosen, Judgement
from rubricator.core.editing.queue import Reason
from rubricator.core.editing.shortlist import Shortlist, shortlist
from rubricator.core.model import Explanation
from rubricator.core.paging import Page
from rubricator.core.rubric import Filing, Rubric
from rubricator.core.taxonomy.concepts import fold_label, format_path, listed
from rubricator.core.taxonomy.reshaping import union
from rubricator.core.text import plain_text
from rubricator.core.text.excerpts import Excerpt, marked
from rubricator.errors import ConflictError, InputError, NotFoundError
from rubricator.store.queries import MAX_WINDOW, all_of, rubric_is
from rubricator.workflows.annotating import Annotator
from rubricator.workflows.editing.answer_files import read_answers
from rubricator.workflows.editing.answering import Recorder, ReviewAnswer
from rubricator.workflows.editing.attributes import Attributes
from rubricator.workflows.editing.drawing import Shuffled, Subject, find_subjects
from rubricator.workflows.editing.offers import Offers
from rubricator.workflows.editing.progress import LoopProgress, progress
from rubricator.workflows.editing.queue import Only, Queue
from rubricator.workflows.editing.renames import AttributeNames, current_names
from rubricator.workflows.figures import counted
from rubricator.workflows.history import refile, refile_judged
from rubricator.workflows.journal import Change, Journal, revision
from rubricator.workflows.judgements import Judgements
from rubricator.workflows.reading import Input, Tally
from rubricator.workflows.workspace import Workspace

UNSURE = ("backed-off", "unfiled")
TOP = ""
"""For `under`: the top of the tree."""
_SHOWN_CHARACTERS = 8000


@dataclass(frozen=True, slots=True)
class LikelyConcept:
    """A concept of a shortlist. An answer's "categories" may hold its id or its `path`."""

    concept: str
    path: list[str]
    probability: float


@dataclass(frozen=True, slots=True)
class Queued:
    """A document that waits for an answer, and why. The documents that are `like` it probably have the same one."""

    id: str
    title: str
    text: str
    reason: Reason
    shortlist: tuple[LikelyConcept, ...]
    like: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Case:
    """A document as the published model sees it. `attributes` are all of the model's, the likeliest first.

    `filing` is the model's as the `judgement` has corrected it.
    The marks show the words that spoke for the model's guess. `rubric` is what the index has, which may be older.
    `seen` goes back with the decision. `reason` is why the queue offers it, if it does.
    `labelled` are the concepts of an example that is shown as such, and not as a document of the index.
    """

    id: str
    title: Excerpt
    text: Excerpt
    rubric: Rubric
    filing: Filing
    explanation: Explanation
    shortlist: Shortlist
    attributes: tuple[str, ...]
    judgement: Judgement | None
    seen: str
    reason: Reason | None
    like: tuple[Document, ...]
    labelled: tuple[str, ...] | None


@dataclass(frozen=True, slots=True)
class Decision:
    """`entry` is its id in the history. `delayed` says why the document has not followed yet."""

    summary: str
    entry: str | None
    delayed: str | None


@dataclass(frozen=True, slots=True)
class AnswerCounts:
    """Of the `recorded` answers, `random` were to random draws. `undecided` ones could not tell.

    A model's answer is `overruled` where a person has spoken. `entry` and `delayed` are those of a `Decision`.
    """

    recorded: int
    random: int
    undecided: int
    overruled: int
    rejected: int
    entry: str | None
    delayed: str | None


class Review:
    def __init__(self, workspace: Workspace, index: str) -> None:
        self._workspace = workspace
        self._index = index
        self._judgements = Judgements(workspace)
        self._queue = Queue(workspace, index)

    def next(self, size: int = 20, *, only: Only | None = None, concept: str | None = None) -> list[Queued]:
        """Your next documents. They stay the same until they are answered, and other editors get others.

        `only` keeps to the random draws, or to the documents that teach. Those can be kept to a `concept`'s branch.
        """
        offered, queued = self._queue.next(size, only, concept), []
        follower = self._queue.follower()
        alike = self._queue.like([subject.document for _, subject in offered])
        for (offer, subject), others in zip(offered, alike, strict=True):
            document = subject.document
            options = shortlist(follower.pool.model.taxonomy, follower.chances(document), None).likeliest
            likeliest = tuple(LikelyConcept(each.concept, [*each.labels], each.probability or 0) for each in options)
            title, text, ids = _start(document.title), _start(document.text), tuple(each.id for each in others)
            queued.append(Queued(offer.id, title, text, offer.reason, likeliest, ids))
        return queued

    def answer(self, inputs: Input, *, model_labelled: bool = False, tally: Tally | None = None) -> AnswerCounts:
        """Record answers as one change. Each has an "id" and "categories": [] is nowhere, and null "cannot tell".

        `model_labelled` answers only teach. They correct no document, measure nothing and overrule no person.
        """
        tally = tally or Tally.strict()
        answers = read_answers(self._workspace, self._index, inputs, tally, model_labelled=model_labelled)
        with Journal(self._workspace).change("") as change:
            kept = Recorder(self._workspace, self._index).record(change, answers)
            decided = [each for each in kept if each.concepts is not None]
            verb = "Model-labelled" if decided and all(each.model_labelled for each in decided) else "Answered for"
            change.summary = f'{verb} {counted(len(kept), "document")} of "{self._index}"'
        delayed = self._carry_out(change, [each for each in decided if not each.model_labelled]).delayed
        random, undecided = sum(each.chosen == "random" for each in decided), len(kept) - len(decided)
        overruled = len(answers) - len(kept)
        return AnswerCounts(len(decided), random, undecided, overruled, tally.rejected, change.entry, delayed)

    def progress(self) -> LoopProgress:
        return progress(self._workspace, self._index)

    def has_unanswered(self) -> bool:
        """Whether any document is left to draw."""
        return self._queue.can_draw()

    def unsure(
        self, *, status: str | None = None, concept: str | None = None, size: int = 10, offset: int = 0
    ) -> Page[Document]:
        """All the backed-off and unfiled documents, in an order of the editor's own."""
        if status not in (None, *UNSURE):
            raise InputError(f'"{status}" is no status to review: choose {" or ".join(UNSURE)}')
        if min(size, offset) < 0 or size + offset > MAX_WINDOW:
            raise InputError(f"the list shows only its first {MAX_WINDOW:,} documents: narrow it to a concept")
        field = self._workspace.rubric_field()
        under = rubric_is(field, "path", self._workspace.published_taxonomy().find(concept).id) if concept else None
        waiting = all_of(rubric_is(field, "status", status or UNSURE), under)
        order = Shuffled(self._workspace, self._index, self._workspace.author, waiting)
        return order.page(size, offset)

    def document(self, document_id: str) -> Document:
        return self._with_id(document_id)[0].document

    def case(self, document_id: str, under: str | None = None) -> Case:
        """The shortlist has the children of `under`, or else of the concept at which the document is filed."""
        model, subject = self._workspace.model(), self._with_id(document_id)[0]
        document = subject.document
        offer = Offers(self._workspace, self._index).latest().get(document_id)
        (explanation,) = model.explain([document])
        judgement = self._judgement(document)
        filing = Annotator(self._workspace, model).corrected(document, explanation.filing, judgement)
        if under is None:
            under = next(iter(filing.concepts), None)
        reasons, analyzer = explanation.concept, model.analyzer
        terms = set(analyzer.terms(" ".join([*(w.word for w in reasons.words if w.weight > 0), *reasons.names])))
        title, text = (marked(analyzer, _start(part), terms) for part in (document.title, document.text))
        likeliest = [each.attribute for each in explanation.attribute.candidates] if explanation.attribute else []
        return Case(
            document_id,
            title,
            text,
            self._workspace.rubric_field().read(document.source),
            filing,
            explanation,
            shortlist(model.taxonomy, self._queue.follower().chances(document), under or None),
            union(
                map(AttributeNames.of(self._workspace, model).today, [*likeliest, *sorted(model.attributes.attributes)])
            ),
            judgement,
            _seen(document, judgement),
            offer.reason if offer and offer.is_open(judgement) else None,
            self._queue.like([document])[0],
            subject.labelled,
        )

    def decide(
        self,
        document_id: str,
        concepts: Iterable[str] | None,
        *,
        attribute: str | None = None,
        seen: str | None = None,
        like: Iterable[str] = (),
        chosen: Chosen = "hand",
        model_labelled: bool = False,
    ) -> Decision:
        """Correct a document now, and make it an example. Without concepts it belongs nowhere; None cannot tell.

        Without an attribute the model chooses one, and any that an earlier correction set is withdrawn. A label from a
        file stays, and so does one from Seeds, unless the attribute is given as empty.
        The documents that are `like` it get the same concepts, unless someone has answered for them meanwhile.
        `chosen` counts only for a document that the queue has not offered.
        """
        with Journal(self._workspace).change("") as change:
            subject = self._as_seen(document_id, seen)
            ids = None if concepts is None else self._concept_ids(concepts)
            named = attribute and self._attribute(attribute)
            others = [] if ids is None else self._unanswered(union(each for each in like if each != document_id))
            answers = [ReviewAnswer(subject, ids, named, chosen, model_labelled)]
            answers += [ReviewAnswer(each, ids, None, "queue", model_labelled) for each in others]
            Recorder(self._workspace, self._index).record(change, answers)
            change.summary = f"Could not tell where {_name(subject.document)} belongs"
            if ids is not None:
                verb, more = "Model-labelled" if model_labelled else "Filed", f", with {len(others):,} like it"
                change.summary = f"{verb} {self._told(subject.document, ids)}"
                change.summary += (f', as "{named}"' if named else "") + (more if others else "")
        return self._carry_out(change, [] if ids is None else answers)

    def _as_seen(self, document_id: str, seen: str | None) -> Subject:
        """The document, unless it or its judgement has changed since its `Case`."""
        subjects = self._with_id(document_id)
        judgements = self._judgements.of([each.document for each in subjects], self._index)
        for subject, judgement in zip(subjects, judgements, strict=True):
            if seen in (None, _seen(subject.document, judgement)):
                return subject
        document, judgement = subjects[0].document, judgements[0]
        if judgement and judgement.fingerprint == document.fingerprint:
            concepts = judgement.filed_under
            what = f"labelled {_name(document)}" if concepts is None else f"filed {self._told(document, concepts)}"
            raise ConflictError(f"meanwhile {judgement.author or 'someone'} {what}, so yours was not saved")
        raise ConflictError(f"the document {_name(document)} has changed: look at it again, then repeat")

    def _unanswered(self, ids: Sequence[str]) -> list[Subject]:
        subjects = [found[0] for found in find_subjects(self._workspace, self._index, ids).values()]
        judgements = self._judgements.of([each.document for each in subjects], self._index)
        return [each for each, said in zip(subjects, judgements, strict=True) if not said or said.filed_under is None]

    def _concept_ids(self, names: Iterable[str]) -> tuple[str, ...]:
        """A shortlist has the published concepts, some of which may have been merged since."""
        taxonomy = self._workspace.taxonomy()
        return union(taxonomy.current(name) or taxonomy.find(name).id for name in listed(names))

    def _told(self, document: Document, concepts: Iterable[str]) -> str:
        taxonomy = self._workspace.taxonomy()
        paths = [format_path(taxonomy.labels(each)) for each in map(taxonomy.current, concepts) if each]
        return f"{_name(document)} under {' and '.join(paths) or 'no concept'}"

    def _carry_out(self, change: Change, answers: Sequence[ReviewAnswer]) -> Decision:
        """After a change has been stored."""
        subjects, delayed = [each.subject for each in answers] if change.entry else [], None
        if ids := [each.document.id for each in subjects if each.index]:
            delayed = refile(self._workspace, self._index, ids)
        examples = [("", each.document.id) for each in subjects if not each.index]
        delayed = refile_judged(self._workspace, examples) or delayed
        published = self._workspace.published_taxonomy()
        if not all(published.current(concept) for each in answers for concept in each.concepts or ()):
            delayed = "its concept is not published yet"
        return Decision(change.summary, change.entry, delayed)

    def _attribute(self, name: str) -> str:
        """The published model may know an attribute by a name that it has lost since."""
        if fold_label(name) in map(fold_label, self._workspace.model().attributes.attributes):
            name = current_names(self._workspace)(name)
        return Attributes(self._workspace).spellings().spell(name)

    def _with_id(self, document_id: str) -> list[Subject]:
        if found := find_subjects(self._workspace, self._index, [document_id]).get(document_id):
            return found
        raise NotFoundError(f'the index "{self._index}" has no document "{document_id}"')

    def _judgement(self, document: Document) -> Judgement | None:
        return self._judgements.of([document], self._index)[0]


def _seen(document: Document, judgement: Judgement | None) -> str:
    """Only what an editor could overwrite counts."""
    said = (judgement.filed_under, judgement.filed_as) if judgement else (None, None)
    return revision((document.fingerprint, *said))


def _name(document: Document) -> str:
    return f'"{" ".join(plain_text(document.title or document.text[:400]).split())[:80] or document.id}"'


def _start(text: str) -> str:
    text = plain_text(text).strip()
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]} …"
