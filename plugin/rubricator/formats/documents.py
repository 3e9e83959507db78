"""Reading documents and examples, whatever their format."""

from collections.abc import Callable, Iterator, Mapping

from rubricator.core.documents import Fields
from rubricator.errors import InputError
from rubricator.formats import document_tables, json_stream
from rubricator.formats.files import ByteProgress, FilePath, Input, open_input, total_bytes
from rubricator.formats.json_values import json_opening
from rubricator.formats.records import Record, Rejection

__all__ = ["READERS", "read_records", "total_bytes"]

Reader = Callable[[Input, Fields], Iterator[Record | Rejection]]

READERS: Mapping[str, Reader] = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), lambda file, _: json_stream.read(file)),
    **dict.fromkeys((".csv", ".tsv", ".xlsx"), document_tables.read),
}


def read_records(path: FilePath, fields: Fields, progress: ByteProgress | None = None) -> Iterator[Record | Rejection]:
    """The records of a file, a folder or `-` for standard input, one at a time."""
    with open_input(path, progress) as file:
        reader = READERS.get(file.suffix) or READERS[".jsonl" if json_opening(file)[:1] in "{[" else ".csv"]
        records = reader(file, fields)
        if (first := next(records, None)) is None:
            raise InputError(f"{file.name} is empty")
        yield first
        yield from records
