"""Reading and writing taxonomies, whatever their format."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import BinaryIO

from rubricator.core.limits import MAX_DEPTH
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Annotation, ConceptRecord, Path
from rubricator.core.taxonomy.translations import LABEL_LANGUAGE, Translation, translations
from rubricator.errors import InputError
from rubricator.formats import concept_records, concept_tables, path_lines, rdf
from rubricator.formats.files import FilePath, Input, open_input
from rubricator.formats.grid import HEADER_ROWS
from rubricator.formats.records import ConceptFields, ConceptFile, ConceptReading, ReadingOptions
from rubricator.formats.tables import TABLE_FORMATS
from rubricator.formats.trees.sheet import is_code
from rubricator.formats.understanding import Understanding

__all__ = ["READERS", "WRITERS", "ConceptFile", "read_concepts", "write_concepts"]

Reader = Callable[[Input, ConceptReading], tuple[ConceptRecord, ...]]
Writer = Callable[[Taxonomy, BinaryIO, Sequence[str]], None]

READERS: Mapping[str, Reader] = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), concept_records.read),
    **dict.fromkeys((".csv", ".tsv", ".xlsx"), concept_tables.read),
    **dict.fromkeys((".ttl", ".turtle", ".nt", ".n3"), rdf.TURTLE.read),
    **dict.fromkeys((".rdf", ".rdfxml", ".xml"), rdf.RDF_XML.read),
    ".txt": path_lines.read,
}
WRITERS: Mapping[str, Writer] = {
    "jsonl": concept_records.write,
    **{format: partial(concept_tables.write, format) for format in TABLE_FORMATS},
    "turtle": rdf.TURTLE.write,
    "rdfxml": rdf.RDF_XML.write,
}

# How each format begins, for standard input and for names that say little: Excel saves tab-separated text as .txt.
_OPENINGS = {
    ".json": r"\{|\[\s*\{",
    ".rdf": r"<[?!]|<[\w:]+\s+xml",
    ".ttl": r"(#.*\s*)*+(@prefix|@base|prefix\s+\S*:|base\s+<|<\w+:\S*>\s+(<|a\s))",
    ".csv": r'PK\x03\x04|"?(id|path|label|name|category|(level|tier) ?\d)"?[,;]|(?s:.*?)[\w>]\t+\w',
}


def read_concepts(
    path: FilePath,
    language: str = "en",
    *,
    fields: ConceptFields | None = None,
    options: ReadingOptions | None = None,
    taxonomy: Taxonomy | None = None,
    understood: Understanding | None = None,
) -> ConceptFile:
    """One bad record refuses the file: half a taxonomy would look like a release that removed the rest.

    The `language` may be a list, such as "en,de". The `taxonomy` that is already there helps to read the file.
    What was `understood` is kept even if it is refused.
    """
    fields, options = fields or ConceptFields(), options or ReadingOptions()
    with open_input(path, encoding=options.encoding) as file:
        understood = understood or Understanding(file.name)
        first, *others = language.split(",")
        reading = ConceptReading(understood, first, fields, options, taxonomy or Taxonomy(), tuple(others))
        if not (records := READERS[_suffix(file)](file, reading)):
            raise InputError(f"{file.name} holds no concepts")
    understood.note_paths(_first_paths(records))
    for other in others:
        if lacking := sum(not _has_label(record, other) for record in records):
            understood.note(f'{lacking:,} of {len(records):,} concepts have no label in "{other}" in this file')
    return ConceptFile(records, understood)


def _has_label(record: ConceptRecord, language: str) -> bool:
    is_own = Annotation(LABEL_LANGUAGE, language) in record.annotations
    return is_own or bool(translations(record).get(language, Translation()).label)


def _first_paths(records: Sequence[ConceptRecord]) -> Iterator[Path]:
    """Each concept's labels from the top down, through its first parents."""
    by_id = {record.id: record for record in reversed(records)}
    for record in records:
        if record.id and by_id[record.id] is not record:
            continue
        path, step = record.path, record
        while step.parents and step.parents[0] in by_id and len(path) <= MAX_DEPTH:
            step = by_id[step.parents[0]]
            path = (*step.path, *path)
        yield path


def write_concepts(taxonomy: Taxonomy, format: str, stream: BinaryIO, language: str = "en") -> None:
    if format not in WRITERS:
        raise InputError(f'there is no taxonomy format "{format}": choose from {", ".join(WRITERS)}')
    WRITERS[format](taxonomy, stream, language.split(","))


def _suffix(file: Input) -> str:
    if file.head.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{file.name} is in Excel's old format, or has a password: save it as XLSX or CSV")
    if file.suffix in (".yaml", ".yml"):
        raise InputError(f"{file.name} is YAML, which is not read: convert it to JSON")
    if file.suffix in READERS and file.suffix != ".txt":
        return file.suffix
    opening = file.opening()
    found = (suffix for suffix, start in _OPENINGS.items() if re.match(start, opening, re.IGNORECASE))
    return next(found, ".csv" if _has_a_column_of_codes(opening) else ".txt")


def _has_a_column_of_codes(opening: str) -> bool:
    lines = [line for line in opening.splitlines()[:HEADER_ROWS] if line.strip() and not line.startswith(("#", "`"))]
    rows = [[cell.strip(' "') for cell in re.split(r"[;|]|(?<!\d),|,(?!\d{3})", line)] for line in lines]
    return 2 * sum(len(row) > 1 and any(is_code(cell) and not cell.isalpha() for cell in row) for row in rows) > len(
        rows
    )
