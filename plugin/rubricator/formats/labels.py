"""The concepts and the attribute that a record is labelled with."""

import csv
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import msgspec

from rubricator.core.documents import Fields, Source, values_at
from rubricator.core.limits import MAX_DEPTH
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Path, clean_label, format_path
from rubricator.errors import Hint, InputError
from rubricator.formats.paths import PathSyntax, plain_label, uris_in
from rubricator.formats.records import ReadingOptions, Values

_PLACEHOLDER = re.compile(r"[-–—?]+|\\N|#?n/a|#name\?|[(<\[]?(empty|blank|null|none|nan|uncategori[sz]ed)[)>\]]?", re.I)
_SQL_ARRAY = re.compile(r'\{(?![^,]*["\']\s*:)[^{}\r\n]{0,20000}\}')
"""As PostgreSQL writes a list: {a,"b c"}."""
_ID_KEYS = ("uri", "id")
_NAME_KEYS = ("path", "label", "name", "title")


@dataclass(frozen=True, slots=True)
class Labels:
    """`placeholders` are the values that stand for no label, such as "N/A"."""

    paths: tuple[Path, ...] = ()
    attribute: str | None = None
    placeholders: tuple[str, ...] = ()


def read_labels(
    source: Source, fields: Fields, taxonomy: Taxonomy | None = None, syntax: PathSyntax | None = None
) -> Labels:
    """Without the `syntax` of its file, the record is read by itself."""
    try:
        value = _categories(source, fields)
        reader = _Reader(syntax or PathSyntax.of(_cells(value), taxonomy or Taxonomy(), ReadingOptions()))
        paths = reader.paths(value)
        if any(len(path) > MAX_DEPTH for path in paths):
            raise InputError(f"a path is deeper than the limit of {MAX_DEPTH} levels")
    except InputError as error:
        raise error.at(f'"{fields.categories}"') from None
    return Labels(tuple(dict.fromkeys(paths)), _attribute(source, fields.attribute), tuple(reader.placeholders))


def category_cells(source: Source, fields: Fields) -> list[str]:
    """Those of a record's categories that are written as text, and so may hold separators."""
    return list(_cells(_categories(source, fields)))


def _cells(value: Any) -> Iterator[str]:
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, str) and not _PLACEHOLDER.fullmatch(item.strip()):
            yield item


def _categories(source: Source, fields: Fields) -> Any:
    value = _value_at(source, fields.categories)
    if isinstance(value, str) and value.startswith("["):
        # A data frame saved as CSV writes lists with Python's quotation marks, and NumPy's without commas.
        text = re.sub(r"(?<=\d)\.? +(?=\d)", ",", value).replace(".]", "]") if value[1:2].isdigit() else value
        with suppress(msgspec.DecodeError, RecursionError):
            return msgspec.json.decode(text if '"' in text else text.replace("'", '"'))
    if isinstance(value, str) and _SQL_ARRAY.fullmatch(value):
        return Values(next(csv.reader([value[1:-1]], escapechar="\\"), []))
    return value


def _value_at(value: Any, path: str) -> Any:
    """Unlike `values_at`, this keeps lists as they are: their nesting tells paths from labels."""
    if not path:
        return value
    if isinstance(value, list):
        return [found for item in value if (found := _value_at(item, path)) is not None]
    steps = path.split(".")
    for cut in range(len(steps), 0, -1):
        if isinstance(value, Mapping) and (key := ".".join(steps[:cut])) in value:
            return _value_at(value[key], ".".join(steps[cut:]))
    return None


class _Reader:
    """Reads one record's categories."""

    def __init__(self, syntax: PathSyntax) -> None:
        self._syntax, self._taxonomy = syntax, syntax.taxonomy
        self.placeholders: list[str] = []

    def paths(self, value: Any) -> list[Path]:
        if isinstance(value, Values):
            return [path for cell in value for path in self.paths(cell)]
        if isinstance(value, str) and not self._is_blank(value):
            if uris := uris_in(value):
                return list(map(self._by_uri, uris))
            paths = _deepest(self._syntax.paths(value))
            return [self._placed(path) for path in paths if len(path) > 1 or not self._is_blank(path[0])]
        if isinstance(value, Mapping) and value and all(re.fullmatch(r"lvl\d+", key) for key in value):
            paths = [self._syntax.path(_text(text)) for key in value for text in values_at(value, key) if text]
            return _deepest(paths)
        _check_not_one_hot(value)
        return self._listed(
            [item for item in (value if isinstance(value, list) else [value]) if not self._is_blank(item)]
        )

    def _listed(self, items: list[Any]) -> list[Path]:
        """`["A", "B"]` may be one path or two concepts. It is refused unless the taxonomy shows which."""
        names = [item if isinstance(item, list) else self._name(item) for item in items]
        paths = [self._path(name) for name in names]
        plain = all(isinstance(name, str) and not uris_in(name) for name in names)
        if plain and len(set(paths)) > 1 and all(len(path) == 1 for path in paths):
            return self._path_or_concepts(tuple(path[0] for path in paths))
        found = zip(names, paths, strict=True)
        return [path if isinstance(name, list) else self._placed(path) for name, path in found if path]

    def _path(self, name: list[Any] | str) -> Path:
        if isinstance(name, str):
            return self._by_uri(uris[0]) if len(uris := uris_in(name)) == 1 else self._syntax.path(name)
        labels = [plain_label(_text(label), self._taxonomy) for label in name]
        # A column for a level that the document does not reach may hold a placeholder.
        while labels and _PLACEHOLDER.fullmatch(labels[-1]) and self._is_blank(labels[-1]):
            labels.pop()
        return tuple(labels)

    def _name(self, item: Any) -> str:
        """An object stands for the concept that has its id, or else for its name."""
        if isinstance(item, Mapping):
            ids = [str(item[key]) for key in _ID_KEYS if key in item]
            names = [item[key] for key in _NAME_KEYS if item.get(key)]
            item = next(iter([*filter(self._taxonomy.current, ids), *names, *filter(uris_in, ids)]), item)
        return _text(item)

    def _is_blank(self, value: Any) -> bool:
        if isinstance(value, str) and _PLACEHOLDER.fullmatch(text := value.strip()) and not self._taxonomy.named(text):
            self.placeholders.append(text)
            return True
        return value in (None, "", []) or (isinstance(value, float) and math.isnan(value))

    def _by_uri(self, uri: str) -> Path:
        if meant := self._taxonomy.meant_by(uri):
            return self._taxonomy.labels(meant)
        advice = Hint("first import the vocabulary that has it", command="concepts import")
        raise InputError(f'no concept has the id "{uri[:200]}"', advice)

    def _placed(self, path: Path) -> Path:
        """A lone label or id means the concept that has it, at whatever depth, and not a new one at the top."""
        if len(path) > 1 or self._taxonomy.at(path) or not (meant := self._taxonomy.meant_by(path[0])):
            return path
        return self._taxonomy.labels(meant)

    def _path_or_concepts(self, labels: Path) -> list[Path]:
        if self._taxonomy.at(labels):
            return [labels]
        if all(self._taxonomy.at((label,)) or self._taxonomy.meant_by(label) for label in labels):
            return [self._placed((label,)) for label in labels]
        first, second = labels[:2]
        raise InputError(
            f'a flat list may be the path "{format_path(labels)}" or {len(labels)} concepts: write [["{first}", '
            f'"{second}"]] for a path or [["{first}"], ["{second}"]] for several, or import the taxonomy first'
        )


def _deepest(paths: list[Path]) -> list[Path]:
    """Shops list every category above the one that a product is in."""
    above = {path[:depth] for path in paths for depth in range(1, min(len(path), MAX_DEPTH))}
    return [path for path in paths if path not in above]


def _check_not_one_hot(value: Any) -> None:
    flags = list(value.values()) if isinstance(value, Mapping) else value
    if isinstance(flags, list) and len(flags) > 1 and all(flag in (0, 1) for flag in flags):
        raise InputError('the labels are one-hot, a 0 or 1 for each class: give their names, as in [["Top", "Leaf"]]')


def _text(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float | Decimal):
        kind = msgspec.json.encode(value).decode()[:40]
        raise InputError(f'a label must be text, not {kind}: write [["Top", "Leaf"]] or "Top > Leaf"')
    return str(value)


def _attribute(source: Source, path: str) -> str | None:
    values = [value for value in values_at(source, path) if str(value).strip()]
    if len(values) > 1 or any(isinstance(value, bool | Mapping) for value in values):
        raise InputError(f'"{path}" must be one name, such as "troubleshooting"')
    return clean_label(str(values[0])) if values and not _PLACEHOLDER.fullmatch(str(values[0]).strip()) else None
