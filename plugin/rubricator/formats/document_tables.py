"""Documents in a table, one a row."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from rubricator.core.documents import Fields
from rubricator.errors import Hint, InputError
from rubricator.formats.document_fields import find_fields, parts_of
from rubricator.formats.files import Input
from rubricator.formats.grid import Row, Table, column_key, level_of
from rubricator.formats.hits import METADATA, as_document
from rubricator.formats.records import Record, Rejection, Values
from rubricator.formats.tables import find_tables
from rubricator.formats.understanding import Understanding

_DATE_SPELLINGS = ("%d.%m.%Y", "%Y/%m/%d", "%d %b %Y", "%d %B %Y", "%B %d, %Y")
_KIBANA_TIME = "%b %d, %Y @ %H:%M:%S.%f"
_KIBANA_BLANKS = ("-", "(empty)", "(null)", "(blank)")


def read(file: Input, fields: Fields, understood: Understanding) -> Iterator[Record | Rejection]:
    def is_known(heading: str) -> bool:
        return len(heading) < 200 and (
            level_of(column_key(heading)) is not None or bool(find_fields([heading], fields))
        )

    tables = find_tables(file, is_known, understood)
    understood.layout = "a table"
    layouts = [(table, layout) for table in tables if (layout := _Layout(table, fields, understood)).has_text]
    if not layouts:
        raise InputError(
            f'{tables[0].header.location}: no column is named "{fields.text[0]}" or "{fields.title}"; '
            f"{tables[0].describe()}",
            Hint("name the ones that hold the text", options=("fields",)),
        )
    for table, layout in layouts:
        yield from (layout.record(row) if isinstance(row, Row) else row for row in table.rows)


class _Layout:
    """Which field each column of a table becomes."""

    def __init__(self, table: Table, fields: Fields, understood: Understanding) -> None:
        headings = [
            " ".join(cell.split()).strip(".") or f"column_{at}" for at, cell in enumerate(table.header.cells, 1)
        ]
        found = find_fields(headings, fields)
        self._fields = fields
        self._is_export = "_index" in headings or {"_id", "_score"} <= set(headings)
        self._levels: list[int] = []
        self._category = ""
        if fields.categories == "categories" and column_key(found.get("categories", "")) != "categories":
            # The column keeps its own name as well, since the user's searches may know it by that.
            self._category = found.pop("categories", "")
            levels = table.levels()
            self._levels = [] if {headings[at] for at in levels} == {self._category} else levels
        renamed = {heading.casefold(): path for path, heading in found.items() if heading not in METADATA}
        self._names = [renamed.get(heading.casefold(), heading) for heading in headings]
        # Kibana also writes a field's keyword twin, which the engine would take for a field inside the text.
        twins = (name for name in headings if name.endswith(".keyword") and name.removesuffix(".keyword") in headings)
        self._dropped = set(twins) - found.keys()
        self.has_text = not found.keys().isdisjoint({fields.title, *fields.text})
        used: dict[str, list[str]] = defaultdict(list)
        for part, path in parts_of(fields):
            used[part] += [found[path]] if path in found else []
        used["categories"] += [headings[at] for at in self._levels] or filter(None, [self._category])
        if "_id" in headings and fields.id in ("id", "_id"):
            used["id"] = ["_id"]
        understood.note_columns(headings, used)

    def record(self, row: Row) -> Record | Rejection:
        """Empty cells are left out, because the engine refuses "" as a date or a number."""
        fields, width = self._fields, len(self._names)
        names = self._names + [f"column_{at + 1}" for at in range(width, len(row.cells))]
        source: dict[str, Any] = {}
        for name, cell in zip(names, row.cells, strict=False):
            if not cell or name in self._dropped or (self._is_export and cell in _KIBANA_BLANKS):
                continue
            earlier = source.get(name)
            value = _iso_date(cell) if name == fields.date or (self._is_export and " @ " in cell[:16]) else cell
            source[name] = Values([*([earlier] if isinstance(earlier, str) else earlier), value]) if earlier else value
        path = [row.cell(column) for column in self._levels]
        while path and not path[-1]:
            path.pop()
        if path:
            source[fields.categories] = [path]
        elif self._category in source:
            source[fields.categories] = source[self._category]
        if len(row.cells) < width and not source.keys() & {fields.title, *fields.text}:
            return Rejection(row.location, "the row ends before its text: complete or remove it")
        return as_document(Record(source, row.location), fields)


def _iso_date(text: str) -> str:
    """The engine reads only ISO dates. 04/03/2024 may be in March or in April, so it is left as typed."""
    if re.match(r"\d{4}-\d\d-\d\d", text):
        return re.sub(r"^(.{10}) (?=\d\d:)", r"\1T", text)
    with suppress(ValueError):
        return datetime.strptime(text, _KIBANA_TIME).isoformat(timespec="milliseconds")
    for spelling in _DATE_SPELLINGS:
        with suppress(ValueError):
            return datetime.strptime(text, spelling).date().isoformat()
    return text
