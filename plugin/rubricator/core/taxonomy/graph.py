"""The concepts of a project and how they hang together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from rubricator.core.limits import MAX_DEPTH, MAX_PATHS_PER_CONCEPT
from rubricator.core.taxonomy.concepts import Concept, Path, Place, fold_label, format_path, parse_path
from rubricator.core.taxonomy.translations import translated_labels
from rubricator.errors import Hint, InputError, NotFoundError


class Taxonomy:
    """An immutable graph of concepts without cycles. Iteration gives parents before children, in a fixed order."""

    def __init__(self, concepts: Iterable[Concept] = ()) -> None:
        by_id = {concept.id: concept for concept in sorted(concepts, key=lambda concept: concept.id)}
        self._concepts = {concept_id: by_id[concept_id] for concept_id in _parents_first(by_id)}
        self._paths: dict[str, tuple[Path, ...]] = {}
        self._children: dict[str | None, list[str]] = defaultdict(list)
        for concept in self:
            self._paths[concept.id] = self._paths_through_parents(concept)
        for concept in sorted(self, key=lambda concept: (concept.label.casefold(), concept.id)):
            for place in concept.places:
                self._children[place.parent].append(concept.id)

    def __len__(self) -> int:
        return len(self._concepts)

    def __iter__(self) -> Iterator[Concept]:
        return iter(self._concepts.values())

    def __contains__(self, concept_id: object) -> bool:
        return concept_id in self._concepts

    def __getitem__(self, concept_id: str) -> Concept:
        if concept_id not in self._concepts:
            raise NotFoundError(f'there is no concept with the id "{concept_id}"')
        return self._concepts[concept_id]

    def children(self, concept_id: str | None = None) -> tuple[str, ...]:
        """The ids straight under a concept, or at the top, by label."""
        return tuple(self._children.get(concept_id, ()))

    def paths(self, concept_id: str) -> tuple[Path, ...]:
        """Every chain of ids from the top down to a concept; the one through first parents comes first."""
        return self._paths[self[concept_id].id]

    def labels(self, concept_id: str) -> Path:
        """The labels along a concept's first path."""
        return tuple(self._concepts[step].label for step in self.paths(concept_id)[0])

    def lineage(self, concept_id: str) -> tuple[str, ...]:
        """A concept with all its ancestors, each once; the first path comes first, from the top down."""
        return tuple(dict.fromkeys(step for path in self.paths(concept_id) for step in path))

    def subtree(self, concept_id: str) -> tuple[str, ...]:
        """A concept with all its descendants, each once."""
        found = {self[concept_id].id: None}
        level = [concept_id]
        while level := [child for parent in level for child in self.children(parent) if child not in found]:
            level = list(dict.fromkeys(level))
            found.update(dict.fromkeys(level))
        return tuple(found)

    def current(self, concept_id: str) -> str | None:
        """The id itself, or its heir's: what it was merged into, or the parent of a deleted one. Otherwise None."""
        return concept_id if concept_id in self else self._successors.get(concept_id)

    def child(self, parent: str | None, label: str) -> str | None:
        """The concept that has, or once had, this label under this parent, in any language."""
        return self._by_place.get((parent, fold_label(label)))

    def at(self, labels: Path) -> str | None:
        """The concept at a path of labels."""
        found = None
        for label in labels:
            if (found := self.child(found, label)) is None:
                return None
        return found

    def named(self, label: str) -> tuple[str, ...]:
        """The concepts with this label, wherever they are, or else those that have it in another language."""
        folded = fold_label(label)
        return tuple(self._by_label.get(folded) or self._by_translated_label.get(folded, ()))

    def meant_by(self, name: str) -> str | None:
        """The concept that has an id or a label, or else once had it. A label that several have is refused."""
        if name in self or self.named(name):
            return self.find(name).id
        heirs = self._by_former_label.get(fold_label(name), ())
        return self.current(name) or (next(iter(heirs)) if len(heirs) == 1 else None)

    def find(self, name: str) -> Concept:
        """The concept that a user means by an id, a path or an unambiguous label."""
        if name in self:
            return self[name]
        candidates = self.named(name)
        if len(candidates) == 1:
            return self[candidates[0]]
        if candidates:
            choices = "; ".join(f"{format_path(self.labels(each))} (id {each})" for each in candidates[:5])
            raise InputError(f'"{name}" names {len(candidates)} concepts, so give a path or an id: {choices}')
        wanted = tuple(map(fold_label, parse_path(name))) if name.strip(" >") else ()
        for each in self.named(wanted[-1]) if wanted else ():
            if any(self._spells(path, wanted) for path in self.paths(each)):
                return self[each]
        if heir := self.current(name) or self.at(wanted):
            raise NotFoundError(f'there is no concept "{name}" any more: see "{format_path(self.labels(heir))}"')
        close = get_close_matches(fold_label(name.rpartition(">")[2]), self._by_label, n=1)
        hint = Hint("look it up", command="concepts export")
        if close:
            hint = Hint(f'did you mean "{format_path(self.labels(self._by_label[close[0]][0]))}"?')
        raise NotFoundError(f'there is no concept "{name}"', hint)

    def _spells(self, path: Path, folded: Path) -> bool:
        labels = ((self[step].label, *translated_labels(self[step])) for step in path)
        return len(path) == len(folded) and all(
            wanted in map(fold_label, own) for wanted, own in zip(folded, labels, strict=True)
        )

    def _paths_through_parents(self, concept: Concept) -> tuple[Path, ...]:
        above = [path for parent in concept.parents for path in self._paths[parent]] or [()]
        if max(map(len, above)) >= MAX_DEPTH:
            raise InputError(f'"{concept.label}" lies deeper than the limit of {MAX_DEPTH} levels')
        if len(above) > MAX_PATHS_PER_CONCEPT:
            raise InputError(f'more than {MAX_PATHS_PER_CONCEPT} paths lead to "{concept.label}": remove some parents')
        return tuple((*path, concept.id) for path in above)

    @cached_property
    def _successors(self) -> dict[str, str]:
        return {old: concept.id for concept in self for old in concept.replaces}

    @cached_property
    def _by_place(self) -> dict[tuple[str | None, str], str]:
        former = [(place, concept.id) for concept in self for place in concept.former_places]
        present = [(place, concept.id) for concept in self for place in concept.places]
        translated = [
            (Place(place.parent, label), concept.id)
            for concept in self
            for label in translated_labels(concept)
            for place in concept.places
        ]
        return {(place.parent, fold_label(place.label)): key for place, key in translated + former + present}

    @cached_property
    def _by_translated_label(self) -> dict[str, list[str]]:
        by_label = defaultdict(list)
        for concept in self:
            for label in set(map(fold_label, translated_labels(concept))):
                by_label[label].append(concept.id)
        return dict(by_label)

    @cached_property
    def _by_former_label(self) -> dict[str, set[str]]:
        by_label = defaultdict(set)
        for concept in self:
            for place in concept.former_places:
                by_label[fold_label(place.label)].add(concept.id)
        return dict(by_label)

    @cached_property
    def _by_label(self) -> dict[str, list[str]]:
        by_label = defaultdict(list)
        for concept in self:
            by_label[fold_label(concept.label)].append(concept.id)
        return dict(by_label)


def _parents_first(concepts: dict[str, Concept]) -> list[str]:
    for concept in concepts.values():
        for parent in concept.parents:
            if parent not in concepts:
                raise InputError(f'"{concept.label}" has the parent "{parent}", but no concept has that id')
    try:
        return list(TopologicalSorter({key: concept.parents for key, concept in concepts.items()}).static_order())
    except CycleError as error:
        cycle = format_path(tuple(concepts[key].label for key in error.args[1]))
        raise InputError(f"a concept cannot lie under itself: {cycle}") from None
