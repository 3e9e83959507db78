"""The documents that the model was not sure of, and an editor's word on any document."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from rubricator.core.documents import Document
from rubricator.core.editing.shortlist import Shortlist, shortlist
from rubricator.core.model import Explanation
from rubricator.core.paging import Page
from rubricator.core.rubric import Rubric
from rubricator.core.taxonomy.concepts import fold_label, format_path, listed
from rubricator.core.taxonomy.reshaping import union
from rubricator.core.text import plain_text
from rubricator.core.text.excerpts import Excerpt, marked
from rubricator.errors import ConflictError, InputError, NotFoundError
from rubricator.store.attachments import CORRECTIONS, Correction, correction_key
from rubricator.store.checks import CHECKS, check_key
from rubricator.store.kinds import EXAMPLES
from rubricator.store.queries import MAX_WINDOW
from rubricator.store.scrolling import Json
from rubricator.workflows.editing.attributes import Attributes
from rubricator.workflows.editing.drawing import Shuffled
from rubricator.workflows.editing.renames import current_names
from rubricator.workflows.examples import Examples, example_of
from rubricator.workflows.history import History, refile
from rubricator.workflows.journal import Change, Journal, revision
from rubricator.workflows.workspace import Workspace

UNSURE = ("backed-off", "unfiled")
TOP = ""
"""For `under`: the top of the tree."""
_SHOWN_CHARACTERS = 8000


@dataclass(frozen=True, slots=True)
class Case:
    """A document as the published model sees it. `attributes` are all of the model's, the likeliest first.

    The marks show the words that spoke for the model's guess. `rubric` is what the index has, which may be older.
    `seen` goes back with the decision.
    """

    id: str
    title: Excerpt
    text: Excerpt
    rubric: Rubric
    explanation: Explanation
    shortlist: Shortlist
    attributes: tuple[str, ...]
    correction: Correction | None
    seen: str


@dataclass(frozen=True, slots=True)
class Decision:
    """`entry` is its id in the history. `delayed` says why the document has not followed yet."""

    summary: str
    entry: str | None
    delayed: str | None


class Review:
    def __init__(self, workspace: Workspace, index: str) -> None:
        self._workspace = workspace
        self._index = index

    def queue(
        self, *, status: str | None = None, concept: str | None = None, size: int = 10, offset: int = 0
    ) -> Page[Document]:
        """Each editor gets an order of their own, so that two seldom meet at one document."""
        if status not in (None, *UNSURE):
            raise InputError(f'"{status}" is no status to review: choose {" or ".join(UNSURE)}')
        if min(size, offset) < 0 or size + offset > MAX_WINDOW:
            raise InputError(f"the queue shows only its first {MAX_WINDOW:,} documents: narrow it to a concept")
        filters: list[Json] = [{"terms": {"rubric.status": [status] if status else UNSURE}}]
        if concept:
            filters.append({"term": {"rubric.path": self._workspace.published_taxonomy().find(concept).id}})
        order = Shuffled(self._workspace, self._index, self._workspace.author, {"bool": {"filter": filters}})
        return order.page(size, offset)

    def document(self, document_id: str) -> Document:
        return self._with_id(document_id)[0]

    def case(self, document: Document, under: str | None = None) -> Case:
        """The shortlist has the children of `under`, or else of the concept at which the model stopped."""
        model = self._workspace.model()
        (explanation,) = model.explain([document])
        if under is None:
            under = next(iter(explanation.filing.concepts), None)
        reasons, analyzer = explanation.concept, model.analyzer
        terms = set(analyzer.terms(" ".join([*(w.word for w in reasons.words if w.weight > 0), *reasons.names])))
        title, text = (marked(analyzer, _start(part), terms) for part in (document.title, document.text))
        likeliest = [each.attribute for each in explanation.attribute.candidates] if explanation.attribute else []
        correction = self._correction(document)
        return Case(
            document.id,
            title,
            text,
            document.source.get("rubric") or {},
            explanation,
            shortlist(model, document, under or None),
            union(map(current_names(self._workspace), [*likeliest, *sorted(model.attributes.attributes)])),
            correction,
            _seen(document, correction),
        )

    def decide(
        self, document_id: str, concepts: Iterable[str], *, attribute: str | None = None, seen: str | None = None
    ) -> Decision:
        """Correct a document now, and make it an example. Without concepts it belongs nowhere.

        Without an attribute the model goes on choosing one, and the example keeps any that it has.
        """
        with Journal(self._workspace).change("") as change:
            document, chosen = self.as_seen(document_id, seen), self.concept_ids(concepts)
            if attribute:
                attribute = self._attribute(attribute)
            change.summary = f"Filed {self.told(document, chosen)}" + (f', as "{attribute}"' if attribute else "")
            self.correct(change, document, chosen, attribute or None)
            self._teach(change, document, chosen, attribute or None)
        return self.carry_out(change, document, chosen)

    def as_seen(self, document_id: str, seen: str | None) -> Document:
        """The document, unless it or its correction has changed since its `Case`."""
        documents = self._with_id(document_id)
        correction = self._correction(documents[0])
        if found := next((each for each in documents if seen in (None, _seen(each, correction))), None):
            return found
        if correction and correction.fingerprint == documents[0].fingerprint:
            what = self.told(documents[0], correction.concepts)
            raise ConflictError(f"meanwhile {correction.author or 'someone'} filed {what}, so yours was not saved")
        raise ConflictError(f"the document {_name(documents[0])} has changed: look at it again, then repeat")

    def concept_ids(self, names: Iterable[str]) -> tuple[str, ...]:
        """A shortlist has the published concepts, some of which may have been merged since."""
        taxonomy = self._workspace.taxonomy()
        return union(taxonomy.current(name) or taxonomy.find(name).id for name in listed(names))

    def told(self, document: Document, concepts: Iterable[str]) -> str:
        taxonomy = self._workspace.taxonomy()
        paths = [format_path(taxonomy.labels(each)) for each in map(taxonomy.current, concepts) if each]
        return f"{_name(document)} under {' and '.join(paths) or 'no concept'}"

    def correct(self, change: Change, document: Document, concepts: tuple[str, ...], attribute: str | None) -> None:
        author, now = self._workspace.author, datetime.now(UTC)
        change.put(
            CORRECTIONS, Correction(self._index, document.id, document.fingerprint, concepts, attribute, author, now)
        )

    def carry_out(self, change: Change, document: Document, concepts: tuple[str, ...]) -> Decision:
        """After a change has been stored."""
        workspace, delayed = self._workspace, None
        if any(kind == CORRECTIONS.name for kind, _ in change.writes):
            delayed = refile(workspace, self._index, [document.id])
        if not all(map(workspace.published_taxonomy().current, concepts)):
            delayed = "its concept is not published yet"
        latest = History(workspace).entries(author=workspace.author, size=5).items
        return Decision(change.summary, next((e.id for e in latest if e.summary == change.summary), None), delayed)

    def _attribute(self, name: str) -> str:
        """The published model may know an attribute by a name that it has lost since."""
        if fold_label(name) in map(fold_label, self._workspace.model().attributes.attributes):
            name = current_names(self._workspace)(name)
        return Attributes(self._workspace).spellings().spell(name)

    def _teach(self, change: Change, document: Document, concepts: tuple[str, ...], attribute: str | None) -> None:
        """A document of the random sample stays in it: were the hard ones taken out, the rest would flatter.

        One that belongs nowhere is stored without a concept, so that reading its file again does not give it one.
        """
        (old,) = Examples(self._workspace).for_documents([document])
        if check := self._workspace.collection(CHECKS).get(check_key(self._index, document)):
            change.put(CHECKS, replace(check, concepts=concepts))
        if (document.title or document.text) and (old or not check):
            base = old or example_of(document)
            example = replace(base, concepts=concepts, attribute=attribute or base.attribute)
            change.put(EXAMPLES, example if example.origin == "spot-check" else replace(example, origin="editor"))

    def _with_id(self, document_id: str) -> tuple[Document, ...]:
        """The indices behind an alias may each have a document with the same id."""
        query = {"ids": {"values": [document_id]}}
        if document_id and (found := Shuffled(self._workspace, self._index, "", query).page(20).items):
            return found
        raise NotFoundError(f'the index "{self._index}" has no document "{document_id}"')

    def _correction(self, document: Document) -> Correction | None:
        return self._workspace.collection(CORRECTIONS).get(correction_key(self._index, document.id))


def _seen(document: Document, correction: Correction | None) -> str:
    return revision((document.fingerprint, correction))


def _name(document: Document) -> str:
    return f'"{" ".join(plain_text(document.title).split())[:80] or document.id}"'


def _start(text: str) -> str:
    text = plain_text(text).strip()
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]} …"
