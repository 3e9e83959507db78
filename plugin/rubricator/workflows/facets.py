"""Concept and attribute filters, and the facets that count under them. Building a request is apart from sending it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from elasticsearch.dsl import Q, Search
from elasticsearch.dsl.response import Response

from rubricator.core.concepts import listed
from rubricator.core.taxonomy import Taxonomy
from rubricator.errors import EngineError

S = TypeVar("S", bound=Search[Any])
Json = dict[str, Any]

MAX_FACET_VALUES = 60_000
"""Just under the engine's default limit on the buckets of one reply."""

_FIELDS = {"rubric_concepts": "rubric.path", "rubric_attributes": "rubric.attribute"}


@dataclass(frozen=True, slots=True)
class ConceptCount:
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
        taxonomy = self._taxonomy
        counts = counts | {step: counts.get(step, 0) for chosen in self.concepts for step in taxonomy.lineage(chosen)}
        below: dict[str | None, list[str]] = {}
        for concept_id in counts:
            # Documents filed by an older model may name concepts that have since moved or gone; those show at the top.
            parents = taxonomy[concept_id].parents if concept_id in taxonomy else ()
            shown: list[str | None] = [parent for parent in parents if parent in counts]
            for parent in shown or [None]:
                below.setdefault(parent, []).append(concept_id)

        def node(concept_id: str) -> ConceptCount:
            label = taxonomy[concept_id].label if concept_id in taxonomy else concept_id
            children = tuple(map(node, below[concept_id])) if concept_id in below else ()
            return ConceptCount(concept_id, label, counts[concept_id], concept_id in self.concepts, children)

        return tuple(map(node, below.get(None, ())))


def _counts(aggregation: Json) -> dict[str, int]:
    terms = aggregation.get("values", aggregation)
    if terms["sum_other_doc_count"]:
        raise EngineError(f"a facet has more than {MAX_FACET_VALUES:,} values, so not all can be counted")
    return {bucket["key"]: bucket["doc_count"] for bucket in terms["buckets"]}
