"""Indexing documents with their rubric."""

from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace

from rubricator.core.documents import Fields
from rubricator.core.limits import MAX_ID_BYTES
from rubricator.core.rubric import Rubric, check_no_foreign_rubric
from rubricator.errors import EngineError, InputError
from rubricator.formats.records import Rejection
from rubricator.store import bulk, claims
from rubricator.store.attachments import ATTACHMENTS, Attachment
from rubricator.store.targets import find_targets
from rubricator.workflows.annotating import Annotator
from rubricator.workflows.reading import Found, Input, Tally, batches, read
from rubricator.workflows.workspace import Workspace

_FORBIDDEN = (401, 403)


@dataclass(frozen=True, slots=True)
class IngestReport:
    """`read` is `indexed` plus `rejected`. Of those indexed, `replaced` had an id that the index already held."""

    index: str
    model: str
    read: int
    indexed: int
    replaced: int
    rejected: int
    statuses: dict[str, int]


def ingest(workspace: Workspace, inputs: Input, index: str, fields: Fields, tally: Tally) -> IngestReport:
    """The next batch is classified while the engine indexes the last. Batches are sent one by one, in order."""
    annotator = Annotator(workspace)
    writer = None
    with ThreadPoolExecutor(1) as sender:
        try:
            for batch in batches(_writable(read(inputs, fields, tally), tally), lambda found: found.document):
                writer = writer or _Writer(workspace, index, fields, annotator.model.settings.language, sender, tally)
                writer.send(batch, annotator.rubrics([found.document for found in batch], index))
        except InputError as error:
            if writer is None:
                raise
            writer.finish()
            raise InputError(f"{error} ({writer.statuses.total():,} documents are indexed so far)") from None
        if writer:
            writer.finish()
    statuses, replaced = (writer.statuses, writer.replaced) if writer else (Counter(), 0)
    return IngestReport(
        index, annotator.model.id, tally.read, statuses.total(), replaced, tally.rejected, dict(statuses)
    )


def attach(workspace: Workspace, index: str, fields: Fields) -> None:
    """Remember that an index belongs to the project, and where its text is."""
    attachments = workspace.collection(ATTACHMENTS)
    known = attachments.get(index)
    if known is None or known.fields != fields:
        attachments.put(replace(known, fields=fields) if known else Attachment(index, fields))
    for target in find_targets(workspace.client, index):
        # A user who may add documents but not change mappings can still ingest.
        with suppress(EngineError):
            claims.stake(workspace.client, target, claims.Claim.of(workspace.indices.project, fields))


def _writable(found: Iterator[Found], tally: Tally) -> Iterator[Found]:
    """One id that is too long would make the engine refuse its whole batch."""
    for each in found:
        try:
            check_no_foreign_rubric(each.document.source)
            if len(each.document.id.encode()) > MAX_ID_BYTES:
                raise InputError(f"the id is longer than {MAX_ID_BYTES} bytes")
        except InputError as error:
            tally.reject(Rejection(each.location, str(error)))
        else:
            yield each


class _Writer:
    """Makes the index ready, then keeps one batch on its way and one waiting, so that the engine is never idle."""

    def __init__(
        self, workspace: Workspace, index: str, fields: Fields, language: str, sender: ThreadPoolExecutor, tally: Tally
    ) -> None:
        self._index = workspace.index(index)
        for target in find_targets(workspace.client, index):
            claims.check_unclaimed(workspace.indices, target)
        self._index.prepare(fields, language)
        attach(workspace, index, fields)
        self._action = "create" if self._index.is_data_stream() else "index"
        self._sender = sender
        self._tally = tally
        self._in_flight: deque[tuple[list[Found], list[Rubric], Future[list[bulk.Outcome]]]] = deque()
        self.statuses: Counter[str] = Counter()
        self.replaced = 0

    def send(self, batch: list[Found], rubrics: list[Rubric]) -> None:
        operations = [
            bulk.operation(self._action, {"_id": found.document.id}, {**found.document.source, "rubric": rubric})
            for found, rubric in zip(batch, rubrics, strict=True)
        ]
        self._settle(leave=1)
        before = self._in_flight[-1][2] if self._in_flight else None
        self._in_flight.append((batch, rubrics, self._sender.submit(self._send_after, before, operations)))

    def finish(self) -> None:
        self._settle(leave=0)
        self._index.refresh()

    def _send_after(self, before: Future[list[bulk.Outcome]] | None, operations: list[bytes]) -> list[bulk.Outcome]:
        if before:
            before.result()  # If the engine gave that batch up, this one is not tried.
        return bulk.send(self._index.client, operations, index=self._index.name)

    def _settle(self, leave: int) -> None:
        while len(self._in_flight) > leave:
            self._count(*self._in_flight.popleft())

    def _count(self, batch: list[Found], rubrics: list[Rubric], outcomes: Future[list[bulk.Outcome]]) -> None:
        for found, rubric, outcome in zip(batch, rubrics, outcomes.result(), strict=True):
            already_in_stream = self._action == "create" and outcome.status == 409
            if outcome.status in _FORBIDDEN:
                raise EngineError(f'"{self._index.name}" cannot be written to: {outcome.error}')
            if outcome.error and not already_in_stream:
                self._tally.reject(Rejection(found.location, outcome.error))
            else:
                self.statuses[rubric["status"]] += 1
                self.replaced += outcome.status != 201
