"""Finding a document's parts among a table's columns or a record's fields, by one rule for both."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from rubricator.core.documents import RUBRIC, Fields, Source, is_rubric
from rubricator.core.limits import MAX_NESTING
from rubricator.formats.grid import column_key, heading_words
from rubricator.formats.records import Record
from rubricator.formats.understanding import Understanding

# What a column may be called instead of a field's default name, the likeliest first.
_OTHER_NAMES = {
    "id": ("document id", "doc id", "article id", "identifier"),
    "title": ("headline", "name", "subject", "summary", "short description"),
    "text": (
        *("body", "content", "contents", "description", "abstract", "summary"),
        *("message", "review", "comment", "sentence", "utterance"),
    ),
    "categories": (
        *("category", "category path", "concepts", "concept", "labels", "label", "topics", "topic"),
        *("subjects", "subject uris", "intent"),
    ),
    "attribute": ("aspect",),
}
# Words that do not change what a heading names, as in "Body (HTML)" and "post_title".
_QUALIFIERS = {"article", "doc", "document", "item", "page", "post", "product", "ticket", "issue", "metadata"}
_QUALIFIERS |= {"full", "long", "main", "plain", "raw", "html", "markdown", "en", "text"}
_PROSE = re.compile(r"(?:\S+\s+){11}\S|[\u0e00-\u0eff\u3040-\u9fff]{10}.{30}")
_OUR_FIELDS = ("outline", RUBRIC)


def parts_of(fields: Fields) -> list[tuple[str, str]]:
    """Each part of a document, with the field that is to hold it."""
    texts = [("text", path) for path in fields.text]
    others = [("categories", fields.categories), ("attribute", fields.attribute), ("date", fields.date)]
    return [("id", fields.id), ("title", fields.title), *texts, *others]


def find_fields(headings: Sequence[str], fields: Fields) -> dict[str, str]:
    """The heading that stands for each field. Only a field with its default name goes by other names too."""
    paths = [path for _, path in parts_of(fields)]
    by_key = {column_key(heading): heading for heading in reversed(headings)}
    found = {path: path if path in headings else by_key.get(column_key(path), "") for path in paths}
    by_gist = {_gist(heading): heading for heading in reversed(headings)}
    for path in paths:
        if path in _OTHER_NAMES and not found[path]:
            keys = [column_key(name) for name in (path, *_OTHER_NAMES[path])]
            # Many records may have the same "product id", and would then replace each other.
            candidates = (each.get(key) for key in keys for each in ([by_key] if path == "id" else [by_key, by_gist]))
            found[path] = next((heading for heading in candidates if heading and heading not in found.values()), "")
    return {path: heading for path, heading in found.items() if heading}


def note_other_fields(understood: Understanding, paths: Collection[str]) -> None:
    """Those that a model reads beside the text. Unlike a document's parts, they go only by their exact names."""
    understood.note_columns((), {"other fields": [name for name in understood.unused if name in paths]})
    lacking = {column_key(path): path for path in sorted(paths) if path not in understood.columns}
    for name in understood.unused:
        if path := lacking.get(column_key(name)):
            understood.note(f'"{name}" is not read as the field "{path}": spell the two alike')


def _gist(heading: str) -> str:
    words = heading_words(heading)
    return "".join([word for word in words if word not in _QUALIFIERS] or [word for word in words if word == "text"])


class FieldFinder:
    """Finds the parts of records that are not rows. Each record is read by its own fields, whatever came before it."""

    def __init__(self, fields: Fields, understood: Understanding) -> None:
        self._fields = fields
        self._understood = understood
        self._by_shape: dict[tuple[str, ...], tuple[dict[str, str], Fields]] = {}

    def complete(self, record: Record) -> Record:
        """A title or text under another name is copied to its field, so that the index is searched by it."""
        source = _with_metadata(record.source) if "metadata" in record.source else record.source
        if (shape := tuple(source)) not in self._by_shape:
            if len(self._by_shape) > 1000:
                self._by_shape.clear()
            self._by_shape[shape] = self._find(source, has_id=record.id is not None)
        copied, fields = self._by_shape[shape]
        texts = copied and {path: source[name] for path, name in copied.items() if _is_text(source[name])}
        return Record({**record.source, **texts} if texts else record.source, record.location, record.id, fields)

    def _find(self, source: Source, *, has_id: bool) -> tuple[dict[str, str], Fields]:
        fields, names = self._fields, [name for name in source if isinstance(name, str)]
        found = find_fields(names, fields)
        # A record's id is never guessed: the pieces of one document may all have its "doc_id".
        found = {path: name for path, name in found.items() if path not in (fields.id, fields.date) or path == name}
        used: dict[str, list[str]] = {}
        for part, path in parts_of(fields):
            if path in found or ("." in path and path.partition(".")[0] in names):
                used.setdefault(part, []).append(found.get(path, path))
        self._understood.note_columns(_leaves(source), used | ({"id": ["_id"]} if has_id else {}))
        copied = {path: found[path] for path in (fields.title, *fields.text) if found.get(path, path) != path}
        labels = {part: found.get(path, path) for part, path in parts_of(fields)[-3:-1]}
        return copied, replace(fields, categories=labels["categories"], attribute=labels["attribute"])


def _with_metadata(source: Source) -> Source:
    """A record may keep its title beside its text, among its metadata."""
    inner = source.get("metadata")
    return {**source, "metadata.title": inner["title"]} if isinstance(inner, Mapping) and "title" in inner else source


def _leaves(source: Source, above: str = "") -> Iterator[str]:
    for name, value in source.items():
        if isinstance(value, Mapping) and value and above.count(".") < 2:
            yield from _leaves(value, f"{above}{name}.")
        else:
            yield f"{above}{name}"


def _is_text(value: Any) -> bool:
    return isinstance(value, str) or (isinstance(value, list) and all(isinstance(each, str) for each in value))


class UnreadText:
    """Names the fields that hold prose and are not read."""

    def __init__(self, fields: Fields, understood: Understanding) -> None:
        self._understood = understood
        self._settled = {*(path for _, path in parts_of(fields)), *_OUR_FIELDS}

    def check(self, source: Source) -> None:
        if self._settled.issuperset(source):
            return
        for path in self._prose(source, ""):
            self._settled.add(path)
            if not any(path in names for names in self._understood.used.values()):
                self._understood.note(f'"{path[:80]}" holds long text that is not read; name it as a text field')

    def _prose(self, source: Source, above: str) -> Iterator[str]:
        for name, value in source.items():
            if (path := f"{above}{name}") in self._settled or (type(value) is dict and is_rubric(value)):
                continue
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, str):
                    if len(item) > 40 and _PROSE.match(item[:500].lstrip()):
                        yield path
                        break
                elif isinstance(item, dict) and above.count(".") < MAX_NESTING:
                    yield from self._prose(item, f"{path}.")
