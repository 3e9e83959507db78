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

    def faceted(self, search: S, concepts: Sequence[str], attributes: Sequence[str]) -> S:
        """A copy of the search with filters and facets. Each facet is counted under every filter but its own."""
        theirs = search.to_dict().get("post_filter")
        under = self.under(concepts) if concepts else None
        treating = self.treating(attributes) if attributes else None
        facets = [
            (_CONCEPTS, _terms(self.rubric.part("path")), treating),
            (_ATTRIBUTES, _terms(self.rubric.part("attribute")), under),
        ]
        if self._regrouped:
            facets.append((_REGROUPED, {"filters": {"filters": self._regrouped_filters}}, treating))
        search = search.extra()
        for name, facet, other in facets:
            within = {"filter": all_of(other, theirs), "aggs": {"values": facet}}
            search.aggs.bucket(name, A(within if other or theirs else facet))
        for query in filter(None, (under, treating)):
            search = search.post_filter(query)
        return search

    def counts(self, reply: Reply) -> tuple[dict[str, int], dict[str, int]]:
        """The documents by concept and by attribute, the commonest first, in the reply to a `faceted` search."""
        found = (reply.to_dict() if isinstance(reply, Response) else reply)["aggregations"]
        known = self._ids
        concepts = {concept: count for concept, count in _counts(found[_CONCEPTS]).items() if concept in known}
        if self._regrouped:
            buckets = found[_REGROUPED].get("values", found[_REGROUPED])["buckets"]
            concepts |= {concept: bucket["doc_count"] for concept, bucket in buckets.items()}
            concepts = dict((+Counter(dict(sorted(concepts.items())))).most_common())
        attributes = Counter[str]()
        for name, count in _counts(found[_ATTRIBUTES]).items():
            attributes[self.attribute(name)] += count
        return concepts, dict(attributes.most_common())

    def tally(self, index: DocumentIndex, concepts: Sequence[str]) -> dict[str, int]:
        """How many documents of an index lie under each of some concepts, the fullest first."""
        counts = Counter(index.tally("path", among=concepts, size=max(len(concepts), 1)))
        if regrouped := {concept: self.under([concept]) for concept in self._regrouped.intersection(concepts)}:
            counts = Counter({**counts, **index.counts(everything(), regrouped)})
        return dict((+counts).most_common())

    @cached_property
    def _ids(self) -> frozenset[str]:
        return frozenset(concept.id for concept in self.taxonomy)

    @cached_property
    def _regrouped_filters(self) -> dict[str, Query]:
        return {concept: self.under([concept]) for concept in sorted(self._regrouped)}


def _terms(field: str) -> Json:
    return {"terms": {"field": field, "size": MAX_FACET_VALUES}}


def _counts(aggregation: Json) -> dict[str, int]:
    terms = aggregation.get("values", aggregation)
    if terms["sum_other_doc_count"]:
        raise EngineError(f"a facet has more than {MAX_FACET_VALUES:,} values, so not all can be counted")
    return {bucket["key"]: bucket["doc_count"] for bucket in terms["buckets"]}
