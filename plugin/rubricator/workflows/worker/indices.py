"""The user's indices that belong to a project: attaching, watching and detaching them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from threading import Event
from typing import Any

from rubricator.core.documents import Fields
from rubricator.core.rubric import Rubric
from rubricator.core.taxonomy.concepts import listed
from rubricator.errors import ConflictError, Hint, NotFoundError, RubricatorError
from rubricator.store import claims
from rubricator.store.attachments import ATTACHMENTS, Attachment, Versioning
from rubricator.store.collection import Kind
from rubricator.store.progress import APPLIED, CURSORS, HEARTBEATS, Counts
from rubricator.store.queries import field_is
from rubricator.store.readings import READINGS, DriftReading
from rubricator.store.rewriting import rounding
from rubricator.store.shards import refresh
from rubricator.store.targets import Target, find_targets
from rubricator.workflows import index_fields
from rubricator.workflows.annotating import Annotator
from rubricator.workflows.drift import IndexDrift, Readings
from rubricator.workflows.worker import admission, passes
from rubricator.workflows.worker.applying import reannotate
from rubricator.workflows.worker.corrections import locate
from rubricator.workflows.worker.crew import live_workers
from rubricator.workflows.worker.pace import Throttle
from rubricator.workflows.worker.revising import Reviser
from rubricator.workflows.worker.status import Status, index_status
from rubricator.workflows.workspace import Workspace

_PROGRESS: tuple[Kind[Any], ...] = (CURSORS, APPLIED, HEARTBEATS, READINGS)


@dataclass(frozen=True, slots=True)
class PlannedWrite:
    """A write that a worker would make, or with `left_alone` the reason why it would make none."""

    index: str
    id: str
    before: Rubric | None = None
    after: Rubric | None = None
    left_alone: str | None = None


class Indices:
    """`index` is the name of an index, an alias, a pattern or a data stream. None keeps what is remembered."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._attachments = workspace.collection(ATTACHMENTS)

    def attach(self, index: str, versioning: Versioning | None = None, fields: Fields | None = None) -> Attachment:
        """Check every index behind the name, and only then map the rubric and remember the name."""
        attachment = self._attachment(index, versioning, fields)
        targets = self._writable(attachment)
        for target in targets:
            admission.try_out(self._workspace, attachment, target)
        is_news = attachment != self._attachments.get(index)
        if is_news:
            for target in targets:
                refresh(self._workspace.client, target)
        if is_news or fields:
            index_fields.check_has_text(self._workspace, index, attachment.fields)
        if is_news:
            self._attachments.put(attachment)
        for target in targets:
            admission.stake(self._workspace, attachment, target)
        return attachment

    def targets(self, index: str) -> list[Target]:
        # Raises if the name matches nothing, or an index of our own.
        self._workspace.index(index).mappings()
        return find_targets(self._workspace.client, index)

    def reannotate(self, index: str, ids: Iterable[str]) -> Counts:
        """File some documents now, with a worker's protections. They are searchable when this returns."""
        workspace, attachment = self._workspace, self._attachment(index)
        reviser = Reviser(Annotator(workspace), attachment)
        targets = self.targets(index)
        located = locate(workspace, index, targets, list(dict.fromkeys(listed(ids))))
        targets = [target for target in targets if target.name in located]
        for target in targets:
            admission.admit(workspace, attachment, target)
        return sum((reannotate(workspace, reviser, each, located[each.name]) for each in targets), Counts())

    def preview(
        self,
        index: str,
        versioning: Versioning | None = None,
        fields: Fields | None = None,
        *,
        max_rate: float | None = None,
    ) -> Iterator[PlannedWrite]:
        """What a worker would do to the documents that are searchable now. Nothing at all is written."""
        attachment = self._attachment(index, versioning, fields)
        reviser, throttle = Reviser(Annotator(self._workspace), attachment), Throttle(max_rate, Event())
        targets = self._writable(replace(attachment, versioning=attachment.versioning or "internal"))
        index_fields.check_has_text(self._workspace, index, attachment.fields)
        for target in targets:
            for hits in passes.pages(self._workspace.client, target, throttle):
                plan = reviser.plan(hits)
                for revision in plan.revisions:
                    if reason := rounding(target, revision.hit):
                        plan.left_alone[revision.hit.id] = reason
                    else:
                        yield PlannedWrite(target.name, revision.hit.id, revision.before, revision.after)
                yield from (PlannedWrite(target.name, each, left_alone=why) for each, why in plan.left_alone.items())

    def detach(self, index: str, versioning: Versioning | None = None, *, max_rate: float | None = None) -> Counts:
        """Take the rubrics out, and forget the index. Its mapping stays, since the engine cannot drop one."""
        self._check_no_worker(index)
        attachment = self._attachment(index, versioning)
        found = find_targets(self._workspace.client, index) if self._attachments.get(index) else self.targets(index)
        field = self._workspace.rubric_field()
        targets = [target for target in found if target.maps(field)]
        for target in targets:
            admission.check_writable(self._workspace, attachment, target)
            admission.try_out(self._workspace, attachment, target)
        counts, throttle = Counts(), Throttle(max_rate, Event())
        for target in targets:
            counts += passes.strip(
                self._workspace.client,
                target,
                field,
                admission.rewriter([(self._workspace, attachment)], target),
                throttle,
            )
        if not counts.overtaken:
            self._forget(index)
        return counts

    def forget(self, index: str) -> None:
        """Let go of an index, so that another project may file it. The rubrics and editors' corrections stay."""
        self._check_no_worker(index)
        if self._attachments.get(index) is None:
            self.targets(index)
        self._forget(index)

    def status(self, index: str | None = None) -> Status:
        attachments = [each for each in self.list() if index in (None, each.index)]
        if index and not attachments:
            raise NotFoundError(f'"{index}" is not attached to this project', Hint("attach it", command="worker"))
        publication = self._workspace.models.publication()
        model, published = (publication.model, publication.published) if publication else (None, None)
        indices = tuple(index_status(self._workspace, each, model or "") for each in attachments)
        lacks_encoder = any(info.lacks_encoder for info in self._workspace.models.infos() if info.id == model)
        return Status(self._workspace.indices.project, model, published, indices, lacks_encoder)

    def drift(self, index: str) -> IndexDrift | None:
        """How the documents are filed against the held-out examples, and whether the error rate is claimed for them."""
        return self.status(index).indices[0].drift

    def readings(self, index: str) -> Sequence[DriftReading]:
        """The unfiled share and the measured rate over time, ending now."""
        return Readings(self._workspace, index).until_now(self.drift(index))

    def take_reading(self, index: str) -> IndexDrift | None:
        """`drift`, kept for the `readings`. It is a side job, so a refusal or an outage only leaves a gap."""
        drift = None
        with suppress(RubricatorError):
            Readings(self._workspace, index).keep(drift := self.drift(index))
        return drift

    def fields(self, index: str) -> Fields:
        """Those that are remembered for the index, under this name or another, and otherwise the project's."""
        return self._attachment(index).fields

    def suggest_fields(self, index: str) -> Fields:
        """Those that are remembered for the index, and otherwise those in which its documents seem to have text."""
        return index_fields.suggested(self._workspace, index)

    def _attachment(self, index: str, versioning: Versioning | None = None, fields: Fields | None = None) -> Attachment:
        known = index_fields.remembered(self._workspace, index) or Attachment(index, self._workspace.settings().fields)
        return replace(known, versioning=versioning or known.versioning, fields=fields or known.fields)

    def _writable(self, attachment: Attachment) -> list[Target]:
        """Read-only indices, such as the older ones of a data stream, are passed over unless there is no other."""
        targets = self.targets(attachment.index)
        writable = [target for target in targets if not target.closed_to_writes()]
        for target in writable or targets:
            admission.check_usable(self._workspace, attachment, target)
        return writable

    def _check_no_worker(self, index: str) -> None:
        if workers := live_workers(self._workspace, self._workspace.index(index).name):
            where = ", ".join(f"process {worker.pid} on {worker.host}" for worker in workers)
            raise ConflictError(f'a worker is following "{index}" ({where}): stop it first')

    def _forget(self, index: str) -> None:
        attachment = self._attachments.get(index)
        for target in find_targets(self._workspace.client, index):
            claims.release(self._workspace.indices, target)
            if attachment:
                claims.note_fields(self._workspace.indices, target, attachment.fields)
        if attachment:
            self._attachments.delete(index)
        for stored in (self._workspace.collection(kind) for kind in _PROGRESS):
            stored.refresh()
            stored.delete(*stored.keys(field_is("index", index)))

    # Last, because it hides the built-in name from the annotations below it.
    def list(self) -> list[Attachment]:
        return sorted(self._attachments.scan(), key=lambda attachment: attachment.index)
