"""Reading and writing taxonomies, whatever their format."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import BinaryIO

from rubricator.core.taxonomy import Taxonomy
from rubricator.errors import InputError
from rubricator.formats import concept_records, concept_tables, path_lines, rdf
from rubricator.formats.files import FilePath, Input, open_input
from rubricator.formats.records import ConceptFile
from rubricator.formats.tables import TABLE_FORMATS

__all__ = ["READERS", "WRITERS", "ConceptFile", "read_concepts", "write_concepts"]

Reader = Callable[[Input, str], ConceptFile]
Writer = Callable[[Taxonomy, BinaryIO, str], None]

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
    ".ttl": r"(#.*\s*)*+(@prefix|@base|prefix\s+\S*:|base\s+<|<\w+:)",
    ".csv": r'PK\x03\x04|"?(id|path|label|name|category|(level|tier) ?\d)"?[,;]|(?s:.*?)\w\t+\w',
}


def read_concepts(path: FilePath, language: str = "en") -> ConceptFile:
    """One bad record refuses the file: half a taxonomy would look like a release that removed the rest."""
    with open_input(path) as file:
        found = READERS[_suffix(file)](file, language)
        if not found.records:
            raise InputError(f"{file.name} holds no concepts")
        return found


def write_concepts(taxonomy: Taxonomy, format: str, stream: BinaryIO, language: str = "en") -> None:
    if format not in WRITERS:
        raise InputError(f'there is no taxonomy format "{format}": choose from {", ".join(WRITERS)}')
    WRITERS[format](taxonomy, stream, language)


def _suffix(file: Input) -> str:
    if file.suffix in READERS and file.suffix != ".txt":
        return file.suffix
    opening = file.opening()
    return next((suffix for suffix, start in _OPENINGS.items() if re.match(start, opening, re.IGNORECASE)), ".txt")
