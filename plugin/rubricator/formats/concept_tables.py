"""A taxonomy as a table: with a parent column, a path column, or a column for each level."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import BinaryIO

import msgspec

from rubricator.core.limits import MAX_DEPTH
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import (
    Annotation,
    ConceptRecord,
    Path,
    clean_label,
    fold_label,
    format_path,
    parse_path,
)
from rubricator.errors import InputError
from rubricator.formats.files import Input
from rubricator.formats.grid import Row, Table, column_key, is_level
from rubricator.formats.records import ConceptFile, Location, located
from rubricator.formats.tables import find_tables, write_table

_COLUMNS = {
    "id": ("id", "unique id", "concept id", "category id", "term id", "uri", "identifier", "code"),
    "label": ("label", "name", "pref label", "preferred label", "category name", "concept", "term", "title"),
    "parents": tuple(
        f"{word} {kind}"
        for kind in ("id", "category id", "code", "uri", "", "category", "concept", "term", "name", "label")
        for word in ("parents", "parent", "broader")
    ),
    "path": ("path", "full path", "category path", "categories", "breadcrumb"),
    "synonyms": ("synonyms", "synonym", "alt label", "alt labels", "alternative labels", "aliases"),
    "related": ("related",),
    "group": ("group",),
    "replaces": ("replaces",),
    "annotations": ("annotations",),
    "definition": ("definition", "description", "scope note"),
}
_KEYS = {column_key(name) for names in _COLUMNS.values() for name in names}
_NO_PARENT = {"", "0", "-1", "-", "null", "none", "root", "n/a"}
_BETWEEN_VALUES = re.compile(r"[\n\r|;]")


def read(file: Input, language: str) -> ConceptFile:
    tables = find_tables(file, _is_known)
    entries = [entry for table in tables for entry in _rows(table)]
    tree = _Tree(entries)
    records = tuple(tree.placed(entry) for entry in entries)
    notices = [notice for entry in entries for notice in tree.notices(entry)][:10]
    if unread := [name for name in tables[0].header.cells if name and not _is_known(column_key(name))]:
        notices.append(f"these columns are not read: {', '.join(unread)}")
    return ConceptFile(records, tuple(notices))


def write(format: str, taxonomy: Taxonomy, stream: BinaryIO, language: str) -> None:
    header = ("id", "label", "parents", "path", "synonyms", "related", "group", "replaces", "annotations")
    rows = (
        (
            concept.id,
            concept.label,
            _joined(concept.parents),
            format_path(taxonomy.labels(concept.id)),
            _joined(concept.synonyms),
            _joined(concept.related),
            concept.group or "",
            _joined(concept.replaces),
            msgspec.json.encode(concept.annotations).decode() if concept.annotations else "",
        )
        for concept in taxonomy
    )
    write_table(stream, header, rows, format)


@dataclass(frozen=True, slots=True)
class _Entry:
    """A row. `parent` is its parent cell as typed, or None if the table has no such column."""

    record: ConceptRecord
    parent: str | None
    location: Location


def _is_known(key: str) -> bool:
    return key in _KEYS or is_level(key)


def _rows(table: Table) -> Iterator[_Entry]:
    columns = {part: table.column(*names) for part, names in _COLUMNS.items()}
    levels = table.levels()
    if not levels and columns["path"] is None and columns["label"] is None:
        wanted = '"path", or "label" with "id" and "parent", or "level 1", "level 2" and so on'
        raise InputError(f"{table.header.location}: a table of concepts needs {wanted}; {table.describe()}")
    path: Path = ()
    for row in table.rows:
        if not isinstance(row, Row):
            raise InputError(str(row))
        cells = {part: row.cell(column) for part, column in columns.items()}
        with located(row.location):
            path = _path(cells, [row.cell(column) for column in levels], path, columns["parents"] is not None)
            yield _Entry(_record(cells, path), None if columns["parents"] is None else cells["parents"], row.location)


def _path(cells: dict[str, str], levels: list[str], previous: Path, has_parents: bool) -> Path:
    label = cells["label"]
    path = parse_path(cells["path"]) if cells["path"] and not (label and has_parents) else _level_path(levels, previous)
    if not path and not label:
        raise InputError("the row names no concept: give it a label, or remove it")
    if not path:
        return (clean_label(label),) if has_parents else parse_path(label)
    if label and fold_label(label) != fold_label(path[-1]):
        return (*path, clean_label(label))
    return path


def _level_path(levels: list[str], previous: Path) -> Path:
    """Empty cells on the left repeat the row above, as in an outline or under a merged cell."""
    filled = [at for at, label in enumerate(levels) if label]
    if not filled:
        return ()
    if len(levels) == 1:
        return parse_path(levels[0])
    if filled[0] > len(previous) or len(filled) <= filled[-1] - filled[0]:
        raise InputError(f'a level above "{levels[filled[-1]]}" is empty: fill it in, or move the label left')
    return (*previous[: filled[0]], *(clean_label(levels[at]) for at in filled))


def _record(cells: dict[str, str], path: Path) -> ConceptRecord:
    try:
        annotations = msgspec.json.decode(cells["annotations"] or "[]", type=tuple[Annotation, ...])
    except msgspec.DecodeError:
        annotations = (Annotation("note", cells["annotations"]),)
    return ConceptRecord(
        path,
        id=cells["id"] or None,
        synonyms=_split(cells["synonyms"]),
        related=_split(cells["related"]),
        group=cells["group"] or None,
        replaces=_split(cells["replaces"]),
        annotations=(*annotations, Annotation("definition", cells["definition"]))
        if cells["definition"]
        else annotations,
    )


class _Tree:
    """Finds the rows that parent cells name, by id or else by label."""

    def __init__(self, entries: Sequence[_Entry]) -> None:
        self._by_id = {entry.record.id: entry for entry in entries if entry.record.id}
        self._by_label: dict[str, dict[object, _Entry]] = defaultdict(dict)
        for entry in entries:
            self._by_label[fold_label(entry.record.path[-1])][entry.record.id or entry.parent] = entry

    def placed(self, entry: _Entry) -> ConceptRecord:
        if entry.parent is None:
            return entry.record
        with located(entry.location):
            parents = self._parents(entry)
            if all(each.record.id for each in (entry, *parents)):
                ids = tuple(parent.record.id or "" for parent in parents)
                return replace(entry.record, path=entry.record.path[-1:], parents=ids)
            return replace(entry.record, path=self._labels(entry))

    def notices(self, entry: _Entry) -> Iterator[str]:
        *above, label = entry.record.path
        parents = [parent.record.path[-1] for parent in self._parents(entry)]
        if above and parents and fold_label(above[-1]) not in map(fold_label, parents):
            yield f'{entry.location}: "{label}" is put under its parent "{parents[0]}"; its levels say "{above[-1]}"'

    def _labels(self, entry: _Entry) -> Path:
        labels = entry.record.path[-1:]
        while parents := self._parents(entry):
            if len(parents) > 1:
                raise InputError("a concept with several parents needs an id, and so do they")
            if len(labels) >= MAX_DEPTH:
                raise InputError(f'"{labels[-1]}" lies under itself, or deeper than the limit of {MAX_DEPTH} levels')
            entry = parents[0]
            labels = (entry.record.path[-1], *labels)
        return labels

    def _parents(self, entry: _Entry) -> list[_Entry]:
        cell = entry.parent or ""
        whole = cell in self._by_id or fold_label(cell) in self._by_label
        if not whole and cell.casefold() in _NO_PARENT:
            return []
        names = _split(cell)
        found = map(self._named, names if all(name in self._by_id for name in names) or not whole else [cell])
        return [parent for parent in found if parent is not entry]

    def _named(self, name: str) -> _Entry:
        if name in self._by_id:
            return self._by_id[name]
        found = list(self._by_label.get(fold_label(name), {}).values())
        if len(found) > 1:
            raise InputError(f'the parent "{name}" may be any of {len(found)} rows: name it by an id')
        if not found:
            raise InputError(f'no row has the parent "{name}" as its id or label: add one, or correct the cell')
        return found[0]


def _split(cell: str) -> tuple[str, ...]:
    if cell.startswith("["):
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(cell, type=tuple[str, ...])
    return tuple(filter(None, map(str.strip, _BETWEEN_VALUES.split(cell))))


def _joined(values: tuple[str, ...]) -> str:
    plain = " | ".join(values)
    return plain if _split(plain) == values else msgspec.json.encode(values).decode()
