"""Reading a SKOS thesaurus from its triples."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from urllib.parse import unquote

from pyoxigraph import BlankNode, Literal, NamedNode, Quad

from rubricator.core.limits import MAX_DEFINITION_LENGTH
from rubricator.core.taxonomy.concepts import Annotation, ConceptRecord, clean_label
from rubricator.core.taxonomy.reshaping import union
from rubricator.core.taxonomy.translations import LABEL_LANGUAGE
from rubricator.errors import InputError
from rubricator.formats.records import ConceptReading
from rubricator.formats.trees.cycles import DROPPED, links_to_drop

SKOS = "http://www.w3.org/2004/02/skos/core#"
DCT = "http://purl.org/dc/terms/"
TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
OWN_TERMS = "urn:rubricator:term#"
OWN_SCHEME = "urn:rubricator:scheme"
OWN_IDS = "urn:rubricator:concept/"
"""Stands before an id that is no URI."""

MAPPINGS = ("exactMatch", "closeMatch", "broadMatch", "narrowMatch", "relatedMatch")

_XL = "http://www.w3.org/2008/05/skos-xl#"
_RDFS_LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
_DEPRECATED = "http://www.w3.org/2002/07/owl#deprecated"
# ISO 25964 tells kinds of hierarchy apart: generic, partitive and instantial.
_KINDS = {
    f"http://purl.org/iso25964/skos-thes#{link}{kind}": SKOS + link
    for link in ("broader", "narrower")
    for kind in ("Generic", "Partitive", "Instantial")
}
_INVERSES = {SKOS + "narrower": SKOS + "broader", DCT + "replaces": DCT + "isReplacedBy"}


def read_triples(triples: Iterable[Quad], reading: ConceptReading) -> tuple[ConceptRecord, ...]:
    graph, language = _Graph(triples), reading.language
    if not graph.concepts:
        raise InputError("it holds no skos:Concept, so it is not a SKOS thesaurus")
    names = {uri: graph.names(uri) for uri in graph.concepts}
    counts = Counter(name.language for found in names.values() for name in found)

    def preference(name: Annotation) -> tuple[bool, bool, bool, bool, int, str]:
        tag = name.language
        is_foreign = not any(_speaks(tag, other) for other in reading.other_languages)
        return tag != language.lower(), not _speaks(tag, language), tag is not None, is_foreign, -counts[tag], tag or ""

    labels = {uri: min(found, key=preference) for uri, found in names.items()}
    replaced = graph.replaced()
    records = tuple(_record(graph, uri, label, language, replaced[uri]) for uri, label in labels.items())
    reading.understood.layout = "SKOS"
    for notice in _notices(graph, list(labels.values()), language):
        reading.understood.note(notice)
    return _without_cycles(records, reading)


def _without_cycles(records: tuple[ConceptRecord, ...], reading: ConceptReading) -> tuple[ConceptRecord, ...]:
    by_id = {record.id or "": record for record in records}
    for child, parent in links_to_drop({key: record.parents for key, record in by_id.items()}):
        by_id[child] = replace(by_id[child], parents=tuple(each for each in by_id[child].parents if each != parent))
        reading.understood.note(DROPPED.format(by_id[child].path[-1], by_id[parent].path[-1]))
    return tuple(by_id.values())


class _Graph:
    def __init__(self, triples: Iterable[Quad]) -> None:
        self.links: dict[tuple[str, str], list[str]] = defaultdict(list)
        self.texts: dict[str, list[Annotation]] = defaultdict(list)
        for subject, predicate, value, _ in triples:
            if isinstance(value, Literal):
                self.texts[subject.value].append(Annotation(predicate.value, value.value, value.language))
            elif isinstance(value, NamedNode | BlankNode):
                self.links[subject.value, _KINDS.get(predicate.value, predicate.value)].append(value.value)
        for (source, link), targets in list(self.links.items()):
            self._infer(source, link, targets)
        subjects = dict.fromkeys(source for source, _ in self.links)
        deprecated = {uri for uri in subjects if self._is_deprecated(uri)}
        # One that still has concepts in use under it stays, or they would lose their place.
        self.retired = deprecated - {
            up for uri in subjects.keys() - deprecated for up in self.linked(uri, SKOS + "broader")
        }
        self.concepts = dict.fromkeys(uri for uri in subjects if uri not in self.retired and self._is_concept(uri))

    def linked(self, uri: str, link: str) -> tuple[str, ...]:
        return union(self.links.get((uri, link), ()))

    def said(self, uri: str, predicate: str) -> list[Annotation]:
        return [text for text in self.texts.get(uri, ()) if text.property == predicate and text.value.strip()]

    def names(self, uri: str) -> list[Annotation]:
        found = (self.said(uri, predicate) for predicate in (SKOS + "prefLabel", _RDFS_LABEL, SKOS + "notation"))
        return next(filter(None, found), [Annotation("", _id(uri))])

    def replaced(self) -> dict[str, list[str]]:
        """The old URIs that each concept stands for. One that was split among several has no single heir."""
        heirs = defaultdict(list)
        for old in [uri for uri, link in self.links if link == DCT + "isReplacedBy" and uri not in self.concepts]:
            heir, seen = old, set()
            while heir not in self.concepts and heir not in seen:
                seen.add(heir)
                successors = self.linked(heir, DCT + "isReplacedBy")
                heir = successors[0] if len(successors) == 1 else heir
            heirs[heir].append(old)
        return heirs

    def _infer(self, source: str, link: str, targets: list[str]) -> None:
        for target in targets:
            if link in _INVERSES:
                self.links[target, _INVERSES[link]].append(source)
            elif link.startswith(_XL) and link.endswith("Label"):
                forms = self.said(target, _XL + "literalForm")
                self.texts[source] += [Annotation(link.replace(_XL, SKOS), f.value, f.language) for f in forms]
            elif link.removeprefix(SKOS) in MAPPINGS:
                self.texts[source].append(Annotation(link, target))

    def _is_deprecated(self, uri: str) -> bool:
        return any(flag.value in ("true", "1") for flag in self.said(uri, _DEPRECATED))

    def _is_concept(self, uri: str) -> bool:
        types = self.linked(uri, TYPE)
        placed = any((uri, SKOS + link) in self.links for link in ("broader", "narrower", "topConceptOf"))
        container = SKOS + "Collection" in types or SKOS + "ConceptScheme" in types
        return SKOS + "Concept" in types or (placed and not container and bool(self.said(uri, SKOS + "prefLabel")))


def _record(graph: _Graph, uri: str, label: Annotation, language: str, replaced: list[str]) -> ConceptRecord:
    foreign = label.language not in (None, language.lower())
    synonyms, group, definition = [], None, ""
    annotations = [Annotation(LABEL_LANGUAGE, label.language or "")] if foreign else []
    for text in union(graph.texts.get(uri, ())):
        name = unquote(text.property.removeprefix(SKOS).removeprefix(OWN_TERMS))
        in_language = text.language is None or _speaks(text.language, label.language or language)
        if name in ("altLabel", "hiddenLabel") and in_language and text.value.strip():
            synonyms.append(" ".join(text.value.split()))
        if text.property == OWN_TERMS + "group":
            group = text.value
        elif name == "definition" and in_language and not definition and len(text.value) <= MAX_DEFINITION_LENGTH:
            definition = text.value
        elif text.property.startswith((SKOS, OWN_TERMS)) and text != label and not (name == "altLabel" and in_language):
            annotations.append(Annotation(name, text.value, text.language))

    # Our own export says whether there is a definition.
    if not definition and not graph.linked(OWN_SCHEME, TYPE):
        notes = (each for each in annotations if each.property == "scopeNote")
        in_use = (
            each.value for each in notes if not each.language or _speaks(each.language, label.language or language)
        )
        definition = next(in_use, "")[:MAX_DEFINITION_LENGTH]

    def within(link: str) -> tuple[str, ...]:
        return tuple(_id(other) for other in graph.linked(uri, SKOS + link) if other in graph.concepts and other != uri)

    return ConceptRecord(
        path=(clean_label(label.value),),
        id=_id(uri),
        parents=within("broader"),
        synonyms=union(synonyms),
        related=within("related"),
        group=group,
        replaces=tuple(map(_id, replaced)),
        annotations=tuple(annotations),
        definition=definition,
    )


def _notices(graph: _Graph, labels: list[Annotation], language: str) -> Iterator[str]:
    others = Counter(label.language for label in labels if label.language and not _speaks(label.language, language))
    for other, count in others.most_common():
        yield f'{count:,} of {len(labels):,} concepts have no label in "{language}", so their "{other}" label is used'
    if unnamed := sum(not label.property for label in labels):
        yield f"concepts without a label, named by their URI: {unnamed:,}"
    if graph.retired:
        yield f"deprecated concepts left out: {len(graph.retired):,}; one with a single replacement leads to it"
    if cut := sum(
        any(up not in graph.concepts for up in graph.linked(uri, SKOS + "broader")) for uri in graph.concepts
    ):
        yield f"concepts that lose a parent because it is not in the file: {cut:,}"


def _speaks(tag: str | None, language: str) -> bool:
    return tag is not None and tag.partition("-")[0] == language.lower().partition("-")[0]


def _id(uri: str) -> str:
    return unquote(uri.removeprefix(OWN_IDS)) if uri.startswith(OWN_IDS) else uri
