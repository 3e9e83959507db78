"""JSON of any shape as a table of concepts: an object is a row, and remembers the one that it stands inside."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from rubricator.formats.grid import Row, column_key
from rubricator.formats.records import ConceptFields, Location, Record
from rubricator.formats.trees.headings import GUESSED, Heading
from rubricator.formats.trees.parents import joined_values
from rubricator.formats.trees.sheet import Sheet, is_code

_CHILDREN = re.compile(r"child|^sub|narrower|^(nodes|items|categories|concepts|topics|terms)$")
_ENVELOPE = re.compile(r"child|^(data|results|root|tree|taxonomy|nodes|items|categories|concepts|topics|terms)$")


@dataclass(frozen=True, slots=True)
class _Node:
    cells: dict[str, str]
    inside: int | None
    location: Location


def sheet_of(records: Iterable[Record], named: ConceptFields) -> Sheet:
    walk = _Walk(named)
    for record in records:
        walk.visit(record.source, None, record.location)
    headings = list(dict.fromkeys(name for node in walk.nodes for name in node.cells))
    nodes = _without_stubs(walk.nodes, headings)
    rows = [Row([node.cells.get(name, "") for name in headings], node.location) for node in nodes]
    return Sheet.of(headings, rows, [node.inside for node in nodes] if len(nodes) == len(walk.nodes) else ())


def _without_stubs(nodes: list[_Node], headings: list[str]) -> list[_Node]:
    """Where objects name their parents, the others are mere mentions of children, or the wrapping of the list."""
    parents = [name for name in headings if Heading.of(name).part == "parents"]
    if not any(node.cells.get(name) for node in nodes for name in parents):
        return nodes
    placed = [node for node in nodes if not node.cells.keys().isdisjoint(parents)]
    ids = [name for name in headings if Heading.of(name).part == "id"]
    known = {value for node in placed for name in ids if (value := node.cells.get(name))}
    wanted = {node.cells.get(name) for node in placed for name in parents}

    def is_top(node: _Node) -> bool:
        own = {value for name in ids if (value := node.cells.get(name))}
        return own.isdisjoint(known) and bool(
            own or (not known and (node.inside is None or wanted & {*node.cells.values()}))
        )

    return [node for node in nodes if not node.cells.keys().isdisjoint(parents) or is_top(node)]


class _Walk:
    def __init__(self, named: ConceptFields) -> None:
        self._named = set(map(column_key, named.label))
        self._is_label: dict[str, bool] = {}
        self._label_name = "label"
        self.nodes: list[_Node] = []

    def visit(self, value: Any, inside: int | None, location: Location, key: str = "") -> None:
        """`key` is the one under which the value was found."""
        if isinstance(value, list):
            for item in value:
                self.visit(item, inside, location, key)
        elif isinstance(value, str) and value and key:
            self._add({self._label_name: value}, inside, location)
        elif isinstance(value, Mapping) and (cells := self._own_cells(value)):
            row = self._add(cells, inside, location)
            for name, inner in value.items():
                if isinstance(inner, list | Mapping) and (name == key or _CHILDREN.search(column_key(name))):
                    self.visit(inner, row, location, name)
        elif isinstance(value, Mapping):
            self._visit_mapping(value, inside, location)

    def _visit_mapping(self, value: Mapping[str, Any], inside: int | None, location: Location) -> None:
        """An object without a label wraps the concepts, or else its keys are their labels or ids."""
        wrapped = [name for name, inner in value.items() if self._wraps(name, inner)]
        for name in wrapped:
            self.visit(value[name], inside, location, name)
        for name, inner in () if wrapped else value.items():
            if isinstance(inner, Mapping) and self._own_cells(inner):
                self.visit({"id": name, **inner}, inside, location)
            elif isinstance(inner, str) and inner:
                self._add(
                    {"id": name, "label": inner} if is_code(name) else {"label": name, "": inner}, inside, location
                )
            else:
                self.visit(inner, self._add({self._label_name: name}, inside, location), location, name)

    def _wraps(self, name: str, inner: Any) -> bool:
        if name[:1].islower() and _ENVELOPE.search(column_key(name)) and isinstance(inner, list | Mapping):
            return True
        objects = inner[:1] if isinstance(inner, list) else [inner] if name.startswith("root") else []
        return name[:1].islower() and any(isinstance(each, Mapping) and self._own_cells(each) for each in objects)

    def _add(self, cells: dict[str, str], inside: int | None, location: Location) -> int:
        self._label_name = next(filter(self._names_label, cells), self._label_name)
        self.nodes.append(_Node(cells, inside, location))
        return len(self.nodes) - 1

    def _own_cells(self, value: Mapping[str, Any]) -> dict[str, str]:
        """An object's cells, if it is a concept: one of them must be a label."""
        cells = dict(_cells(value))
        labelled = (name for name, cell in cells.items() if cell and self._names_label(name))
        is_own = (
            not isinstance(value.get(name), list) and not _ENVELOPE.search(outer) and not is_code(outer)
            for name in labelled
            for outer in [name.rpartition(".")[0] if name not in value else ""]
            if not outer or Heading.of(outer).part or self._named
        )
        return cells if any(is_own) else {}

    def _names_label(self, name: str) -> bool:
        if name not in self._is_label:
            heading = Heading.of(name)
            sure = heading.part in ("label", "path", "level", "definition") and (
                heading.rank < GUESSED or name[0].islower()
            )
            self._is_label[name] = column_key(name) in self._named if self._named else sure or name == "text"
        return self._is_label[name]


def _cells(value: Mapping[str, Any], above: str = "") -> Iterator[tuple[str, str]]:
    for name, inner in value.items():
        if isinstance(inner, Mapping):
            if not above and not _CHILDREN.search(column_key(name)):
                yield from _cells(inner, f"{name}.")
        elif not isinstance(inner, list):
            yield above + name, "" if inner is None else str(inner).strip()
        elif not _CHILDREN.search(column_key(name)) and all(isinstance(each, str | int) for each in inner):
            yield above + name, joined_values(list(map(str, inner)))
