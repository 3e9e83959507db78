"""Indexing documents with their rubric."""

import sqlite3
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from operator import attrgetter

from msgspec import structs

from rubricator.core.documents import Fields
from rubricator.core.evaluation.data_drift import FEWEST_DOCUMENTS
from rubricator.core.field_choice import conformed, quoted
from rubricator.core.limits import MAX_ID_BYTES
from rubricator.core.rubric import Rubric
from rubricator.errors import EngineError, InputError, RubricatorError
from rubricator.formats.records import Rejection
from rubricator.formats.understanding import Understanding
from rubricator.parallel import ordered_map
from rubricator.store import bulk, claims
from rubricator.store.attachments import ATTACHMENTS, Attachment
from rubricator.store.documents import DocumentIndex
from rubricator.store.indexing import NOT_OURS, FiledRecord, Indexer
from rubricator.store.targets import find_targets
from rubricator.workflows import index_fields, sharing
from rubricator.workflows.annotating import Annotator
from rubricator.workflows.reading import Found, Input, Tally, batches, read
from rubricator.workflows.worker import Indices
from rubricator.workflows.workspace import Workspace

_FORBIDDEN = (401, 403)
_IN_FLIGHT = 2
_IDS_AT_ONCE = 50_000


@dataclass(frozen=True, slots=True)
class IngestReport:
    """`read` is `indexed` plus `rejected`. Of those indexed, `replaced` had an id that the index already held.

    Of those rejected, `not_ours` had the id of a document that another program wrote.
    `drift` says how the index now differs from the held-out examples. `also` has the further projects' statuses.
    """

    index: str
    model: str
    read: int
    indexed: int
    replaced: int
    rejected: int
    statuses: dict[str, int]
    not_ours: int = 0
    understood: tuple[Understanding, ...] = ()
    drift: tuple[str, ...] = ()
    also: dict[str, dict[str, int]] = field(default_factory=dict)


def ingest(
    workspace: Workspace,
    inputs: Input,
    index: str,
    fields: Fields,
    tally: Tally,
    *,
    overwrite: bool = False,
    need_text: bool = False,
    also: Iterable[Workspace] = (),
) -> IngestReport:
    """The next batches are classified while the engine indexes the last. Whatever stops it says how far it got.

    `fields` say where the records have their parts. Where the index has them elsewhere, they are copied there.
    The projects in `also` add their rubrics to the same write.
    """
    workspace, *others = sharing.together(workspace, also)
    annotator, kept = Annotator(workspace), index_fields.after_adding(workspace, index, fields)
    projects = [_Filer(workspace, annotator, kept), *(_Filer.beside(each, index, kept) for each in others)]
    records = _writable(read(inputs, fields, tally), fields, projects, tally, need_text=need_text)
    batched = batches(_once_a_run(records, tally), attrgetter("document"))
    threads = min(each.annotator.threads for each in projects)
    writer = None
    with ThreadPoolExecutor(_IN_FLIGHT) as sender:
        try:
            if first := next(batched, None):
                external = _make_ready(projects, index)
                indexer = Indexer(workspace.client, index, kept, external=external, overwrite=overwrite)
                writer = _Writer(workspace.index(index), indexer, sender, tally)
                for batch, filed in ordered_map(partial(_filed, projects, index), chain([first], batched), threads):
                    writer.send(batch, filed)
                writer.finish()
        except (RubricatorError, KeyboardInterrupt) as error:
            if writer is None:
                raise
            writer.break_off(refresh=not isinstance(error, EngineError))
            so_far = f"{writer.statuses.total():,} documents are indexed so far"
            if isinstance(error, KeyboardInterrupt):
                raise KeyboardInterrupt(so_far) from None
            raise type(error)(f"{error.message} ({so_far})", error.hint) from None
    tally.note_fields({path for each in projects for path in each.annotator.model.value_paths})
    statuses, replaced, not_ours = (writer.statuses, writer.replaced, writer.not_ours) if writer else (Counter(), 0, 0)
    drift = Indices(workspace).take_reading(index) if statuses.total() >= FEWEST_DOCUMENTS else None
    return IngestReport(
        index,
        annotator.model.id,
        tally.read,
        statuses.total(),
        replaced,
        tally.rejected,
        dict(statuses),
        not_ours,
        understood=tuple(tally.understood),
        drift=drift.problems if drift else (),
        also={
            each.workspace.indices.project: dict(writer.by_field[each.annotator.field.name]) if writer else {}
            for each in projects[1:]
        },
    )


@dataclass(frozen=True, slots=True)
class _Filer:
    """A project, and the fields by which it reads the index."""

    workspace: Workspace
    annotator: Annotator
    fields: Fields

    @classmethod
    def beside(cls, workspace: Workspace, index: str, first: Fields) -> "_Filer":
        """One that has not attached the index reads it as the first project does."""
        known = workspace.collection(ATTACHMENTS).get(index)
        return cls(
            workspace, Annotator(workspace), known.fields if known else sharing.with_own_labels(workspace, first)
        )


def _make_ready(projects: Sequence[_Filer], index: str) -> bool:
    """Returns whether the index is known to have external versions."""
    for each in projects:
        prepare(each.workspace, index, each.fields, each.annotator.model.settings.language)
    attachments = [attach(each.workspace, index, each.fields) for each in projects]
    targets = find_targets(projects[0].workspace.client, index)
    return any(each.is_external for each in attachments) or any(
        claim.external for target in targets for claim in claims.claims_on(target).values()
    )


def _filed(projects: Sequence[_Filer], index: str, batch: list[Found]) -> list[FiledRecord]:
    """The batch is as the first project reads it."""
    documents = [found.document for found in batch]
    rubrics: list[dict[str, Rubric]] = [{} for _ in documents]
    for each in projects:
        is_same = each.fields.text_paths == projects[0].fields.text_paths
        own = documents if is_same else [each.fields.document(one.source, one.id) for one in documents]
        for of_one, rubric in zip(rubrics, each.annotator.rubrics(own, index), strict=True):
            of_one[each.annotator.field.name] = rubric
    return [FiledRecord(each.id, each.source, own) for each, own in zip(documents, rubrics, strict=True)]


def prepare(workspace: Workspace, index: str, fields: Fields, language: str, *, shared: bool = False) -> None:
    """Make an index ready for documents that come with their rubric, unless another project files it."""
    documents = workspace.index(index)
    documents.rubric.check_unread(fields.paths)
    for target in find_targets(workspace.client, index):
        sharing.check_fits(workspace, target, documents.rubric, fields)
    documents.prepare(fields, language, shared=shared)


def attach(workspace: Workspace, index: str, fields: Fields) -> Attachment:
    """Remember that an index belongs to the project, and where its text is."""
    attachments = workspace.collection(ATTACHMENTS)
    attachment = replace(index_fields.remembered(workspace, index) or Attachment(index, fields), fields=fields)
    if attachment != attachments.get(index):
        attachments.put(attachment)
    claim = claims.Claim(workspace.indices.project, attachment.is_external)
    for target in find_targets(workspace.client, index):
        claims.note_fields(workspace.indices, target, fields)
        # A user who may add documents but not change mappings can still ingest.
        with suppress(EngineError):
            claims.stake(workspace.client, target, workspace.rubric_field(), claim)
    return attachment


def _writable(
    found: Iterator[Found], read_by: Fields, projects: Sequence[_Filer], tally: Tally, *, need_text: bool
) -> Iterator[Found]:
    """The records as the index is to hold them. One id that is too long would make the engine refuse a whole batch."""
    kept = projects[0].fields
    same_fields = read_by == kept
    taken = [project.annotator.field for project in projects]
    otherwise = [project.fields for project in projects if project.fields.text_paths != kept.text_paths]
    for each in found:
        document = each.document
        try:
            for rubric_field in taken:
                rubric_field.check_free(document.source)
            if len(document.id.encode(errors="replace")) > MAX_ID_BYTES:
                raise InputError(f"the id is longer than {MAX_ID_BYTES} bytes")
            if need_text and not (document.title.strip() or document.text.strip()):
                raise InputError(f"the record has no text in {quoted(read_by.text_paths, ' or ')}")
            fitted = each if same_fields else structs.replace(each, document=conformed(document, read_by, kept))
            for fields in otherwise:
                fields.document(fitted.document.source, document.id)
        except InputError as error:
            tally.reject(Rejection(each.location, error.plain))
        else:
            yield fitted


def _once_a_run(found: Iterator[Found], tally: Tally) -> Iterator[Found]:
    """Reject an id that an earlier file has: files that each count from 1 would replace one another."""
    # A database without a name is temporary, and moves to disk once its cache is full, so memory stays bounded.
    with closing(sqlite3.connect("", check_same_thread=False)) as seen:
        seen.execute("PRAGMA cache_size = -32000")
        seen.execute("CREATE TABLE ids (id BLOB PRIMARY KEY, file INTEGER) WITHOUT ROWID")
        files: dict[str, int] = {}
        of_first_file: list[bytes] = []
        for each in found:
            file = files.setdefault(each.location.name, len(files))
            key = each.document.id.encode(errors="surrogatepass")
            # Most runs have one file, whose ids are never looked up.
            if of_first_file and (file or len(of_first_file) == _IDS_AT_ONCE):
                seen.executemany("INSERT OR IGNORE INTO ids VALUES (?, 0)", zip(sorted(of_first_file)))
                of_first_file.clear()
            if each.has_id and len(files) == 1:
                of_first_file.append(key)
            elif each.has_id and not seen.execute("INSERT OR IGNORE INTO ids VALUES (?, ?)", (key, file)).rowcount:
                (first,) = seen.execute("SELECT file FROM ids WHERE id = ?", (key,)).fetchone()
                if first != file:
                    reason = f'the id "{each.document.id}" is taken by a record of {list(files)[first]}'
                    tally.reject(Rejection(each.location, reason))
                    continue
            yield each


@dataclass(frozen=True, slots=True)
class _Sent:
    batch: list[Found]
    entries: list[FiledRecord]
    ids: set[str]
    outcomes: Future[list[bulk.BulkOutcome]]


class _Writer:
    """Keeps two batches on their way, so that the engine is never idle."""

    def __init__(self, index: DocumentIndex, indexer: Indexer, sender: ThreadPoolExecutor, tally: Tally) -> None:
        self._index = index
        self._indexer = indexer
        self._sender = sender
        self._tally = tally
        self._in_flight: deque[_Sent] = deque()
        self.by_field: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.statuses = self.by_field[index.rubric.name]
        self.replaced = self.not_ours = 0

    def send(self, batch: list[Found], entries: list[FiledRecord]) -> None:
        ids = {entry.id for entry in entries}
        # Of two records with one id the later must win, and the first batch alone shapes a dynamic mapping.
        may_overtake = self.statuses and all(ids.isdisjoint(sent.ids) for sent in self._in_flight)
        self._settle(leave=_IN_FLIGHT - 1 if may_overtake else 0)
        self._in_flight.append(_Sent(batch, entries, ids, self._sender.submit(self._indexer.write, entries)))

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

    def _settle(self, leave: int) -> None:
        while len(self._in_flight) > leave:
            # An interruption of the wait leaves the batch to be counted later.
            wait([self._in_flight[0].outcomes])
            self._count(self._in_flight.popleft())

    def _count(self, sent: _Sent) -> None:
        refused = []
        for found, entry, outcome in zip(sent.batch, sent.entries, sent.outcomes.result(), strict=True):
            if outcome.error:
                self.not_ours += outcome.error_type == NOT_OURS
                refused.append((outcome.status, Rejection(found.location, outcome.error)))
            else:
                for name, rubric in entry.rubrics.items():
                    self.by_field[name][rubric["status"]] += 1
                self.replaced += outcome.status != 201
        self._tally.wrote(self.statuses.total())
        for status, rejection in refused:
            if status in _FORBIDDEN:
                raise EngineError(f'"{self._index.name}" cannot be written to: {rejection.reason}')
            self._tally.reject(rejection)
