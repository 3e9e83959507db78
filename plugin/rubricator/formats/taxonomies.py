"""Reading and writing taxonomies, whatever their format."""

from typing import BinaryIO

from rubricator.core.taxonomy import Taxonomy
from rubricator.formats import concept_records
from rubricator.formats.files import FilePath, open_input
from rubricator.formats.records import ConceptFile

__all__ = ["ConceptFile", "read_concepts", "write_concepts"]


def read_concepts(path: FilePath, language: str = "en") -> ConceptFile:
    with open_input(path) as file:
        return concept_records.read(file, language)


def write_concepts(taxonomy: Taxonomy, format: str, stream: BinaryIO, language: str = "en") -> None:
    concept_records.write(taxonomy, stream, language)
