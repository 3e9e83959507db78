"""The documents that the model was not sure of, and an editor's word on any document."""

from collections.abc import Iterable
from dataclasses import dataclass

from rubricator.core.documents import RUBRIC, Document
from rubricator.core.editing.judgements import Chosen, Judgement
from rubricator.core.editing.shortlist import Shortlist, shortlist
from rubricator.core.model import Explanation
from rubricator.core.paging import Page
from rubricator.core.rubric import Filing, Rubric
from rubricator.core.taxonomy.concepts import fold_label, format_path, listed
from rubricator.core.taxonomy.reshaping import union
from rubricator.core.text import plain_text
from rubricator.core.text.excerpts import Excerpt, marked
from rubricator.errors import ConflictError, InputError, NotFoundError
from rubricator.store.queries import MAX_WINDOW, all_of, rubric_is, with_ids
from rubricator.workflows.annotating import Annotator
from rubricator.workflows.editing.attributes import Attributes
from rubricator.workflows.editing.drawing import Shuffled
from rubricator.workflows.editing.renames import AttributeNames, current_names
from rubricator.workflows.history import refile
from rubricator.workflows.journal import Change, Journal, revision
from rubricator.workflows.judgements import Judgements
from rubricator.workflows.workspace import Workspace

UNSURE = ("backed-off", "unfiled")
TOP = ""
"""For `under`: the top of the tree."""
_SHOWN_CHARACTERS = 8000


@dataclass(frozen=True, slots=True)
class Case:
    """A document as the published model sees it. `attributes` are all of the model's, the likeliest first.

    `filing` is the model's as the `judgement` has corrected it.
    The marks show the words that spoke for the model's guess. `rubric` is what the index has, which may be older.
    `seen` goes back with the decision.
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
        self._judgements = Judgements(workspace)

    def queue(
        self, *, status: str | None = None, concept: str | None = None, size: int = 10, offset: int = 0
    ) -> Page[Document]:
        """Each editor gets an order of their own, so that two seldom meet at one document."""
        if status not in (None, *UNSURE):
            raise InputError(f'"{status}" is no status to review: choose {" or ".join(UNSURE)}')
        if min(size, offset) < 0 or size + offset > MAX_WINDOW:
            raise InputError(f"the queue shows only its first {MAX_WINDOW:,} documents: narrow it to a concept")
        under = rubric_is("path", self._workspace.published_taxonomy().find(concept).id) if concept else None
        waiting = all_of(rubric_is("status", status or UNSURE), under)
        order = Shuffled(self._workspace, self._index, self._workspace.author, waiting)
        return order.page(size, offset)

    def document(self, document_id: str) -> Document:
        return self._with_id(document_id)[0]

    def case(self, document: Document, under: str | None = None) -> Case:
        """The shortlist has the children of `under`, or else of the concept at which the document is filed."""
        model = self._workspace.model()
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
            document.id,
            title,
            text,
            document.source.get(RUBRIC) or {},
            filing,
            explanation,
            shortlist(model, document, under or None),
            union(
                map(AttributeNames.of(self._workspace, model).today, [*likeliest, *sorted(model.attributes.attributes)])
            ),
            judgement,
            _seen(document, judgement),
        )

    def decide(
        self,
        document_id: str,
        concepts: Iterable[str],
        *,
        attribute: str | None = None,
        seen: str | None = None,
        chosen: Chosen = "hand",
        model_labelled: bool = False,
    ) -> Decision:
        """Correct a document now, and make it an example. Without concepts it belongs nowhere.

        Without an attribute the model chooses one, and any that an earlier correction set is withdrawn. A label from a
        file stays, and so does one from Seeds, unless the attribute is given as empty.
        """
        with Journal(self._workspace).change("") as change:
            document, ids = self.as_seen(document_id, seen), self.concept_ids(concepts)
            named = self._attribute(attribute) if attribute else None

            def say(old: Judgement) -> Judgement:
                withdraws = old.attribute and (attribute == "" or not old.attribute_from_seeds)
                return (old.with_attribute(named) if named or withdraws else old).placed(ids, chosen)

            verb = "Model-labelled" if model_labelled else "Filed"
            change.summary = f"{verb} {self.told(document, ids)}" + (f', as "{named}"' if named else "")
            self._judgements.record(change, [document], self._index, chosen, say, model_labelled=model_labelled)
        return self.carry_out(change, document, ids)

    def as_seen(self, document_id: str, seen: str | None) -> Document:
        """The document, unless it or its judgement has changed since its `Case`."""
        documents = self._with_id(document_id)
        judgements = self._judgements.of(documents, self._index)
        for document, judgement in zip(documents, judgements, strict=True):
            if seen in (None, _seen(document, judgement)):
                return document
        document, judgement = documents[0], judgements[0]
        if judgement and judgement.fingerprint == document.fingerprint:
            concepts = judgement.filed_under
            what = f"labelled {_name(document)}" if concepts is None else f"filed {self.told(document, concepts)}"
            raise ConflictError(f"meanwhile {judgement.author or 'someone'} {what}, so yours was not saved")
        raise ConflictError(f"the document {_name(document)} has changed: look at it again, then repeat")

    def concept_ids(self, names: Iterable[str]) -> tuple[str, ...]:
        """A shortlist has the published concepts, some of which may have been merged since."""
        taxonomy = self._workspace.taxonomy()
        return union(taxonomy.current(name) or taxonomy.find(name).id for name in listed(names))

    def told(self, document: Document, concepts: Iterable[str]) -> str:
        taxonomy = self._workspace.taxonomy()
        paths = [format_path(taxonomy.labels(each)) for each in map(taxonomy.current, concepts) if each]
        return f"{_name(document)} under {' and '.join(paths) or 'no concept'}"

    def carry_out(self, change: Change, document: Document, concepts: tuple[str, ...]) -> Decision:
        """After a change has been stored."""
        delayed = refile(self._workspace, self._index, [document.id]) if change.entry else None
        if not all(map(self._workspace.published_taxonomy().current, concepts)):
            delayed = "its concept is not published yet"
        return Decision(change.summary, change.entry, delayed)

    def _attribute(self, name: str) -> str:
        """The published model may know an attribute by a name that it has lost since."""
        if fold_label(name) in map(fold_label, self._workspace.model().attributes.attributes):
            name = current_names(self._workspace)(name)
        return Attributes(self._workspace).spellings().spell(name)

    def _with_id(self, document_id: str) -> tuple[Document, ...]:
        """The indices behind an alias may each have a document with the same id."""
        if found := Shuffled(self._workspace, self._index, "", with_ids([document_id])).page(20).items:
            return found
        raise NotFoundError(f'the index "{self._index}" has no document "{document_id}"')

    def _judgement(self, document: Document) -> Judgement | None:
        return self._judgements.of([document], self._index)[0]


def _seen(document: Document, judgement: Judgement | None) -> str:
    """Only what an editor could overwrite counts."""
    said = (judgement.filed_under, judgement.filed_as) if judgement else (None, None)
    return revision((document.fingerprint, *said))


def _name(document: Document) -> str:
    return f'"{" ".join(plain_text(document.title).split())[:80] or document.id}"'


def _start(text: str) -> str:
    text = plain_text(text).strip()
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]} …"
