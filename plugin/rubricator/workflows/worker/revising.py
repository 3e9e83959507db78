"""Which documents need a write: those whose text or filing has changed, and no others."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec

from rubricator.core.documents import Document, digest
from rubricator.core.limits import MAX_RECORD_BYTES
from rubricator.core.rubric import INGESTED, Rubric, RubricField
from rubricator.errors import EngineError, InputError
from rubricator.store.attachments import Attachment
from rubricator.store.hits import Hit
from rubricator.store.targets import Target
from rubricator.workflows.annotating import Annotator

_NOT_THE_FILING = ("confidence", "guess", "model", "sections", INGESTED)
"""These are no reason to write. Every training moves the first four a little."""
_LONGEST_ERROR = 500


@dataclass(frozen=True, slots=True)
class Revision:
    """The rubric that a document has, and the one that it should have; None is no rubric."""

    hit: Hit
    field: RubricField
    before: Rubric | None
    after: Rubric | None


@dataclass(frozen=True, slots=True)
class BatchPlan:
    """What to do about a batch. The `failing` hits stay marked as failed, and `left_alone` has a reason for each id."""

    hits: Sequence[Hit]
    revisions: list[Revision] = field(default_factory=list)
    failing: list[Hit] = field(default_factory=list)
    left_alone: dict[str, str] = field(default_factory=dict)


def basis(model: str, attachment: Attachment, target: Target) -> str:
    """A name for all that decides which documents are filed, and how, apart from corrections."""
    read_as = {"index": attachment.index, "fields": attachment.fields, "versioning": attachment.versioning}
    return digest(model, msgspec.json.encode(read_as).decode(), target.filters)


def stored_rubric(hit: Hit, field: RubricField) -> Rubric | None:
    """The rubric that we gave a document, without the nulls of cleared fields."""
    return {name: value for name, value in field.read(hit.body.source or {}).items() if value is not None} or None


def obstacle(hit: Hit, field: RubricField) -> str | None:
    """Why not even `failed` may be written into a document."""
    if hit.body.source is None:
        return "its source is not standard JSON"
    return f'it has a field "{field.name}" of its own' if field.is_taken(hit.body.source) else None


class Reviser:
    """`newer` is a published model that cannot be loaded here. What it has filed elsewhere is not filed back."""

    def __init__(self, annotator: Annotator, attachment: Attachment, newer: str | None = None) -> None:
        self._newer = newer
        self.model = annotator.model
        self.field = annotator.field
        self.threads = annotator.threads
        self.attachment = attachment
        self._annotator = annotator

    def plan(self, hits: Sequence[Hit]) -> BatchPlan:
        """For hits of one concrete index."""
        plan = BatchPlan(hits)
        readable: list[tuple[Hit, Document]] = []
        for hit in hits:
            if reason := obstacle(hit, self.field):
                plan.left_alone[hit.id] = reason
                continue
            try:
                readable.append((hit, self._document(hit)))
            except (InputError, RecursionError) as error:
                self._decide(plan, hit, self.failed(str(error)))
        rubrics = self._rubrics([document for _, document in readable], hits[0].index) if readable else []
        for (hit, _), rubric in zip(readable, rubrics, strict=True):
            self._decide(plan, hit, rubric)
        return plan

    def failed(self, reason: str, fingerprint: str = "") -> Rubric:
        return {
            "status": "failed",
            "error": reason[:_LONGEST_ERROR],
            "model": self.model.id,
            "fingerprint": fingerprint,
        }

    def differs(self, before: Rubric | None, after: Rubric) -> bool:
        if (
            before
            and self._newer
            and (before.get("model"), before["fingerprint"]) == (self._newer, after["fingerprint"])
        ):
            return False
        if before is None or _filing(before) != _filing(after):
            return True
        guess = before.get("guess")
        return isinstance(guess, str) and guess not in self.model.taxonomy

    def _decide(self, plan: BatchPlan, hit: Hit, rubric: Rubric) -> None:
        before = stored_rubric(hit, self.field)
        if self.differs(before, rubric):
            plan.revisions.append(Revision(hit, self.field, before, rubric))
        elif rubric["status"] == "failed":
            plan.failing.append(hit)

    def _document(self, hit: Hit) -> Document:
        if len(hit.body.raw) > MAX_RECORD_BYTES:
            raise InputError(f"the document is larger than {MAX_RECORD_BYTES >> 20} MB")
        return self.attachment.fields.document(hit.body.source or {}, hit.id)

    def _rubrics(self, documents: Sequence[Document], concrete: str) -> list[Rubric]:
        """A batch that fails is halved until the document at fault stands alone."""
        try:
            return self._annotator.rubrics(documents, self.attachment.index, concrete=concrete)
        except (EngineError, MemoryError):
            raise
        except Exception as error:
            if len(documents) == 1:
                return [self.failed(str(error) or type(error).__name__, documents[0].fingerprint)]
        half = len(documents) // 2
        return self._rubrics(documents[:half], concrete) + self._rubrics(documents[half:], concrete)


def _filing(rubric: Rubric) -> Rubric:
    return {name: value for name, value in rubric.items() if name not in _NOT_THE_FILING}
