"""Growing a taxonomy from label paths and concept records, keeping the ids that it has."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain, count

from rubricator.core.limits import MAX_DEPTH, MAX_ID_BYTES
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import (
    Concept,
    ConceptRecord,
    Path,
    Place,
    clean_definition,
    clean_label,
    fold_label,
)
from rubricator.core.taxonomy.reshaping import union
from rubricator.core.taxonomy.translations import Translation
from rubricator.errors import InputError


def clean_path(labels: Path) -> Path:
    if len(labels) > MAX_DEPTH:
        raise InputError(f"a path has {len(labels)} levels, and the limit is {MAX_DEPTH}")
    return tuple(map(clean_label, labels))


def as_translations(taxonomy: Taxonomy, records: Iterable[ConceptRecord], language: str) -> tuple[ConceptRecord, ...]:
    """Records that only give concepts their names in a further language, from those of an edition in that language."""
    return tuple(
        ConceptRecord(
            (taxonomy[record.id].label,),
            record.id,
            taxonomy[record.id].parents,
            annotations=Translation(record.path[-1], record.synonyms, record.definition)
            .cleaned()
            .annotations(language),
        )
        for record in records
        if record.id and record.id in taxonomy
    )


class TaxonomyBuilder:
    """A taxonomy that can still grow."""

    def __init__(self, base: Taxonomy, reserved: Iterable[str] = ()) -> None:
        self._base = base
        self.concepts = {concept.id: concept for concept in base}
        self._taken = {*self.concepts, *reserved, *(old for concept in base for old in concept.replaces)}
        self._placed: dict[tuple[str | None, str], str] = {}

    def add_path(self, labels: Path) -> Path:
        """The ids along a path of labels, with a new concept for each step that has none."""
        ids: list[str] = []
        for label in clean_path(labels):
            parent = ids[-1] if ids else None
            ids.append(self.child(parent, label) or self.add(parent, label))
        return tuple(ids)

    def child(self, parent: str | None, label: str) -> str | None:
        return self._placed.get((parent, fold_label(label))) or self._base.child(parent, label)

    def add(self, parent: str | None, label: str) -> str:
        concept_id = self._new_id(parent, label)
        self.concepts[concept_id] = Concept(concept_id, label, (parent,) if parent else ())
        self.place(concept_id, parent, label)
        return concept_id

    def place(self, concept_id: str, parent: str | None, label: str) -> None:
        self._placed[parent, fold_label(label)] = concept_id

    def build(self) -> Taxonomy:
        return Taxonomy(self.concepts.values())

    def _new_id(self, parent: str | None, label: str) -> str:
        plain = _slug(label)
        qualified = f"{_slug(self.concepts[parent].label)}-{plain}" if parent in self.concepts else plain
        candidates = chain([plain, qualified], (f"{qualified}-{number}" for number in count(2)))
        concept_id = next(candidate for candidate in candidates if candidate not in self._taken)
        self._taken.add(concept_id)
        return concept_id


def _slug(label: str) -> str:
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", label.casefold()))
    words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in unaccented).split()
    return unicodedata.normalize("NFC", "-".join(words))[:50].rstrip("-") or "concept"


class Statements:
    """What a file's records say of each concept, by its id, as `said`. Some name it by that id, and others by a path.

    `known` has the places at which earlier imports had each concept. A path leads there, whatever editors did since.
    """

    def __init__(self, base: Taxonomy, records: Iterable[ConceptRecord], known: Mapping[str, Iterable[Place]]) -> None:
        # The shallow ones come first, so that a path finds ancestors that have ids of their own.
        ordered = sorted(records, key=lambda record: (len(record.path), record.id is None))
        self._base = base
        self._builder = TaxonomyBuilder(base, reserved=[*known, *(record.id for record in ordered if record.id)])
        self.said: dict[str, Concept] = {}
        self.places: dict[str, list[Place]] = defaultdict(list)
        self.with_ids: set[str] = set()
        for concept_id, places in known.items():
            for place in places:
                there = base.child(place.parent, place.label)
                if concept_id in base or there in (None, base.current(concept_id)):
                    self._builder.place(concept_id, place.parent, place.label)
        for record in ordered:
            self._read(record)

    def namesakes(self) -> dict[str, str]:
        """Old concepts whose path the file gives to a new id, as when examples were read before their thesaurus."""
        found: dict[str, str] = {}
        for old in self._base:
            for place in old.places:
                parent = place.parent and found.get(place.parent, place.parent)
                new = self._builder.child(parent, place.label)
                if new and old.id not in self.said and new in self.said and new not in self._base:
                    found[old.id] = new
        return found

    def _read(self, record: ConceptRecord) -> None:
        if not record.path:
            raise InputError("a concept has no label")
        above: Path = ()
        for step in clean_path(record.path[:-1]):
            above = (self._at(above[0] if above else None, step).id,)
        label, parents = clean_label(record.path[-1]), union(above, record.parents)
        if record.id:
            concept = self._identified(record.id, label, parents)
        else:
            concept = self._at(parents[0] if parents else None, label)
        self.said[concept.id] = replace(
            concept,
            synonyms=union(concept.synonyms, (clean_label(name) for name in record.synonyms if name.strip())),
            related=union(concept.related, record.related),
            replaces=union(concept.replaces, record.replaces),
            group=record.group or concept.group,
            annotations=record.annotations or concept.annotations,
            definition=clean_definition(record.definition) or concept.definition,
        )

    def _at(self, parent: str | None, label: str) -> Concept:
        """A deleted concept's path leads to its parent. Unless an earlier import had it, the file brings it back."""
        found = self._builder.child(parent, label)
        if not found or found == parent:
            found = self._builder.add(parent, label)
        if (place := Place(parent, label)) not in self.places[found]:
            self.places[found].append(place)
        return self.said.setdefault(found, Concept(found, label, (parent,) if parent else ()))

    def _identified(self, concept_id: str, label: str, parents: Path) -> Concept:
        if len(concept_id.encode()) > MAX_ID_BYTES:
            raise InputError(f'the id of "{label}" is longer than {MAX_ID_BYTES} bytes')
        concept = self.said.get(concept_id) or Concept(concept_id, label)
        if concept_id not in self.with_ids:
            concept = replace(concept, label=label, parents=parents)
        elif fold_label(concept.label) == fold_label(label):
            concept = replace(concept, parents=union(concept.parents, parents))
        else:
            raise InputError(f'the id "{concept_id}" is given to both "{concept.label}" and "{label}"')
        self.with_ids.add(concept_id)
        self._builder.concepts[concept_id] = concept
        self.places[concept_id] += concept.places
        for place in concept.places:
            self._builder.place(concept_id, place.parent, label)
        return concept
