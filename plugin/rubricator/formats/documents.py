"""Reading documents and examples, whatever their format."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from rubricator.core.documents import Fields, digest, values_at
from rubricator.core.limits import MAX_ID_BYTES, MAX_RECORD_BYTES
from rubricator.errors import InputError
from rubricator.formats import (
    document_tables,
    docx,
    folders,
    hits,
    html,
    json_stream,
    labelled_lines,
    markdown,
    pdf,
    plain_text,
)
from rubricator.formats.document_fields import FieldFinder, UnreadText
from rubricator.formats.files import (
    TOO_LARGE,
    ByteProgress,
    FilePath,
    Input,
    TooLargeError,
    file_size,
    open_input,
    printable,
)
from rubricator.formats.pages import ExtractedPage, choose_title, clean_blocks, outline
from rubricator.formats.records import Location, Record, Rejection, Values
from rubricator.formats.understanding import Understanding

Reader = Callable[[Input, Fields, Understanding], Iterator[Record | Rejection]]
PageReader = Callable[[Input], ExtractedPage]


def _read_json(file: Input, fields: Fields, understood: Understanding) -> Iterator[Record | Rejection]:
    understood.layout = "JSON"
    finder = FieldFinder(fields, understood)
    for record in hits.documents_of(json_stream.read(file, fields), fields):
        yield finder.complete(record) if isinstance(record, Record) else record


READERS: Mapping[str, Reader] = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), _read_json),
    **dict.fromkeys((".csv", ".tsv", ".xlsx"), document_tables.read),
    "fasttext": labelled_lines.read_fasttext,
    "annif": labelled_lines.read_annif,
}
"""Files that hold many records, by their ending, or by a name where only their content tells them."""

PAGE_READERS: Mapping[str, PageReader] = {
    **dict.fromkeys((".txt", ".text", ""), plain_text.read),
    **dict.fromkeys((".md", ".markdown"), markdown.read),
    **dict.fromkeys((".html", ".htm", ".xhtml"), html.read),
    ".docx": docx.read,
    ".pdf": pdf.read,
}
"""Files that are one document each."""

_TAB_HEADER = re.compile(r'(?=.*\t)(.*\t)?"?(text|title)"?\s*?(\t|\r|\n)', re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class _Reading:
    fields: Fields
    encoding: str | None
    understood: Understanding


def read_records(
    path: FilePath,
    fields: Fields,
    progress: ByteProgress | None = None,
    *,
    encoding: str | None = None,
    understood: Understanding | None = None,
) -> Iterator[Record | Rejection]:
    """The records of a file, a folder or `-` for standard input, one at a time."""
    reading = _Reading(fields, encoding, understood or Understanding(name_of(path)))
    if _is_folder(path):
        records = _read_folder(Path(path), reading, progress)
    else:
        records = _read_file(path, reading, progress, Path(path).absolute().parent)
    if (first := next(records, None)) is None:
        raise InputError(f"{name_of(path)} is empty: it holds no documents")
    unread = UnreadText(fields, reading.understood)
    for record in chain([first], records):
        if isinstance(record, Record):
            unread.check(record.source)
        yield record


def name_of(path: FilePath) -> str:
    return "standard input" if os.fspath(path) == "-" else printable(os.fspath(path))


def total_bytes(path: FilePath) -> int | None:
    """The total that `progress` will be told."""
    if _is_folder(path):
        return sum(file_size(each) or 0 for each in folders.walk(Path(path)) if isinstance(each, Path))
    return file_size(path)


def _is_folder(path: FilePath) -> bool:
    return os.fspath(path) not in ("-", "") and os.path.isdir(path)  # noqa: PTH112 (this one never raises)


def _read_folder(root: Path, reading: _Reading, progress: ByteProgress | None) -> Iterator[Record | Rejection]:
    total, done = total_bytes(root) if progress else None, 0
    for path in folders.walk(root):
        if isinstance(path, Rejection):
            yield path
            continue
        labels = [printable(name) for name in path.relative_to(root).parent.parts]
        try:
            subjects = folders.subjects_beside(path, root, reading.encoding)
            for record in _read_file(path, reading, progress and partial(_advance, progress, done, total), root):
                yield _labelled(record, reading.fields, Values(subjects) or ([labels] if labels else []))
        except InputError as error:
            name = printable(str(path))
            yield Rejection(Location(name), error.plain.removeprefix(name).lstrip(": "))
        done += file_size(path) or 0
        _advance(progress, done, total, 0, None)


def _advance(progress: ByteProgress | None, before: int, total: int | None, done: int, _: int | None) -> None:
    if progress:
        progress(before + done, total)


def _labelled(record: Record | Rejection, fields: Fields, labels: list[Any]) -> Record | Rejection:
    if isinstance(record, Rejection) or not labels:
        return record
    if any(values_at(record.source, (record.fields or fields).categories)):
        return record
    return Record({**record.source, fields.categories: labels}, record.location, record.id)


def _read_file(
    path: FilePath, reading: _Reading, progress: ByteProgress | None, root: Path
) -> Iterator[Record | Rejection]:
    fields = reading.fields
    with open_input(path, progress, reading.encoding) as file:
        suffix = _suffix(file, piped=file_size(path) is None)
        if suffix in READERS:
            yield from READERS[suffix](file, fields, reading.understood)
        elif suffix in PAGE_READERS:
            reading.understood.layout = "a document a file"
            if suffix not in (".pdf", ".docx"):
                reading.understood.note_encoding(file)
            name = printable(Path(root.resolve().name, Path(path).absolute().relative_to(root.absolute())).as_posix())
            try:
                page = PAGE_READERS[suffix](file)
            except TooLargeError as error:
                yield Rejection(Location(file.name), f"the file{error.plain.removeprefix(file.name)}")
            else:
                yield from _page_records(page, name, Location(file.name), fields)
        else:
            known = ", ".join(ending for ending in [*READERS, *PAGE_READERS] if ending.startswith("."))
            raise InputError(f"{file.name} is of a kind that is not read: save it as one of {known}")


def _suffix(file: Input, *, piped: bool) -> str:
    """Where the name says little, the content decides: Excel saves tab-separated text as .txt."""
    if file.suffix not in ("", ".txt", ".csv", ".tsv") and (file.suffix in READERS or file.suffix in PAGE_READERS):
        return file.suffix
    opening = file.opening()
    if labelled_lines.FASTTEXT_LINE.match(opening):
        return "fasttext"
    if labelled_lines.ANNIF_LINE.match(opening):
        return "annif"
    if file.suffix in READERS:
        return file.suffix
    if re.match(r'(\[\s*)?\{\s*"', opening) or (piped and opening[:1] in "{["):
        return ".jsonl"
    if opening.startswith("%PDF-"):
        return ".pdf"
    if piped or _TAB_HEADER.match(opening):
        return ".csv"
    return "" if file.suffix[1:].isdigit() else file.suffix


def _page_records(page: ExtractedPage, name: str, location: Location, fields: Fields) -> Iterator[Record | Rejection]:
    blocks = clean_blocks(page.blocks)
    text = "\n".join(block.text for block in blocks)
    if len(text.encode()) > MAX_RECORD_BYTES:
        yield Rejection(location, TOO_LARGE)
    elif blocks:
        source: dict[str, Any] = {
            fields.id: name if len(name.encode()) <= MAX_ID_BYTES else digest(name),
            fields.title: choose_title(blocks, page.title, Path(name.removesuffix(".gz")).stem),
            fields.text[0]: text,
            "file": name,
        }
        yield Record({**source, "outline": outline(blocks)}, location)
    if page.unread or not blocks:
        yield Rejection(location, page.unread or "the file holds no text")
