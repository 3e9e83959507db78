"""Turning files, indices and plain records into documents, a batch at a time, with every record accounted for."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from rubricator.core.documents import Document, Fields, Source, digest
from rubricator.errors import InputError
from rubricator.formats.documents import read_records
from rubricator.formats.records import Location, Record, Rejection
from rubricator.store.documents import DocumentIndex

T = TypeVar("T")
FilePath = str | os.PathLike[str]
Input = FilePath | Source | Iterable[FilePath | Source]
"""A file, a folder or a record, or any number of them."""

BATCH_DOCUMENTS = 1000
BATCH_CHARACTERS = 4_000_000


@dataclass
class Tally:
    """Counts one run's records, and tells the caller of rejections and progress as they happen."""

    on_rejection: Callable[[Rejection], None] | None = None
    on_progress: Callable[[str, float | None], None] | None = None
    read: int = field(default=0, init=False)
    rejected: int = field(default=0, init=False)
    without_text: int = field(default=0, init=False)
    without_id: int = field(default=0, init=False)

    @classmethod
    def strict(cls) -> "Tally":
        """One that stops at the first bad record, so that none goes unnoticed."""

        def stop(rejection: Rejection) -> None:
            raise InputError(str(rejection))

        return cls(stop)

    def reject(self, rejection: Rejection) -> None:
        self.rejected += 1
        if self.on_rejection:
            self.on_rejection(rejection)

    def advance(self, done: int, total: int | None) -> None:
        if self.on_progress:
            self.on_progress(f"{self.read:,} records", min(done / total, 1) if total else None)

    def step(self, status: str, share: float | None = None) -> None:
        if self.on_progress:
            self.on_progress(status, share)


@dataclass(frozen=True, slots=True)
class Found:
    """`read_from` names the file or index in a way that does not depend on the working folder."""

    document: Document
    location: Location
    read_from: str = ""
    has_id: bool = True


def read(inputs: Input, fields: Fields, tally: Tally) -> Iterator[Found]:
    """The documents in some input. Bad records go to the tally."""
    for number, item in enumerate([inputs] if isinstance(inputs, str | os.PathLike | Mapping) else inputs, 1):
        if isinstance(item, str | os.PathLike):
            read_from = "" if item == "-" else digest(os.path.realpath(item))
            for record in read_records(item, fields, tally.advance):
                yield from _documents(record, fields, tally, read_from)
        elif isinstance(item, Mapping):
            yield from _documents(Record(item, Location("record", number)), fields, tally)
        else:
            reason = f"a record must be a dictionary, not {type(item).__name__}"
            yield from _documents(Rejection(Location("record", number), reason), fields, tally)


def read_index(index: DocumentIndex, fields: Fields, tally: Tally, also: Iterable[str] = ()) -> Iterator[Found]:
    """The documents of an index, with only their text and the fields named in `also`."""
    total = index.count()
    for number, hit in enumerate(index.scan(_source=[fields.title, *fields.text, *also])):
        record = Record(hit.get("_source", {}), Location(f"{index.name}/{hit['_id']}"))
        yield from _documents(record, fields, tally, index.name, hit["_id"])
        if number % 200 == 0:
            tally.advance(number, total)


def batches(items: Iterable[T], document: Callable[[T], Document | None]) -> Iterator[list[T]]:
    """Batches bounded in number and in size. Those read before a file turned out to be broken still come."""
    batch: list[T] = []
    size = 0
    try:
        for item in items:
            batch.append(item)
            size += len(found.text) if (found := document(item)) else 0
            if len(batch) == BATCH_DOCUMENTS or size >= BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
    except InputError:
        if batch:
            yield batch
        raise
    if batch:
        yield batch


def _documents(
    record: Record | Rejection, fields: Fields, tally: Tally, read_from: str = "", document_id: str | None = None
) -> Iterator[Found]:
    tally.read += 1
    if isinstance(record, Rejection):
        tally.reject(record)
        return
    try:
        document = fields.document(record.source, document_id)
    except InputError as error:
        tally.reject(Rejection(record.location, error.plain))
        return
    has_id = bool(document_id) or fields.has_id(record.source)
    tally.without_id += not has_id
    tally.without_text += not (document.title or document.text)
    yield Found(document, record.location, read_from, has_id)
