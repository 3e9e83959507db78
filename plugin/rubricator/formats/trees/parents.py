"""Finding the rows that a parent column names."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import msgspec

from rubricator.core.taxonomy.concepts import fold_label
from rubricator.errors import InputError
from rubricator.formats.paths import decode_entities
from rubricator.formats.trees.columns import NO_PARENT
from rubricator.formats.trees.sheet import Column

_BETWEEN_VALUES = re.compile(r"[\n\r|;]")


def split_values(cell: str) -> tuple[str, ...]:
    """Bars, semicolons or line breaks part several values. Those that hold such marks are written as a JSON list."""
    if cell.startswith("["):
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(cell, type=tuple[str, ...])
    return tuple(filter(None, map(str.strip, _BETWEEN_VALUES.split(cell))))


def joined_values(values: Sequence[str]) -> str:
    plain = " | ".join(values)
    return plain if split_values(plain) == tuple(values) else msgspec.json.encode(values).decode()


class ParentFinder:
    """A parent is named by its id, by another column that tells the rows apart, or by its label."""

    def __init__(self, parents: Sequence[Column], keys: Sequence[Column], labels: Sequence[str], ids: Sequence[str]):
        named = [cell for column in parents for cell in column.filled]
        key = max(keys, key=lambda key: sum(cell in key.values for cell in named), default=None)
        cells = key.cells if key else ()
        self._parents = parents
        self._by_key = {cell: at for at, cell in reversed(list(enumerate(cells))) if cell and labels[at]}
        self._by_label: dict[str, dict[object, int]] = defaultdict(dict)
        for at, label in enumerate(labels):
            if label:
                self._by_label[fold_label(label)].setdefault(ids[at] or parents[0].cells[at], at)
        self.by_id = any(cell in self._by_key and fold_label(cell) not in self._by_label for cell in named)

    def of(self, row: int) -> list[int | str]:
        """Each parent's row, or its name if it has none."""
        return [self._row(name) for column in self._parents for name in self._names(column.cells[row])]

    def _names(self, cell: str) -> Sequence[str]:
        for names in (split_values(cell), [cell], re.split(r"\s*,\s*|\s+", cell)):
            if all(name in self._by_key for name in names):
                return names
        if fold_label(decoded := decode_entities(cell)) in self._by_label:
            return [decoded]
        return [] if cell.casefold() in NO_PARENT else split_values(decoded)

    def _row(self, name: str) -> int | str:
        if name in self._by_key:
            return self._by_key[name]
        found = list(self._by_label.get(fold_label(name), {}).values())
        if len(found) > 1:
            raise InputError(f'the parent "{name}" may be any of {len(found)} rows: name it by an id')
        return found[0] if found else name
