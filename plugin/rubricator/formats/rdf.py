"""SKOS as Turtle, N-Triples and RDF/XML. The parser fetches nothing, whatever a file refers to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse, serialize

from rubricator.core.limits import MAX_NESTING, MAX_UNPACKED_BYTES
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Annotation, Concept, ConceptRecord
from rubricator.core.taxonomy.translations import LABEL_LANGUAGE, own_language
from rubricator.errors import InputError
from rubricator.formats.files import Input
from rubricator.formats.markup import check_nesting
from rubricator.formats.records import ConceptReading, Location, located
from rubricator.formats.skos import (
    DCT,
    MAPPINGS,
    OWN_IDS,
    OWN_SCHEME,
    OWN_TERMS,
    SKOS,
    TYPE,
    read_triples,
)

_SCHEME = NamedNode(OWN_SCHEME)
_SKOS_TEXTS = re.compile(
    r"(pref|alt|hidden)Label|(scope|history|editorial|change)Note|note|notation|definition|example"
)
# Ontology editors shorten namespaces with entities. One that holds a single short URI cannot multiply or fetch.
_OTHER_ENTITY = re.compile(r"""<!ENTITY(?!\s+[\w.-]+\s+(["'])\w+:[^\s&%"'<]{1,200}\1\s*>)""", re.IGNORECASE)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Rdf:
    syntax: RdfFormat

    def read(self, file: Input, reading: ConceptReading) -> tuple[ConceptRecord, ...]:
        reading.understood.note_encoding(file)
        text = file.whole_text(MAX_UNPACKED_BYTES)
        if self.syntax == RdfFormat.RDF_XML:
            check_nesting(text, file.name)
        with located(Location(file.name)):
            if self.syntax == RdfFormat.RDF_XML:
                text = _checked_xml(text)
            elif text.count("<<(") > MAX_NESTING:
                raise InputError("it holds triples nested in triples, which SKOS does not use: export plain SKOS")
            try:
                return read_triples(parse(text, self.syntax, base_iri=OWN_IDS, lenient=True), reading)
            except (SyntaxError, MemoryError) as error:
                reason = " ".join(str(error.args[0]).split())[:300]
                raise InputError(f"not valid {self.syntax.name}: {reason}") from None

    def write(self, taxonomy: Taxonomy, stream: BinaryIO, languages: Sequence[str]) -> None:
        triples = [Triple(_SCHEME, NamedNode(TYPE), NamedNode(SKOS + "ConceptScheme"))]
        for concept in taxonomy:
            try:
                triples += [Triple(_uri(concept.id), NamedNode(p), value) for p, value in _facts(concept, languages)]
            except ValueError as error:
                raise InputError(f'"{concept.label}" has a language code that SKOS does not allow: {error}') from None
        stream.write(serialize(triples, format=self.syntax, prefixes={"skos": SKOS, "dct": DCT}) or b"")


TURTLE = Rdf(RdfFormat.TURTLE)
RDF_XML = Rdf(RdfFormat.RDF_XML)


def _checked_xml(text: str) -> str:
    if _OTHER_ENTITY.search(text):
        raise InputError("it declares an XML entity that is more than a namespace: save it without entities")
    # The parser takes a file that stops between two elements for a whole one.
    if not re.search(r"</([\w.-]+:)?RDF\s*>", text) and re.search(r"<([\w.-]+:)?RDF\s", text):
        raise InputError("it ends before </rdf:RDF>, so it was cut short: copy it again")
    return re.sub(r"\A\s*<\?xml[^>]*>", "", text)  # the encoding named there no longer holds


def _facts(concept: Concept, languages: Sequence[str]) -> Iterator[tuple[str, NamedNode | Literal]]:
    stated = (note.value for note in concept.annotations if note.property == LABEL_LANGUAGE)
    language = next(stated, own_language(concept, languages))
    hidden = {note.value for note in concept.annotations if note.property == "hiddenLabel"}
    yield TYPE, NamedNode(SKOS + "Concept")
    yield SKOS + ("inScheme" if concept.parents else "topConceptOf"), _SCHEME
    yield SKOS + "prefLabel", _literal(concept.label, language)
    yield from ((SKOS + "altLabel", _literal(name, language)) for name in concept.synonyms if name not in hidden)
    yield from ((SKOS + "broader", _uri(parent)) for parent in concept.parents)
    yield from ((SKOS + "related", _uri(other)) for other in concept.related)
    yield from ((DCT + "replaces", _uri(old)) for old in concept.replaces)
    if concept.definition:
        yield SKOS + "definition", _literal(concept.definition, language)
    if concept.group:
        yield OWN_TERMS + "group", _literal(concept.group)
    yield from (_annotation(note) for note in concept.annotations if note.property != LABEL_LANGUAGE)


def _annotation(note: Annotation) -> tuple[str, NamedNode | Literal]:
    if note.property in MAPPINGS:
        target = _uri(note.value)
        return SKOS + note.property, target if target.value == note.value else _literal(note.value)
    namespace = SKOS if _SKOS_TEXTS.fullmatch(note.property) else OWN_TERMS
    return namespace + quote(note.property, safe=""), _literal(note.value, note.language)


def _literal(text: str, language: str | None = None) -> Literal:
    return Literal(_NOT_XML.sub(" ", text), language=language or None)


def _uri(concept_id: str) -> NamedNode:
    try:
        if not concept_id.startswith(OWN_IDS):
            return NamedNode(concept_id)
    except ValueError:
        pass
    return NamedNode(OWN_IDS + re.sub(r"^\.", "%2E", quote(concept_id, safe="")))
