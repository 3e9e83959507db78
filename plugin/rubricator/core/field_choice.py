"""Choosing the fields that an index is read by, and fitting records with other field names to them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from rubricator.core.documents import Document, Fields, Source, text_at, values_at, without_rubrics
from rubricator.errors import InputError

_TITLES = ("title", "name", "subject", "headline", "heading")
_MOST_TEXT_FIELDS = 3
_LEAST_SHARE = 0.25
"""Of the longest field's text, that another must have to be read beside it."""
_DEEPEST = 5


def guess_fields(sample: Sequence[Source], hinted: Fields) -> Fields:
    """The fields that hold some documents' prose. The usual names and the `hinted` ones win, where they are in use."""
    usual, used = Fields(), set[str]()
    prose: Counter[str] = Counter()
    for source in sample:
        for path, string in _strings(without_rubrics(source)):
            used.add(path)
            # Codes, dates and addresses have no spaces; nor has Chinese.
            if " " in string.strip() or not string.isascii():
                prose[path] += len(string)
    labels = {path for fields in (usual, hinted) for path in (fields.categories, fields.attribute)}
    by_length = [path for path, _ in prose.most_common() if path not in labels]
    named = (path for name in _TITLES for path in sorted(used) if path.lower() == name)
    title = next((path for path in (usual.title, hinted.title, *named) if path in used), usual.title)
    text = next((paths for paths in (usual.text, hinted.text) if used.intersection(paths) - {title}), None)
    if text is None:
        others = [path for path in by_length if path != title]
        text = tuple(path for path in others[:_MOST_TEXT_FIELDS] if prose[path] >= _LEAST_SHARE * prose[others[0]])
    if title not in used:
        title = next((path for path in by_length if path not in text), title)

    def in_use(*paths: str) -> str:
        return next((path for path in paths if any(any(values_at(each, path)) for each in sample)), paths[0])

    return Fields(in_use(usual.id, hinted.id), title, text or usual.text, date=in_use(usual.date, hinted.date))


def conformed(document: Document, read_by: Fields, fields: Fields) -> Document:
    """The document with its parts copied to where `fields` has them. It keeps all that it had."""
    source = dict(document.source)
    for old, new in ((read_by.id, fields.id), (read_by.date, fields.date)):
        if (values := list(values_at(source, old))) and not list(values_at(source, new)):
            source[new] = values[0]
    for part, paths in ((document.title, (fields.title,)), (document.text, fields.text)):
        if part and not any(text_at(source, path) for path in paths):
            source[paths[0]] = part
    result = fields.document(source, document.id)
    for wanted, found, paths in (
        (document.title, result.title, (fields.title,)),
        (document.text, result.text, fields.text),
    ):
        if wanted and wanted != found:
            raise InputError(
                f"the index is read by {quoted(paths)}, where this record has other text than in the named fields: "
                "add it to another index, or change the fields of this one"
            )
    return result


def quoted(paths: Sequence[str], between: str = " and ") -> str:
    return between.join(f'"{path}"' for path in paths)


def _strings(value: object, path: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    if isinstance(value, str) and value:
        yield path, value
    elif isinstance(value, list) and depth < _DEEPEST:
        for item in value:
            yield from _strings(item, path, depth + 1)
    elif isinstance(value, Mapping) and depth < _DEEPEST:
        for name, item in value.items():
            yield from _strings(item, f"{path}.{name}" if path else name, depth + 1)
