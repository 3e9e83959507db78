"""Turning files, indices and plain records into documents, a batch at a time, with every record accounted for."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import TypeVar, cast

from msgspec import Struct

from rubricator.core.documents import Document, Fields, Source, digest
from rubricator.errors import InputError
from rubricator.formats.document_fields import FieldFinder, UnreadText, note_other_fields
from rubricator.formats.documents import name_of, read_records
from rubricator.formats.hits import as_document
from rubricator.formats.records import Location, ReadingOptions, Record, Rejection
from rubricator.formats.understanding import Understanding
from rubricator.store.documents import DocumentIndex
from rubricator.store.scrolling import Json

T = TypeVar("T")
FilePath = str | os.PathLike[str]
Input = FilePath | Source | Iterable[FilePath | Source]
"""A file, a folder or a record, or any number of them."""

BATCH_DOCUMENTS = 2000
"""Fewer would repeat the work on each distinct term more often, and more would outgrow the processor's cache."""
BATCH_CHARACTERS = 4_000_000


@dataclass
class Tally:
    """Goes with one run of reading: it counts the records, and tells of rejections and progress as they happen.

    `options` overrule what the input suggests, and `understood` says what was made of each file.
    """

    on_rejection: Callable[[Rejection], None] | None = None
    on_progress: Callable[[str, float | None], None] | None = None
    options: ReadingOptions = field(default_factory=ReadingOptions)
    understood: list[Understanding] = field(default_factory=list, init=False)
    read: int = field(default=0, init=False)
    rejected: int = field(default=0, init=False)
    without_text: int = field(default=0, init=False)
    without_id: int = field(default=0, init=False)
    written: int = field(default=0, init=False)
    _position: tuple[int, int | None] = field(default=(0, None), init=False, repr=False)

    @classmethod
    def strict(cls, options: ReadingOptions | None = None) -> "Tally":
        """One that stops at the first bad record, so that none goes unnoticed."""

        def stop(rejection: Rejection) -> None:
            raise InputError(str(rejection))

        return cls(stop, options=options or ReadingOptions())

    def begin(self, name: str) -> Understanding:
        self.understood.append(understood := Understanding(name))
        return understood

    def note_fields(self, paths: Collection[str]) -> None:
        """Once all is read: the fields that are used beside the text."""
        for understood in self.understood:
            note_other_fields(understood, paths)

    def reject(self, rejection: Rejection) -> None:
        self.rejected += 1
        if self.on_rejection:
            self.on_rejection(rejection)

    def wrote(self, count: int) -> None:
        """Told at once, since the last progress is all that is known of a run that is cut off."""
        self.written = count
        self.advance(*self._position)

    def advance(self, done: int, total: int | None) -> None:
        self._position = done, total
        if self.on_progress:
            written = f", at least {self.written:,} written" if self.written else ""
            self.on_progress(f"{self.read:,} records{written}", min(done / total, 1) if total else None)

    def step(self, status: str, share: float | None = None) -> None:
        if self.on_progress:
            self.on_progress(status, share)


class Found(Struct, frozen=True):
    """`read_from` names the file or index in a way that does not depend on the working folder.

    `fields` say where this record keeps its labels, and `understood` is shared by all that came from its file.
    """

    document: Document
    location: Location
    read_from: str = ""
    has_id: bool = True
    fields: Fields | None = None
    understood: Understanding | None = None


def read(inputs: Input, fields: Fields, tally: Tally) -> Iterator[Found]:
    """The documents in some input. Bad records go to the tally."""
    items = enumerate([inputs] if isinstance(inputs, str | os.PathLike | Mapping) else inputs, 1)
    for are_files, run in groupby(items, lambda item: isinstance(item[1], str | os.PathLike)):
        if are_files:
            for _, path in run:
                yield from _read_file(cast(FilePath, path), fields, tally)
        else:
            yield from _read_records(run, fields, tally)


def _read_file(path: FilePath, fields: Fields, tally: Tally) -> Iterator[Found]:
    read_from = "" if path == "-" else digest(os.path.realpath(path))
    understood = tally.begin(name_of(path))
    for record in read_records(path, fields, tally.advance, encoding=tally.options.encoding, understood=understood):
        if found := _found(record, fields, tally, understood, read_from):
            yield found


def _read_records(items: Iterable[tuple[int, object]], fields: Fields, tally: Tally) -> Iterator[Found]:
    understood = tally.begin("records")
    understood.layout = "JSON"
    finder, unread = FieldFinder(fields, understood), UnreadText(fields, understood)
    for number, item in items:
        record: Record | Rejection
        if isinstance(item, Mapping):
            record = finder.complete(as_document(Record(item, Location("record", number)), fields))
            unread.check(record.source)
        else:
            record = Rejection(Location("record", number), f"a record must be a dictionary, not {type(item).__name__}")
        if found := _found(record, fields, tally, understood):
            yield found


def read_index(index: DocumentIndex, fields: Fields, tally: Tally, also: Iterable[str] = ()) -> Iterator[Found]:
    """The documents of an index, with only their text and the fields named in `also`."""
    total, understood = index.count(), tally.begin(index.name)
    understood.layout = "an index"
    for number, hit in enumerate(index.scan(_source=[fields.title, *fields.text, *also])):
        record = Record(hit.get("_source", {}), Location(f"{index.name}/{hit['_id']}"), hit["_id"])
        if found := _found(record, fields, tally, understood, index.name):
            yield found
        if number % 200 == 0:
            tally.advance(number, total)


def hit_document(hit: Json, fields: Fields) -> Document:
    """A hit's text; empty where another program put something else in those fields."""
    source = hit.get("_source", {})
    try:
        return fields.document(source, hit["_id"])
    except InputError:
        return Document(hit["_id"], source=source)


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


def _found(
    record: Record | Rejection, fields: Fields, tally: Tally, understood: Understanding, read_from: str = ""
) -> Found | None:
    tally.read += 1
    if isinstance(record, Rejection):
        tally.reject(record)
        return None
    try:
        document = fields.document(record.source, record.id)
    except InputError as error:
        tally.reject(Rejection(record.location, error.plain))
        return None
    has_id = bool(record.id) or fields.has_id(record.source)
    tally.without_id += not has_id
    tally.without_text += not (document.title or document.text)
    return Found(document, record.location, read_from, has_id, record.fields, understood)
