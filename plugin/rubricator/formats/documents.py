"""Reading documents and examples, whatever their format."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from rubricator.core.documents import Fields, digest, values_at
from rubricator.core.limits import MAX_ID_BYTES, MAX_RECORD_BYTES
from rubricator.errors import InputError
from rubricator.formats import document_tables, docx, folders, html, json_stream, markdown, pdf, plain_text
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
from rubricator.formats.pages import Page, choose_title, clean_blocks, outline
from rubricator.formats.records import Location, Record, Rejection

Reader = Callable[[Input, Fields], Iterator[Record | Rejection]]
PageReader = Callable[[Input], Page]

READERS: Mapping[str, Reader] = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), json_stream.read),
    **dict.fromkeys((".csv", ".tsv", ".xlsx"), document_tables.read),
}
"""Files that hold many records."""

PAGE_READERS: Mapping[str, PageReader] = {
    **dict.fromkeys((".txt", ".text", ""), plain_text.read),
    **dict.fromkeys((".md", ".markdown"), markdown.read),
    **dict.fromkeys((".html", ".htm", ".xhtml"), html.read),
    ".docx": docx.read,
    ".pdf": pdf.read,
}
"""Files that are one document each."""

_TAB_HEADER = re.compile(r'(?=.*\t)(.*\t)?"?(text|title)"?\s*?(\t|\r|\n)', re.IGNORECASE)


def read_records(path: FilePath, fields: Fields, progress: ByteProgress | None = None) -> Iterator[Record | Rejection]:
    """The records of a file, a folder or `-` for standard input, one at a time."""
    if _is_folder(path):
        records = _read_folder(Path(path), fields, progress)
    else:
        records = _read_file(path, fields, progress, Path(path).absolute().parent)
    if (first := next(records, None)) is None:
        name = "standard input" if os.fspath(path) == "-" else printable(os.fspath(path))
        raise InputError(f"{name} is empty: it holds no documents")
    yield first
    yield from records


def total_bytes(path: FilePath) -> int | None:
    """The total that `progress` will be told."""
    if _is_folder(path):
        return sum(file_size(each) or 0 for each in folders.walk(Path(path)) if isinstance(each, Path))
    return file_size(path)


def _is_folder(path: FilePath) -> bool:
    return os.fspath(path) not in ("-", "") and os.path.isdir(path)  # noqa: PTH112 (this one never raises)


def _read_folder(root: Path, fields: Fields, progress: ByteProgress | None) -> Iterator[Record | Rejection]:
    total, done = total_bytes(root) if progress else None, 0
    for path in folders.walk(root):
        if isinstance(path, Rejection):
            yield path
            continue
        labels = [printable(name) for name in path.relative_to(root).parent.parts]
        try:
            for record in _read_file(path, fields, progress and partial(_advance, progress, done, total), root):
                yield _labelled(record, fields, labels)
        except InputError as error:
            name = printable(str(path))
            yield Rejection(Location(name), error.plain.removeprefix(name).lstrip(": "))
        done += file_size(path) or 0
        _advance(progress, done, total, 0, None)


def _advance(progress: ByteProgress | None, before: int, total: int | None, done: int, _: int | None) -> None:
    if progress:
        progress(before + done, total)


def _labelled(record: Record | Rejection, fields: Fields, labels: list[str]) -> Record | Rejection:
    if isinstance(record, Rejection) or not labels or any(values_at(record.source, fields.categories)):
        return record
    return Record({**record.source, fields.categories: [labels]}, record.location)


def _read_file(
    path: FilePath, fields: Fields, progress: ByteProgress | None, root: Path
) -> Iterator[Record | Rejection]:
    with open_input(path, progress) as file:
        suffix = _suffix(file, piped=file_size(path) is None)
        if suffix in READERS:
            yield from READERS[suffix](file, fields)
        elif suffix in PAGE_READERS:
            name = printable(Path(root.resolve().name, Path(path).absolute().relative_to(root.absolute())).as_posix())
            try:
                page = PAGE_READERS[suffix](file)
            except TooLargeError as error:
                yield Rejection(Location(file.name), f"the file{error.plain.removeprefix(file.name)}")
            else:
                yield from _page_records(page, name, Location(file.name), fields)
        else:
            known = ", ".join(filter(None, [*READERS, *PAGE_READERS]))
            raise InputError(f"{file.name} is of a kind that is not read: save it as one of {known}")


def _suffix(file: Input, *, piped: bool) -> str:
    """Where the name says little, the content decides: Excel saves tab-separated text as .txt."""
    if file.suffix not in ("", ".txt") and (file.suffix in READERS or file.suffix in PAGE_READERS):
        return file.suffix
    opening = file.opening()
    if re.match(r'(\[\s*)?\{\s*"', opening) or (piped and opening[:1] in "{["):
        return ".jsonl"
    if opening.startswith("%PDF-"):
        return ".pdf"
    if piped or _TAB_HEADER.match(opening):
        return ".csv"
    return "" if file.suffix[1:].isdigit() else file.suffix


def _page_records(page: Page, name: str, location: Location, fields: Fields) -> Iterator[Record | Rejection]:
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
