"""Growing a taxonomy from label paths and concept records, keeping the ids that it has."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, count

from rubricator.core.limits import MAX_DEPTH, MAX_ID_BYTES
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Concept, ConceptRecord, Path, clean_definition, clean_label, fold_label
from rubricator.core.taxonomy.reshaping import reshape, union
from rubricator.errors import InputError


def clean_path(labels: Path) -> Path:
    if len(labels) > MAX_DEPTH:
        raise InputError(f"a path has {len(labels)} levels, and the limit is {MAX_DEPTH}")
    return tuple(map(clean_label, labels))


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


def read_release(taxonomy: Taxonomy, records: Iterable[ConceptRecord]) -> tuple[Taxonomy, set[str]]:
    """The taxonomy with the records merged in, and the ids that the records name or lie under.

    A record with an id sets that concept's label and parents. One without is found by its path. Synonyms and related
    concepts add to those that editors gave, and a record without a definition leaves theirs.
    """
    release = _Release(taxonomy, sorted(records, key=lambda record: (len(record.path), record.id is None)))
    concepts = release.builder.concepts
    successors = {old: new for new in sorted(release.named) for old in concepts[new].replaces if old in concepts}
    successors |= release.namesakes()
    merged = reshape(taxonomy, concepts, {old: new for old, new in successors.items() if old not in release.named})
    return merged, {ancestor for concept_id in release.named for ancestor in merged.lineage(concept_id)}


class _Release:
    """Applies records, the shallow ones first, so that a path finds ancestors that have ids of their own."""

    def __init__(self, base: Taxonomy, records: list[ConceptRecord]) -> None:
        self._base = base
        self._given = {record.id for record in records if record.id}
        self._described: set[str] = set()
        self.builder = TaxonomyBuilder(base, reserved=self._given)
        self.named: set[str] = set()
        for record in records:
            self._apply(record)

    def namesakes(self) -> dict[str, str]:
        """Old concepts whose path the file gives to a new id, as when examples were read before their thesaurus."""
        found: dict[str, str] = {}
        for old in self._base:
            for place in old.places:
                parent = place.parent and found.get(place.parent, place.parent)
                new = self.builder.child(parent, place.label)
                if new and old.id not in self.named and new in self.named and new not in self._base:
                    found[old.id] = new
        return found

    def _apply(self, record: ConceptRecord) -> None:
        if not record.path:
            raise InputError("a concept has no label")
        above: Path = ()
        for step in clean_path(record.path[:-1]):
            above += (self._at(above[-1] if above else None, step),)
        label = clean_label(record.path[-1])
        parents = tuple(dict.fromkeys(above[-1:] + record.parents))
        if record.id:
            concept = self._identified(record.id, label, parents)
        else:
            concept = self.builder.concepts[self._at(parents[0] if parents else None, label)]
        self.named.update(above, [concept.id])
        self.builder.concepts[concept.id] = replace(
            concept,
            synonyms=union(concept.synonyms, (clean_label(name) for name in record.synonyms if name.strip())),
            related=union(concept.related, record.related),
            replaces=union(concept.replaces, record.replaces),
            group=record.group or concept.group,
            annotations=record.annotations or concept.annotations,
            definition=clean_definition(record.definition) or concept.definition,
        )

    def _at(self, parent: str | None, label: str) -> str:
        """A deleted concept's path leads to its parent; a taxonomy that has the concept brings it back."""
        found = self.builder.child(parent, label)
        return found if found and found != parent else self.builder.add(parent, label)

    def _identified(self, concept_id: str, label: str, parents: Path) -> Concept:
        if len(concept_id.encode()) > MAX_ID_BYTES:
            raise InputError(f'the id of "{label}" is longer than {MAX_ID_BYTES} bytes')
        known = self.builder.concepts.get(concept_id)
        if known is None:
            concept = Concept(concept_id, label, parents)
        elif concept_id in self._described:
            if fold_label(known.label) != fold_label(label):
                raise InputError(f'the id "{concept_id}" is given to both "{known.label}" and "{label}"')
            concept = replace(known, parents=union(known.parents, parents))
        else:
            concept = replace(known, label=label, parents=parents)
        self._described.add(concept_id)
        for place in concept.places:
            self.builder.place(concept_id, place.parent, label)
        return concept
