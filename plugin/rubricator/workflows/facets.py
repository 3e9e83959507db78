"""Concept and attribute filters, and the facets that count under them. Building a request is apart from sending it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

import msgspec
from elasticsearch.dsl import Q, Search
from elasticsearch.dsl.response import Response

from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import listed
from rubricator.errors import EngineError
from rubricator.store.scrolling import Json

S = TypeVar("S", bound=Search[Any])

MAX_FACET_VALUES = 60_000
"""Just under the engine's default limit on the buckets of one reply."""

_FIELDS = {"rubric_concepts": "rubric.path", "rubric_attributes": "rubric.attribute"}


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

    def __init__(self, taxonomy: Taxonomy, concepts: Iterable[str] = (), attributes: Iterable[str] = ()) -> None:
        self._taxonomy = taxonomy
        self.concepts = tuple(taxonomy.find(name).id for name in listed(concepts))
        self.attributes = listed(attributes)

    def apply(self, search: S) -> S:
        """A copy of the search with our filters and facets. Each facet is counted under every filter but its own."""
        chosen = zip(_FIELDS, (self.concepts, self.attributes), strict=True)
        filters = {name: {"terms": {_FIELDS[name]: list(values)}} for name, values in chosen if values}
        theirs = search.to_dict().get("post_filter")
        search = search.extra()
        for name, field in _FIELDS.items():
            others = [query for other, query in filters.items() if other != name] + ([theirs] if theirs else [])
            if others:
                within = search.aggs.bucket(name, "filter", filter=Q("bool", filter=others))
                within.bucket("values", "terms", field=field, size=MAX_FACET_VALUES)
            else:
                search.aggs.bucket(name, "terms", field=field, size=MAX_FACET_VALUES)
        for query in filters.values():
            search = search.post_filter(query)
        return search

    def read(self, response: Response[Any] | Mapping[str, Any]) -> FacetCounts:
        """The counts in the reply to a search that `apply` made. Empty values are left out unless chosen."""
        aggregations = (response.to_dict() if isinstance(response, Response) else response)["aggregations"]
        concepts, attributes = (_counts(aggregations[name]) for name in _FIELDS)
        attributes |= {name: 0 for name in self.attributes if name not in attributes}
        return FacetCounts(
            self._tree(concepts),
            tuple(AttributeCount(name, count, name in self.attributes) for name, count in attributes.items()),
        )

    def _tree(self, counts: dict[str, int]) -> tuple[ConceptCount, ...]:
        taxonomy, chosen = self._taxonomy, self.concepts
        counts = counts | {step: 0 for each in chosen for step in taxonomy.lineage(each) if step not in counts}
        labels, parents = _outline(taxonomy)
        top, below = [], defaultdict(list)
        for concept_id in counts:
            # Documents filed by an older model may name concepts that have since moved or gone; those show at the top.
            is_placed = False
            for parent in parents.get(concept_id, ()):
                if parent in counts:
                    below[parent].append(concept_id)
                    is_placed = True
            if not is_placed:
                top.append(concept_id)

        def nodes(ids: list[str]) -> tuple[ConceptCount, ...]:
            return tuple(
                ConceptCount(i, labels.get(i, i), counts[i], i in chosen, nodes(below[i]) if i in below else ())
                for i in ids
            )

        return nodes(top)


@lru_cache(maxsize=2)
def _outline(taxonomy: Taxonomy) -> tuple[dict[str, str], dict[str, tuple[str, ...]]]:
    """Each concept's label, and its parents."""
    return {each.id: each.label for each in taxonomy}, {each.id: each.parents for each in taxonomy}


def _counts(aggregation: Json) -> dict[str, int]:
    terms = aggregation.get("values", aggregation)
    if terms["sum_other_doc_count"]:
        raise EngineError(f"a facet has more than {MAX_FACET_VALUES:,} values, so not all can be counted")
    return {bucket["key"]: bucket["doc_count"] for bucket in terms["buckets"]}
