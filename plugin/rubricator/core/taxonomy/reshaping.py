"""Renaming, moving, merging and deleting concepts, so that old ids and old paths still lead somewhere right."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import replace
from typing import TypeVar

from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import Concept, Place, fold_label
from rubricator.core.taxonomy.translations import Translation, translations, with_translation
from rubricator.errors import InputError

T = TypeVar("T")


def with_concept(taxonomy: Taxonomy, concept: Concept) -> Taxonomy:
    """The taxonomy with one concept added or changed."""
    known = taxonomy[concept.id].places if concept.id in taxonomy else ()
    for place in set(concept.places) - set(known):
        for sibling in taxonomy.children(place.parent):
            if sibling != concept.id and fold_label(taxonomy[sibling].label) == fold_label(concept.label):
                raise InputError(f'"{taxonomy[sibling].label}" is there already: choose another label, or merge them')
    return reshape(taxonomy, {each.id: each for each in taxonomy} | {concept.id: concept})


def merged(taxonomy: Taxonomy, source: str, target: str) -> Taxonomy:
    """The target takes the source's children, names and id. Children that have the same label merge too."""
    if target in taxonomy.subtree(source):
        raise InputError(f'"{taxonomy[source].label}" cannot be merged into itself or a concept under it')
    return reshape(
        taxonomy, {each.id: each for each in taxonomy}, {source: target} | _twins(taxonomy, source, target, {source})
    )


def without(taxonomy: Taxonomy, concept_id: str) -> Taxonomy:
    """The concept's children move up a level, merging with namesakes there, and its first parent stands in for it."""
    gone = taxonomy[concept_id]
    concepts = {each.id: each for each in taxonomy}
    for child in taxonomy.children(concept_id):
        others = tuple(parent for parent in concepts[child].parents if parent != concept_id)
        concepts[child] = replace(concepts[child], parents=union(others, gone.parents))
    del concepts[concept_id]
    if gone.parents:
        concepts[gone.parents[0]] = _standing_in(concepts[gone.parents[0]], gone)
    return reshape(taxonomy, concepts, _twins(taxonomy, concept_id, gone.places[0].parent, {concept_id}))


def only(taxonomy: Taxonomy, kept: Container[str]) -> Taxonomy:
    """Just some concepts, which must include their ancestors. The nearest one kept stands in for each that goes."""
    concepts = {concept.id: concept for concept in taxonomy if concept.id in kept}
    for gone in taxonomy:
        above = [step for step in taxonomy.paths(gone.id)[0] if step in kept]
        if gone.id not in kept and above:
            concepts[above[-1]] = _standing_in(concepts[above[-1]], gone)
    return reshape(taxonomy, concepts)


def reshape(before: Taxonomy, concepts: Mapping[str, Concept], merges: Mapping[str, str] | None = None) -> Taxonomy:
    """Make the taxonomy that follows `before`: apply merges (source id to target id), and mend every reference."""
    merges = merges or {}
    kept = {concept_id: concept for concept_id, concept in concepts.items() if concept_id not in merges}
    for source, target in merges.items():
        heir = target
        while heir in merges:
            heir = merges[heir]
        kept[heir] = _absorbing(kept[heir], concepts[source])
    successors = {old: concept.id for concept in kept.values() for old in concept.replaces if old not in kept}

    def mended(concept: Concept) -> Concept:
        def follow(ids: Iterable[str]) -> tuple[str, ...]:
            return tuple(each for each in union(successors.get(old, old) for old in ids) if each != concept.id)

        concept = replace(
            concept,
            parents=follow(concept.parents),
            related=tuple(each for each in follow(concept.related) if each in kept),
            replaces=tuple(old for old in concept.replaces if old not in kept),
        )
        earlier = before[concept.id].places if concept.id in before else ()
        places = (*concept.former_places, *earlier)
        former = union(
            Place(place.parent and successors.get(place.parent, place.parent), place.label) for place in places
        )
        return replace(concept, former_places=tuple(place for place in former if place not in concept.places))

    return Taxonomy(map(mended, kept.values()))


def union(*groups: Iterable[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(item for group in groups for item in group))


def _twins(taxonomy: Taxonomy, source: str, target: str | None, leaving: set[str]) -> dict[str, str]:
    """The merges that are due when the source's children join the target's.

    Each adds its source to those `leaving`, which take part in no further merge, so that none runs in a circle.
    """
    pairs: dict[str, str] = {}
    twins = {fold_label(taxonomy[child].label): child for child in taxonomy.children(target) if child not in leaving}
    for child in taxonomy.children(source):
        twin = twins.get(fold_label(taxonomy[child].label), child)
        if leaving.isdisjoint((child, twin)) and twin not in taxonomy.subtree(child):
            leaving.add(child)
            pairs |= {child: twin} | _twins(taxonomy, child, twin, leaving)
    return pairs


def _standing_in(heir: Concept, gone: Concept) -> Concept:
    return replace(
        heir,
        replaces=union(heir.replaces, [gone.id], gone.replaces),
        former_places=union(heir.former_places, gone.places, gone.former_places),
    )


def _absorbing(target: Concept, source: Concept) -> Concept:
    names = (name for name in (source.label, *source.synonyms) if fold_label(name) != fold_label(target.label))
    known = translations(target)
    for language, taken in translations(source).items():
        own = known.get(language, Translation())
        synonyms = tuple(name for name in union(own.synonyms, taken.names) if name != own.label)
        target = with_translation(
            target, language, Translation(own.label, synonyms, own.definition or taken.definition)
        )
    return replace(
        _standing_in(target, source),
        synonyms=union(target.synonyms, names),
        related=union(target.related, source.related),
        group=target.group or source.group,
        definition=target.definition or source.definition,
    )
