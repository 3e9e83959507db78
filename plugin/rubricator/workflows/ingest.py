"""Indexing documents with their rubric."""

from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, replace

from rubricator.core.documents import Fields
from rubricator.core.limits import MAX_ID_BYTES
from rubricator.core.rubric import Rubric, check_no_foreign_rubric
from rubricator.errors import EngineError, InputError, RubricatorError
from rubricator.formats.records import Rejection
from rubricator.formats.understanding import Understanding
from rubricator.store import bulk, claims
from rubricator.store.attachments import ATTACHMENTS, Attachment
from rubricator.store.targets import find_targets
from rubricator.workflows.annotating import Annotator
from rubricator.workflows.reading import Found, Input, Tally, batches, read
from rubricator.workflows.workspace import Workspace

_FORBIDDEN = (401, 403)
_IN_FLIGHT = 2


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
    understood: tuple[Understanding, ...] = ()


def ingest(workspace: Workspace, inputs: Input, index: str, fields: Fields, tally: Tally) -> IngestReport:
    """The next batch is classified while the engine indexes the last. Whatever stops it says how far it got."""
    annotator = Annotator(workspace)
    writer = None
    with ThreadPoolExecutor(_IN_FLIGHT) as sender:
        try:
            for batch in batches(_writable(read(inputs, fields, tally), tally), lambda found: found.document):
                writer = writer or _Writer(workspace, index, fields, annotator.model.settings.language, sender, tally)
                writer.send(batch, annotator.rubrics([found.document for found in batch], index))
            if writer:
                writer.finish()
        except (RubricatorError, KeyboardInterrupt) as error:
            if writer is None:
                raise
            writer.break_off(refresh=not isinstance(error, EngineError))
            so_far = f"{writer.statuses.total():,} documents are indexed so far"
            if isinstance(error, KeyboardInterrupt):
                raise KeyboardInterrupt(so_far) from None
            raise type(error)(f"{error.message} ({so_far})", error.hint) from None
    statuses, replaced = (writer.statuses, writer.replaced) if writer else (Counter(), 0)
    return IngestReport(
        index,
        annotator.model.id,
        tally.read,
        statuses.total(),
        replaced,
        tally.rejected,
        dict(statuses),
        understood=tuple(tally.understood),
    )


def prepare(workspace: Workspace, index: str, fields: Fields, language: str) -> None:
    """Make an index ready for documents that come with their rubric, unless another project files it."""
    documents = workspace.index(index)
    for target in find_targets(workspace.client, index):
        claims.check_unclaimed(workspace.indices, target)
    documents.prepare(fields, language)


def attach(workspace: Workspace, index: str, fields: Fields) -> None:
    """Remember that an index belongs to the project, and where its text is."""
    attachments = workspace.collection(ATTACHMENTS)
    known = attachments.get(index)
    if known is None or known.fields != fields:
        attachments.put(replace(known, fields=fields) if known else Attachment(index, fields))
    for target in find_targets(workspace.client, index):
        # A user who may add documents but not change mappings can still ingest.
        with suppress(EngineError):
            claims.stake(workspace.client, target, workspace.indices.project)


def _writable(found: Iterator[Found], tally: Tally) -> Iterator[Found]:
    """One id that is too long would make the engine refuse its whole batch."""
    for each in found:
        try:
            check_no_foreign_rubric(each.document.source)
            if len(each.document.id.encode(errors="replace")) > MAX_ID_BYTES:
                raise InputError(f"the id is longer than {MAX_ID_BYTES} bytes")
        except InputError as error:
            tally.reject(Rejection(each.location, error.plain))
        else:
            yield each


@dataclass(frozen=True, slots=True)
class _Sent:
    batch: list[Found]
    rubrics: list[Rubric]
    ids: set[str]
    outcomes: Future[list[bulk.Outcome]]


class _Writer:
    """Makes the index ready, then keeps two batches on their way, so that the engine is never idle."""

    def __init__(
        self, workspace: Workspace, index: str, fields: Fields, language: str, sender: ThreadPoolExecutor, tally: Tally
    ) -> None:
        prepare(workspace, index, fields, language)
        attach(workspace, index, fields)
        self._index = workspace.index(index)
        self._action = "create" if self._index.is_data_stream() else "index"
        self._sender = sender
        self._tally = tally
        self._in_flight: deque[_Sent] = deque()
        self.statuses: Counter[str] = Counter()
        self.replaced = 0

    def send(self, batch: list[Found], rubrics: list[Rubric]) -> None:
        operations = list(map(self._operation, batch, rubrics))
        ids = {found.document.id for found in batch}
        # Of two records with one id the later must win, and the first batch alone shapes a dynamic mapping.
        may_overtake = self.statuses and all(ids.isdisjoint(sent.ids) for sent in self._in_flight)
        self._settle(leave=_IN_FLIGHT - 1 if may_overtake else 0)
        self._in_flight.append(_Sent(batch, rubrics, ids, self._sender.submit(self._write, operations)))

    def finish(self) -> None:
        self._settle(leave=0)
        self._index.refresh()

    def break_off(self, *, refresh: bool) -> None:
        """Count what was on its way. No further error may hide the one that stopped the run."""
        while self._in_flight:
            with suppress(RubricatorError):
                self._settle(leave=0)
        if refresh:
            with suppress(RubricatorError):
                self._index.refresh()

    def _operation(self, found: Found, rubric: Rubric) -> bytes | bulk.Outcome:
        try:
            return bulk.operation(self._action, {"_id": found.document.id}, {**found.document.source, "rubric": rubric})
        except (TypeError, ValueError, RecursionError) as error:
            return bulk.Outcome(400, f"the record cannot be written as JSON: {error}")

    def _write(self, operations: list[bytes | bulk.Outcome]) -> list[bulk.Outcome]:
        encoded = (each for each in operations if isinstance(each, bytes))
        outcomes = iter(bulk.send(self._index.client, encoded, index=self._index.name))
        return [next(outcomes) if isinstance(each, bytes) else each for each in operations]

    def _settle(self, leave: int) -> None:
        while len(self._in_flight) > leave:
            # An interruption of the wait leaves the batch to be counted later.
            wait([self._in_flight[0].outcomes])
            self._count(self._in_flight.popleft())

    def _count(self, sent: _Sent) -> None:
        refused = []
        for found, rubric, outcome in zip(sent.batch, sent.rubrics, sent.outcomes.result(), strict=True):
            already_in_stream = self._action == "create" and outcome.status == 409
            if outcome.error and not already_in_stream:
                refused.append((outcome.status, Rejection(found.location, outcome.error)))
            else:
                self.statuses[rubric["status"]] += 1
                self.replaced += outcome.status != 201
        for status, rejection in refused:
            if status in _FORBIDDEN:
                raise EngineError(f'"{self._index.name}" cannot be written to: {rejection.reason}')
            self._tally.reject(rejection)
