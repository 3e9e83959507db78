"""Documents, examples, and where a record keeps their parts."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from hashlib import blake2b
from itertools import islice
from typing import Any, Literal, get_args

from rubricator.errors import InputError

RUBRIC = "rubric"
"""The field of a document that holds its rubric, unless the project names another."""

Source = Mapping[str, Any]
Value = str | int | float
Values = tuple[tuple[str, tuple[Value, ...]], ...]
"""Some fields of a record: each dotted path that holds anything, with what it holds."""
MAX_VALUES, MAX_VALUE_LENGTH = 1000, 10_000
"""Of one field. The rest is not read."""
Origin = Literal["data", "seed", "checked", "editor", "model", "calibration", "spot-check"]
Status = Literal["filed", "backed-off", "unfiled", "editor", "failed"]

_STATUSES = get_args(Status)


def digest(*parts: str) -> str:
    """A short, stable name for some text."""
    return blake2b("\0".join(parts).encode(errors="replace"), digest_size=10).hexdigest()


def is_rubric(value: object) -> bool:
    """Whether a field holds a rubric, of whichever project. Its shape tells."""
    return isinstance(value, Mapping) and "fingerprint" in value and value.get("status") in _STATUSES


def without_rubrics(source: Source) -> Source:
    """A record as its owner wrote it."""
    return {name: value for name, value in source.items() if not is_rubric(value)}


@dataclass(frozen=True, slots=True)
class Document:
    """The text that a model reads, with the record that it came from."""

    id: str
    title: str = ""
    text: str = ""
    source: Source = field(default_factory=dict, compare=False, repr=False)

    @property
    def fingerprint(self) -> str:
        return digest(self.title, self.text)

    def values(self, paths: Iterable[str]) -> Values:
        """What the record holds in these fields. `dict` of it is a `source` that holds the same."""
        return tuple((path, found) for path in sorted(paths) if (found := field_values(self.source, path)))


@dataclass(frozen=True, slots=True)
class Example:
    """A document labelled by the user's data or by an editor.

    Examples of origin `data` are cross-validated: fitted, and held out in turn. So are those that an editor `checked`
    after a file gave them, labelled while working through a `seed`, or answered in a `spot-check` of random documents.
    An `editor` otherwise chose hard cases, so those are only ever fitted, as are those that a `model` labelled.
    `calibration` examples are only ever held out. One that belongs `nowhere` has no concepts, and should stay unfiled.
    `values` are of the fields that the project named when the example was read; no other field is kept.
    """

    id: str
    title: str = ""
    text: str = ""
    concepts: tuple[str, ...] = ()
    attribute: str | None = None
    origin: Origin = "data"
    read_from: str = ""
    nowhere: bool = False
    values: Values = ()

    @property
    def key(self) -> str:
        """Two files may both count their records from 1, so the id alone does not name an example."""
        return digest(self.id, self.title, self.text)

    @property
    def document(self) -> Document:
        return Document(self.id, self.title, self.text, dict(self.values))


@dataclass(frozen=True, slots=True)
class Fields:
    """The dotted paths at which the user's records keep each part."""

    id: str = "id"
    title: str = "title"
    text: tuple[str, ...] = ("text",)
    categories: str = "categories"
    attribute: str = "attribute"
    date: str = "date"

    @property
    def text_paths(self) -> tuple[str, ...]:
        """All that a model reads, the title first."""
        return self.title, *self.text

    @property
    def paths(self) -> tuple[str, ...]:
        """All that is read of a record."""
        return self.id, *self.text_paths, self.categories, self.attribute, self.date

    def document(self, source: Source, document_id: str | None = None) -> Document:
        """Read a record. One without an id is named by its content, so that reading it again gives the same id."""
        title = text_at(source, self.title)
        if len(self.text) == 1:
            text = text_at(source, self.text[0])
        else:
            text = "\n\n".join([part for path in self.text if (part := text_at(source, path))])
        return Document(document_id or self._id(source), title, text, source)

    def date_of(self, source: Source) -> str | None:
        return next((str(value) for value in values_at(source, self.date) if value), None)

    def has_id(self, source: Source) -> bool:
        return bool(_plain(source, self.id)) or any(value != "" for value in values_at(source, self.id))

    def _id(self, source: Source) -> str:
        if plain := _plain(source, self.id):
            return plain
        if type(number := source.get(self.id)) is int and "." not in self.id:
            return str(number)
        values = [value for value in values_at(source, self.id) if value != ""]
        if not values:
            return digest(repr(sorted(item for item in without_rubrics(source).items() if item[0] != RUBRIC)))
        if len(values) > 1 or isinstance(values[0], bool) or not isinstance(values[0], str | int):
            raise InputError(f'"{self.id}" must be one string or whole number')
        return str(values[0])


def values_at(value: Any, path: str) -> Iterator[Any]:
    """The values at a dotted path, as the engine sees them: through lists, and with `a.b` as one key or two."""
    if isinstance(value, list | tuple):
        for item in value:
            yield from values_at(item, path)
    elif not path:
        # A data frame writes an empty cell as NaN.
        if value is not None and not (isinstance(value, float) and math.isnan(value)):
            yield value
    elif isinstance(value, Mapping):
        steps = path.split(".")
        for cut in range(1, len(steps) + 1):
            yield from values_at(value.get(".".join(steps[:cut])), ".".join(steps[cut:]))


def field_values(source: Source, path: str) -> tuple[Value, ...]:
    """The strings and numbers in a field. A rubric has none, or filing by it could refile a document for ever."""
    if is_rubric(source.get(path.partition(".")[0])):
        return ()
    found = (_value(each) for each in values_at(source, path) if not isinstance(each, Mapping))
    return tuple(islice((each for each in found if each != ""), MAX_VALUES))


def _value(value: object) -> Value:
    """A file's reader keeps 10.50 as a Decimal. It counts as the number that the worker and the proxy read."""
    if isinstance(value, Decimal):
        value = int(value) if value.as_tuple().exponent == 0 else float(value)
    if isinstance(value, bool):
        return str(value).lower()
    if (isinstance(value, int) and abs(value) < 2**63) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return str(value)[:MAX_VALUE_LENGTH].strip().encode(errors="replace").decode()


def text_at(source: Source, path: str) -> str:
    if (plain := _plain(source, path)) is not None:
        return plain
    if path not in source and "." not in path:
        return ""
    values = list(values_at(source, path))
    if any(isinstance(value, Mapping) for value in values):
        raise InputError(f'"{path}" holds an object, not text: name the field inside it, as in "{path}.body"')
    return "\n".join(map(str, values))


def _plain(source: Source, path: str) -> str | None:
    """The usual case, which needs no walk: one string at the top."""
    return value if isinstance(value := source.get(path), str) and "." not in path else None
