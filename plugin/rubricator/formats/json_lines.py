"""JSON Lines: a record a line."""

from collections.abc import Iterator
from functools import partial

from rubricator.core.limits import MAX_RECORD_BYTES
from rubricator.formats.files import TOO_LARGE, Input
from rubricator.formats.json_values import json_encoding, parse_record
from rubricator.formats.records import Location, Record, Rejection


def read(file: Input) -> Iterator[Record | Rejection]:
    for line in numbered_lines(file, json_encoding(file)):
        yield line if isinstance(line, Rejection) else parse_record(line[1], Location(file.name, line[0]))


def numbered_lines(file: Input, encoding: str) -> Iterator[tuple[int, str] | Rejection]:
    """The lines that are not blank."""
    with file.text(encoding) as text:
        lines = iter(partial(text.readline, MAX_RECORD_BYTES + 1), "")
        for number, line in enumerate(lines, start=1):
            if len(line) > MAX_RECORD_BYTES:
                _skip_rest(file, line, lines)
                yield Rejection(Location(file.name, number), TOO_LARGE)
            elif not line.isspace():
                # Files that were joined with `cat` keep their byte-order marks.
                yield number, line.lstrip("\ufeff").rstrip()


def _skip_rest(file: Input, piece: str, pieces: Iterator[str]) -> None:
    size = 0
    while not piece.endswith("\n"):
        size += len(piece)
        file.check_size(size)
        piece = next(pieces, "\n")
