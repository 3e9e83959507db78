"""JSON: a list of records, or records one after another, read without holding the whole file."""

import json
import re
from collections.abc import Iterator
from typing import TextIO

from rubricator.core.documents import Fields, Source
from rubricator.core.limits import MAX_RECORD_BYTES
from rubricator.errors import InputError
from rubricator.formats import json_lines
from rubricator.formats.files import TOO_LARGE, Input
from rubricator.formats.json_values import TOO_DEEP, describe, json_encoding, parse_record
from rubricator.formats.records import Location, Record, Rejection

_SPREAD_OUT = re.compile(r"\[\s*(\{|\]\s*\Z)|[\[{][ \t]*[\r\n]")
_RECORD_A_LINE = re.compile(r"\{[^\r\n]*(\}\s*[\r\n]\s*\{|\Z)")
_ENVELOPES = {
    "articles",
    "concepts",
    "products",
    "tickets",
    "data",
    "docs",
    "documents",
    "examples",
    "items",
    "records",
    "results",
    "rows",
}
_OWN_FIELDS = {"id", "label", "name", "path", "query", "text", "title", "_id"}
_SPACE = re.compile(r"\s*")
# This only finds where a value ends, so it converts no numbers and leaves faults inside strings to `parse_record`.
_scan = json.JSONDecoder(parse_int=str, parse_float=str, strict=False).raw_decode


def read(file: Input, fields: Fields | None = None) -> Iterator[Record | Rejection]:
    """Each kind of JSON is often saved under the other's extension, so the content decides."""
    opening = file.opening()
    if _SPREAD_OUT.match(opening) or (file.suffix == ".json" and not _RECORD_A_LINE.match(opening)):
        records = _read_values(_Cursor(file.name, file.text(json_encoding(file))))
    else:
        records = json_lines.read(file)
    return _unwrapping(records, fields) if file.suffix == ".json" else records


def _unwrapping(records: Iterator[Record | Rejection], fields: Fields | None) -> Iterator[Record | Rejection]:
    named = (fields.id, fields.title, *fields.text) if fields else ()
    own = _OWN_FIELDS | {*named, *(path.partition(".")[0] for path in named)}
    for record in records:
        if isinstance(record, Record) and (inner := _unwrapped(record.source, own)):
            yield from (Record(source, record.location) for source in inner)
        else:
            yield record


def _unwrapped(source: Source, own_fields: set[str]) -> list[Source] | None:
    """The records in an envelope such as `{"count": 2, "articles": [{…}, {…}]}`."""
    if "responseHeader" in source and isinstance(source.get("response"), dict):  # Solr's
        source = source["response"]
    names = source.keys() & _ENVELOPES
    if len(names) != 1 or not source.keys().isdisjoint(own_fields):
        return None
    inner = source[names.pop()]
    return inner if isinstance(inner, list) and all(isinstance(each, dict) for each in inner) else None


def _read_values(cursor: "_Cursor") -> Iterator[Record | Rejection]:
    while cursor.peek():
        if not cursor.take("["):
            yield cursor.record()
            continue
        while not cursor.take("]"):
            if not cursor.peek():
                raise InputError(f"{cursor.location}: the file ends inside its list, so it was cut short")
            yield cursor.record()
            cursor.take(",")


class _Cursor:
    """A place in a window that slides over the text."""

    def __init__(self, name: str, text: TextIO) -> None:
        self._name = name
        self._text = text
        self._window = ""
        self._at = 0
        self._line = 1

    @property
    def location(self) -> Location:
        return Location(self._name, self._line)

    def peek(self) -> str:
        """The next character that is not a space, or nothing at the end."""
        while True:
            if space := _SPACE.match(self._window, self._at):
                self._move_to(space.end())
            if self._at < len(self._window) or not self._widen():
                return self._window[self._at : self._at + 1]

    def take(self, mark: str) -> bool:
        if found := self.peek() == mark:
            self._at += 1
        return found

    def record(self) -> Record | Rejection:
        end = self._end_of_value()
        record = parse_record(self._window[self._at : end], self.location)
        self._move_to(end)
        return record

    def _end_of_value(self) -> int:
        while True:
            try:
                return _scan(self._window, self._at)[1]
            except RecursionError:
                raise InputError(f"{self.location}: {TOO_DEEP}") from None
            except json.JSONDecodeError as fault:
                # A fault near the window's edge, or a string that runs to it, may be mended by what follows.
                at_edge = fault.pos > len(self._window) - 16 or fault.msg.startswith("Unterminated")
                if at_edge and len(self._window) - self._at > MAX_RECORD_BYTES:
                    raise InputError(f"{self.location}: {TOO_LARGE}") from None
                if not (at_edge and self._widen()):
                    self._move_to(fault.pos)
                    raise InputError(f"{self.location}: not valid JSON: {describe(fault)}") from None

    def _move_to(self, position: int) -> None:
        self._line += self._window.count("\n", self._at, position)
        self._at = position

    def _widen(self) -> bool:
        if more := self._text.read(max(2**18, len(self._window) - self._at)):
            self._window, self._at = self._window[self._at :] + more, 0
        return bool(more)
