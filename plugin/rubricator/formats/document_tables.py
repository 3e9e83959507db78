"""Documents in a table, one a row."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from rubricator.core.documents import Fields
from rubricator.errors import Hint, InputError
from rubricator.formats.files import Input
from rubricator.formats.grid import Row, Table, column_key, is_level
from rubricator.formats.records import Record, Rejection
from rubricator.formats.tables import find_tables

# What a column may be called instead of a field's default name, the likeliest first.
_OTHER_NAMES = {
    "id": ("document id", "doc id", "article id", "identifier"),
    "title": ("headline", "document title", "article title", "name"),
    "text": ("body", "content", "full text", "body text", "description", "abstract"),
    "attribute": ("aspect",),
}
_DATE_SPELLINGS = ("%d.%m.%Y", "%Y/%m/%d", "%d %b %Y", "%d %B %Y", "%B %d, %Y")
_CATEGORY_NAMES = ("category", "category path", "concepts", "concept", "labels", "label", "topics", "topic")


def read(file: Input, fields: Fields) -> Iterator[Record | Rejection]:
    keys = {column_key(name) for field in _paths(fields) for name in (field, *_OTHER_NAMES.get(field, ()))}
    keys.update(map(column_key, _CATEGORY_NAMES))
    tables = find_tables(file, lambda key: key in keys or is_level(key))
    with_text = [table for table in tables if {fields.title, *fields.text} & set(_field_names(table, fields))]
    if not with_text:
        raise InputError(
            f'{tables[0].header.location}: no column is named "{fields.text[0]}" or "{fields.title}"; '
            f"{tables[0].describe()}",
            Hint("name the ones that hold the text", options=("fields",)),
        )
    for table in with_text:
        layout = _Layout(table, fields)
        yield from (layout.record(row) if isinstance(row, Row) else row for row in table.rows)


def _paths(fields: Fields) -> tuple[str, ...]:
    return fields.id, fields.title, *fields.text, fields.categories, fields.attribute, fields.date


class _Layout:
    """Which field each column of a table becomes."""

    def __init__(self, table: Table, fields: Fields) -> None:
        self._fields = fields
        self._width = len(table.header.cells)
        self._names = _field_names(table, fields)
        self._levels: list[int] = []
        self._category: int | None = None
        if fields.categories == "categories" and "categories" not in self._names:
            self._levels = table.levels()
            self._category = table.column(*_CATEGORY_NAMES)

    def record(self, row: Row) -> Record | Rejection:
        """Empty cells are left out, because the engine refuses "" as a date or a number."""
        names = self._names + [f"column_{at + 1}" for at in range(self._width, len(row.cells))]
        source: dict[str, Any] = {name: cell for name, cell in zip(names, row.cells, strict=False) if cell}
        if self._fields.date in source:
            source[self._fields.date] = _iso_date(source[self._fields.date])
        path = [row.cell(column) for column in self._levels]
        while path and not path[-1]:
            path.pop()
        if path and self._levels != [self._category]:
            source[self._fields.categories] = [path]
        elif row.cell(self._category):
            source[self._fields.categories] = row.cell(self._category)
        if len(row.cells) < self._width and not source.keys() & {self._fields.title, *self._fields.text}:
            return Rejection(row.location, "the row ends before its text: complete or remove it")
        return Record(source, row.location)


def _iso_date(text: str) -> str:
    """The engine reads only ISO dates. 04/03/2024 may be in March or in April, so it is left as typed."""
    if re.match(r"\d{4}-\d\d-\d\d", text):
        return re.sub(r"^(.{10}) (?=\d\d:)", r"\1T", text)
    for spelling in _DATE_SPELLINGS:
        with suppress(ValueError):
            return datetime.strptime(text, spelling).date().isoformat()
    return text


def _field_names(table: Table, fields: Fields) -> list[str]:
    wanted = {table.column(field): field for field in _paths(fields)}
    for field in _paths(fields):
        if table.column(field) is None:
            wanted.setdefault(table.column(*_OTHER_NAMES.get(field, ())), field)
    names: list[str] = []
    for at, heading in enumerate(table.header.cells):
        name = wanted.get(at) or " ".join(heading.split()).strip(".") or "column"
        names.append(f"{name}_{at + 1}" if name in names or not heading else name)
    return names
