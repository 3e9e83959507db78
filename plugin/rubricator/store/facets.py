"""Filters and aggregations on the rubric that follow the published tree, whichever model wrote each rubric."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

from elasticsearch.dsl import A, Search
from elasticsearch.dsl.response import Response

from rubricator.core.rubric import RubricField
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.drift import Drift
from rubricator.errors import EngineError
from rubricator.store.documents import DocumentIndex
from rubricator.store.queries import Query, all_of, any_of, everything, rubric_is
from rubricator.store.scrolling import Json

S = TypeVar("S", bound=Search[Any])
Reply = Response[Any] | Mapping[str, Any]

MAX_FACET_VALUES = 60_000
"""Just under the engine's default limit on the buckets of one reply."""

_CONCEPTS, _REGROUPED, _ATTRIBUTES = "rubric_concepts", "rubric_regrouped", "rubric_attributes"


class PublishedTree:
    """A document counts where the published tree has its concept, even before the worker has rewritten its path.

    One whose concept has gone without an heir counts as unfiled.
    """

    def __init__(self, taxonomy: Taxonomy, drift: Drift, rubric: RubricField) -> None:
        self.taxonomy = taxonomy
        self.rubric = rubric
        self._regrouped = {concept for concept in drift.regrouped if concept in taxonomy}
        self._attributes = drift.attributes

    def under(self, concepts: Iterable[str]) -> Query:
        """The documents at or under any of the concepts. A regrouped one stands for itself and its children."""
        paths, own = set[str](), set[str]()
        waiting = [self.taxonomy.current(concept) or concept for concept in concepts]
        while waiting:
            if (concept := waiting.pop()) not in self._regrouped:
                paths.add(concept)
            elif concept not in own:
                own.update([concept], self.taxonomy[concept].replaces)
                waiting += self.taxonomy.children(concept)
        by_path = rubric_is(self.rubric, "path", sorted(paths))
        return any_of(by_path, rubric_is(self.rubric, "concept", sorted(own))) if own else by_path

    def attribute(self, name: str) -> str:
        """The published model's name for one that a rubric has."""
        return self._attributes.get(name, name)

    def treating(self, attributes: Iterable[str]) -> Query:
        """The documents with any of the attributes, under its published name or an earlier one."""
        wanted = set(map(self.attribute, attributes))
        return rubric_is(
            self.rubric, "attribute", sorted(wanted | {old for old, new in self._attributes.items() if new in wanted})
        )

    def filter(self, concepts: Sequence[str], attributes: Sequence[str]) -> Query | None:
        """The documents under any of the concepts that have any of the attributes; None without either."""
        under, treating = self._filters(concepts, attributes)
        return all_of(under, treating) if under or treating else None

    def faceted(self, search: S, concepts: Sequence[str], attributes: Sequence[str]) -> S:
        """A copy of the search with filters and facets. Each facet is counted under every filter but its own.

        That holds for the facets which other projects have added too, so they can be applied in any order.
        """
        request = search.to_dict()
        under, treating = self._filters(concepts, attributes)
        earlier = request.get("post_filter")
        facets = {
            name: _within(facet, under, treating)
            for name, facet in request.get("aggs", {}).items()
            if name.startswith((_CONCEPTS, _REGROUPED, _ATTRIBUTES))
        }
        facets[self._named(_CONCEPTS)] = _within(_terms(self.rubric.part("path")), treating, earlier)
        facets[self._named(_ATTRIBUTES)] = _within(_terms(self.rubric.part("attribute")), under, earlier)
        if self._regrouped:
            facets[self._named(_REGROUPED)] = _within(
                {"filters": {"filters": self._regrouped_filters}}, treating, earlier
            )
        search = search.extra()
        for name, facet in facets.items():
            search.aggs.bucket(name, A(facet))
        for query in (under, treating):
            search = search.post_filter(query) if query else search
        return search

    def counts(self, reply: Reply) -> tuple[dict[str, int], dict[str, int]]:
        """The documents by concept and by attribute, the commonest first, in the reply to a `faceted` search."""
        found = (reply.to_dict() if isinstance(reply, Response) else reply)["aggregations"]
        known, _ = self.outline
        concepts = {
            concept: count for concept, count in _counts(found[self._named(_CONCEPTS)]).items() if concept in known
        }
        if self._regrouped:
            buckets = _values(found[self._named(_REGROUPED)])["buckets"]
            concepts |= {concept: bucket["doc_count"] for concept, bucket in buckets.items()}
            concepts = dict((+Counter(dict(sorted(concepts.items())))).most_common())
        attributes = Counter[str]()
        for name, count in _counts(found[self._named(_ATTRIBUTES)]).items():
            attributes[self.attribute(name)] += count
        return concepts, dict(attributes.most_common())

    def tally(self, index: DocumentIndex, concepts: Sequence[str]) -> dict[str, int]:
        """How many documents of an index lie under each of some concepts, the fullest first."""
        counts = Counter(index.tally("path", among=concepts, size=max(len(concepts), 1)))
        if regrouped := {concept: self.under([concept]) for concept in self._regrouped.intersection(concepts)}:
            counts = Counter({**counts, **index.counts(everything(), regrouped)})
        return dict((+counts).most_common())

    @cached_property
    def outline(self) -> tuple[dict[str, str], dict[str, tuple[str, ...]]]:
        """Each concept's label, and its parents."""
        return {each.id: each.label for each in self.taxonomy}, {each.id: each.parents for each in self.taxonomy}

    def _filters(self, concepts: Sequence[str], attributes: Sequence[str]) -> tuple[Query | None, Query | None]:
        return self.under(concepts) if concepts else None, self.treating(attributes) if attributes else None

    def _named(self, facet: str) -> str:
        return facet if self.rubric == RubricField() else f"{facet}_in_{self.rubric.name}"

    @cached_property
    def _regrouped_filters(self) -> dict[str, Query]:
        return {concept: self.under([concept]) for concept in sorted(self._regrouped)}


def _terms(field: str) -> Json:
    return {"terms": {"field": field, "size": MAX_FACET_VALUES}}


def _within(facet: Json, *filters: Query | None) -> Json:
    """The facet, counted only in the documents that pass the filters as well."""
    if not any(filters):
        return facet
    if "filter" in facet:
        return facet | {"filter": all_of(facet["filter"], *filters)}
    return {"filter": all_of(*filters), "aggs": {"values": facet}}


def _values(aggregation: Json) -> Json:
    return dict(aggregation.get("values", aggregation))


def _counts(aggregation: Json) -> dict[str, int]:
    terms = _values(aggregation)
    if terms["sum_other_doc_count"]:
        raise EngineError(f"a facet has more than {MAX_FACET_VALUES:,} values, so not all can be counted")
    return {bucket["key"]: bucket["doc_count"] for bucket in terms["buckets"]}
