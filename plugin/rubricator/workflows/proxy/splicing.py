"""Splicing rubrics into the body of a write. A document that cannot have one goes through as it came."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO, Literal

import msgspec

from rubricator.core.documents import Document, Fields
from rubricator.core.limits import MAX_RECORD_BYTES, MAX_UNPACKED_BYTES
from rubricator.core.rubric import INGESTED, Rubric
from rubricator.errors import EngineError, InputError, RubricatorError
from rubricator.store.attachments import Attachment
from rubricator.store.sources import Verbatim
from rubricator.store.write_requests import BodyPart, WriteAction
from rubricator.workflows.annotating import Annotator
from rubricator.workflows.proxy.admission import Admission, MappingState
from rubricator.workflows.proxy.following import ProjectWatcher
from rubricator.workflows.reading import BATCH_CHARACTERS, BATCH_DOCUMENTS

Cause = Literal["unreadable", "own_rubric", "not_mapped", "not_classified"]

_NO_ID = secrets.token_hex(8)
"""For documents whose id the engine will choose. No correction has it."""
_UNPROVEN = "the index does not map the rubric, and the cluster has not shown that the caller may write to it"


@dataclass(slots=True)
class Splices:
    """What became of one request's documents, counted once for each project.

    `unproven` has a write for each name that is still to be mapped.
    """

    with_rubric: int = 0
    without: Counter[Cause] = field(default_factory=Counter)
    reasons: dict[Cause, tuple[str, str]] = field(default_factory=dict)
    unproven: dict[tuple[Admission, str], tuple[WriteAction, str]] = field(default_factory=dict)

    def pass_over(self, cause: Cause, index: str, why: Exception | str, count: int = 1) -> None:
        """An error that is not ours might quote a document."""
        said = str(why) if isinstance(why, RubricatorError | str) else type(why).__name__
        self.without[cause] += count
        self.reasons[cause] = index, said


def splice_rubrics(
    projects: Sequence[ProjectWatcher],
    may_write: Callable[[WriteAction], bool],
    parts: Iterable[BodyPart],
    out: IO[bytes],
) -> Splices:
    """Copy one request's body, with each project's rubrics. `may_write` asks the cluster about the caller."""
    outcome = Splices()
    splicers = [_Splicer(project, may_write, outcome) for project in projects]
    for batch in _batches(parts):
        pieces = [part.raw for part in batch]
        by_name: dict[str, dict[int, WriteAction]] = defaultdict(dict)
        for position, (_, action) in enumerate(batch):
            if action:
                by_name[action.name][position] = action
        for name, actions in by_name.items():
            for splicer in splicers:
                splicer.file(name, actions, pieces)
        out.write(b"".join(pieces))
    return outcome


class _Splicer:
    """For one request, under one model of one project."""

    def __init__(self, project: ProjectWatcher, may_write: Callable[[WriteAction], bool], outcome: Splices) -> None:
        self._project = project
        self._annotator = project.annotator
        self._field = project.field
        self._admission = project.admission
        self._may_write = may_write
        self._states: dict[tuple[str, bool], MappingState | Exception] = {}
        self.outcome = outcome

    def file(self, name: str, actions: dict[int, WriteAction], pieces: list[bytes]) -> None:
        if not (attachment := self._project.attachment_for(name)):
            return
        read = {at: self._document(pieces[at], action, attachment.fields) for at, action in actions.items()}
        documents = {at: document for at, document in read.items() if document}
        if not documents:
            return
        state = self._state(max((actions[at] for at in documents), key=lambda each: each.external), attachment)
        if isinstance(state, Exception):
            self.outcome.pass_over("not_mapped", name, state, len(documents))
            return
        if self._annotator is None:
            self.outcome.pass_over("not_classified", name, "no model is loaded", len(documents))
            return
        rubrics = self._rubrics(self._annotator, list(documents.values()), name)
        for (at, document), rubric in zip(documents.items(), rubrics, strict=True):
            if rubric:
                # In its own index, ingest takes a document with a rubric for its own unless it says otherwise.
                marked = rubric | {INGESTED: False} if state.made_for_ingest else rubric
                pieces[at] = _with_rubrics(pieces[at], document, {self._field.name: marked})
                self.outcome.with_rubric += 1

    def _document(self, raw: bytes, action: WriteAction, fields: Fields) -> Document | None:
        try:
            source = _source(raw)
            if not self._field.is_taken(source):
                return fields.document(source, action.id or _NO_ID)
            self.outcome.pass_over("own_rubric", action.name, f'a document has a field "{self._field.name}" of its own')
        except (InputError, RecursionError) as error:
            self.outcome.pass_over("unreadable", action.name, error)
        return None

    def _state(self, action: WriteAction, attachment: Attachment) -> MappingState | Exception:
        key = action.name, action.external
        if key not in self._states:
            try:
                self._states[key] = self._admitted(action, attachment.index)
            except RubricatorError as error:
                self._states[key] = error
        return self._states[key]

    def _admitted(self, action: WriteAction, named: str) -> MappingState:
        state = self._admission.state(action.name, named)
        if not state.suits(external=action.external):
            if self._may_write(action):
                self._admission.admit(action.name, named, external=action.external)
                state = self._admission.state(action.name, named)
            else:
                self.outcome.unproven[self._admission, action.name] = action, named
        if not state.mapped:
            raise EngineError(_UNPROVEN)
        return state

    def _rubrics(self, annotator: Annotator, documents: list[Document], name: str) -> list[Rubric | None]:
        """A batch that fails is halved until the document at fault stands alone."""
        try:
            return [*annotator.rubrics(documents, name)]
        except Exception as error:
            if len(documents) == 1 or isinstance(error, EngineError | MemoryError):
                self.outcome.pass_over("not_classified", name, error, len(documents))
                return [None] * len(documents)
        half = len(documents) // 2
        return self._rubrics(annotator, documents[:half], name) + self._rubrics(annotator, documents[half:], name)


def _batches(parts: Iterable[BodyPart]) -> Iterator[list[BodyPart]]:
    batch: list[BodyPart] = []
    size = total = 0
    for part in parts:
        batch.append(part)
        size += len(part.raw)
        if len(batch) == BATCH_DOCUMENTS or size >= BATCH_CHARACTERS:
            if (total := total + size) > MAX_UNPACKED_BYTES:
                raise InputError(f"the body unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB")
            yield batch
            batch, size = [], 0
    yield batch


def _source(raw: bytes) -> dict[str, object]:
    if len(raw) > MAX_RECORD_BYTES:
        raise InputError(f"a document is larger than {MAX_RECORD_BYTES >> 20} MB")
    try:
        source = msgspec.json.decode(raw)
    except ValueError:
        # Python's own parser is more lenient, but would also take UTF-16.
        source = None if b"\0" in raw else Verbatim.read(raw).source
    if not isinstance(source, dict):
        raise InputError("a document is not an object in standard JSON")
    return source


def _with_rubrics(raw: bytes, document: Document, rubrics: dict[str, Rubric]) -> bytes:
    end = raw.rindex(b"}")
    if not rubrics.keys().isdisjoint(document.source):
        return Verbatim(raw, document.source).with_rubrics(rubrics) + raw[end + 1 :]
    return b"".join((raw[:end], b"," * bool(document.source), msgspec.json.encode(rubrics)[1:-1], raw[end:]))
