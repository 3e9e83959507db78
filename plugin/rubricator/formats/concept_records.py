"""Concept records as JSON: the taxonomy's own format."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, BinaryIO

import msgspec

from rubricator.core.documents import Source
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import ConceptRecord, clean_label, fold_label
from rubricator.core.taxonomy.translations import Translation, split_off
from rubricator.core.text.languages import language_named
from rubricator.errors import InputError
from rubricator.formats import json_stream
from rubricator.formats.files import Input
from rubricator.formats.paths import PathSyntax
from rubricator.formats.records import ConceptFields, ConceptReading, Location, Record, located
from rubricator.formats.trees.nesting import sheet_of
from rubricator.formats.trees.rows import read_sheet

_FIELDS = {*ConceptRecord.__dataclass_fields__, "translations"}


def read(file: Input, reading: ConceptReading) -> tuple[ConceptRecord, ...]:
    """JSON in any other shape is read as a table is."""
    items = []
    for item in _bare_paths(file) or json_stream.read(file):
        if not isinstance(item, Record):
            raise InputError(str(item))
        items.append(item)
    if not items or not _is_own(items[0].source) or reading.fields != ConceptFields():
        return read_sheet(sheet_of(items, reading.fields), reading)
    names = list(dict.fromkeys(name for item in items for name in item.source))
    reading.understood.layout = "concept records"
    reading.understood.note_columns(names, {name: [name] for name in names if name in _FIELDS})
    written = (path for item in items if isinstance(path := item.source.get("path"), str))
    syntax = PathSyntax.of(written, reading.taxonomy, reading.options, lists=False)
    records = []
    for item in items:
        with located(item.location):
            records.append(_concept(dict(item.source), syntax))
    return tuple(records)


def _bare_paths(file: Input) -> list[Record]:
    """A list of paths, each a text or a list of labels."""
    if not re.match(r'\[[\s\[]*"', file.opening()):
        return []
    try:
        paths = msgspec.json.decode(file.whole_text(), type=list[str | list[str]])
    except msgspec.DecodeError as error:
        raise InputError(f"{file.name} is no list of paths: {error}") from None
    return [Record({"path": path}, Location(file.name)) for path in paths]


def _is_own(source: Source) -> bool:
    return isinstance(source.get("path"), list) or ("path" in source and source.keys() <= _FIELDS)


def write(taxonomy: Taxonomy, stream: BinaryIO, languages: Sequence[str]) -> None:
    for concept, record in zip(taxonomy, records_of(taxonomy), strict=True):
        known, notes = split_off(concept, languages)
        fields = _filled(replace(record, annotations=notes))
        if known:
            fields["translations"] = {language: _filled(each) for language, each in known.items()}
        stream.write(msgspec.json.encode(fields) + b"\n")


def _filled(value: ConceptRecord | Translation) -> dict[str, Any]:
    return {name: part for name, part in msgspec.to_builtins(value).items() if part}


def records_of(taxonomy: Taxonomy) -> Iterator[ConceptRecord]:
    """One record for each concept, parents first. It lists its parents only where its path cannot tell them."""
    places = [((place.parent, fold_label(place.label)), concept.id) for concept in taxonomy for place in concept.places]
    holders = Counter(place for place, _ in places)
    twins = {concept_id for place, concept_id in places if holders[place] > 1}
    for concept in taxonomy:
        told = len(concept.parents) < 2 and twins.isdisjoint(taxonomy.paths(concept.id)[0][:-1])
        yield ConceptRecord(
            taxonomy.labels(concept.id),
            concept.id,
            () if told else concept.parents,
            concept.synonyms,
            concept.related,
            concept.group,
            concept.replaces,
            concept.annotations,
            concept.definition,
        )


def _concept(source: dict[str, Any], syntax: PathSyntax) -> ConceptRecord:
    fields = _stated(source)
    if isinstance(fields.get("path"), str):
        fields["path"] = syntax.path(fields["path"])
    if type(fields.get("id")) is int:
        fields["id"] = str(fields["id"])
    if not fields.get("path"):
        raise InputError('a concept record needs a path, as in {"path": ["Kitchen", "Ovens"]}')
    try:
        record = msgspec.convert(fields, ConceptRecord)
        given = msgspec.convert(fields.get("translations", {}), dict[str, str | Translation])
    except msgspec.ValidationError as error:
        raise InputError(f"not a concept record: {error}") from None
    path = tuple(map(clean_label, record.path[-1:] if record.parents else record.path))
    return translated(replace(record, path=path), given)


def _stated(value: Any, depth: int = 3) -> Any:
    """Without the keys that are null or empty, down to the parts of translations."""
    if not (depth and isinstance(value, dict)):
        return value
    return {name: _stated(part, depth - 1) for name, part in value.items() if part not in (None, "")}


def translated(record: ConceptRecord, translations: Mapping[str, str | Translation]) -> ConceptRecord:
    """With some translations by language, each of which may be a label alone."""
    notes = record.annotations
    for language, each in translations.items():
        code = language_named(language) or language.lower()
        if not re.fullmatch("[a-z]{2,3}", code):
            raise InputError(f'"{language[:40]}" is no language: translations are keyed by codes such as "de"')
        notes += (Translation(each) if isinstance(each, str) else each).cleaned().annotations(code)
    return replace(record, annotations=notes)
