"""Concept and attribute filters, and the facets that count under them. Building a request is apart from sending it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import msgspec

from rubricator.core.taxonomy.concepts import listed
from rubricator.store.facets import PublishedTree, Reply, S
from rubricator.store.queries import Query


# One reply may hold tens of thousands, and a struct is made several times as fast as a frozen dataclass.
class ConceptCount(msgspec.Struct, frozen=True, gc=False):
    """`count` is the number of documents at or under the concept."""

    id: str
    label: str
    count: int
    selected: bool
    children: tuple["ConceptCount", ...]


@dataclass(frozen=True, slots=True)
class AttributeCount:
    name: str
    count: int
    selected: bool


@dataclass(frozen=True, slots=True)
class FacetCounts:
    concepts: tuple[ConceptCount, ...]
    attributes: tuple[AttributeCount, ...]


class Facets:
    """A document passes if it is under any of the concepts and has any of the attributes."""

    def __init__(self, tree: PublishedTree, concepts: Iterable[str] = (), attributes: Iterable[str] = ()) -> None:
        self._published = tree
        self._taxonomy = tree.taxonomy
        self.field = tree.rubric
        self.concepts = tuple(tree.taxonomy.find(name).id for name in listed(concepts))
        self.attributes = tuple(dict.fromkeys(map(tree.attribute, listed(attributes))))

    @property
    def filter(self) -> Query | None:
        """What a document must pass, as a query; None if nothing is chosen."""
        return self._published.filter(self.concepts, self.attributes)

    def apply(self, search: S) -> S:
        """A copy of the search with our filters and facets. Each facet is counted under every filter but its own.

        Apply those of several projects in turn, and each is counted under the others' filters too.
        """
        return self._published.faceted(search, self.concepts, self.attributes)

    def read(self, response: Reply) -> FacetCounts:
        """The counts in the reply to a search that `apply` made. Empty values are left out unless chosen."""
        concepts, attributes = self._published.counts(response)
        attributes |= {name: 0 for name in self.attributes if name not in attributes}
        return FacetCounts(
            self._tree(concepts),
            tuple(AttributeCount(name, count, name in self.attributes) for name, count in attributes.items()),
        )

    def _tree(self, counts: dict[str, int]) -> tuple[ConceptCount, ...]:
        taxonomy, chosen = self._taxonomy, self.concepts
        counts = counts | {step: 0 for each in chosen for step in taxonomy.lineage(each) if step not in counts}
        labels, parents = self._published.outline
        top, below = [], defaultdict(list)
        for concept_id in counts:
            is_placed = False
            for parent in parents[concept_id]:
                if parent in counts:
                    below[parent].append(concept_id)
                    is_placed = True
            if not is_placed:
                top.append(concept_id)

        def nodes(ids: list[str]) -> tuple[ConceptCount, ...]:
            return tuple(
                ConceptCount(i, labels[i], counts[i], i in chosen, nodes(below[i]) if i in below else ()) for i in ids
            )

        return nodes(top)
