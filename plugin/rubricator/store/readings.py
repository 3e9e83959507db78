"""Readings of how an index is filed: counting its rubrics, and keeping the figures over time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from elasticsearch import BadRequestError, Elasticsearch

from rubricator.core.documents import digest
from rubricator.core.rubric import RubricField, concepts_of
from rubricator.store.collection import Kind
from rubricator.store.connection import engine_errors
from rubricator.store.queries import Query, all_of, has, latest_first, rubric_is, shuffled
from rubricator.store.scrolling import Json

_MOST_CONCEPTS = 60_000


@dataclass(frozen=True, slots=True)
class DriftReading:
    """An index at one time. The figures are shares, and None where there was nothing to tell by."""

    index: str
    at: datetime
    model: str
    documents: int
    unfiled: float
    expected_unfiled: float | None
    measured_rate: float | None
    error_rate: float


READINGS = Kind("readings", DriftReading, lambda reading: digest(reading.index, reading.at.isoformat()))

Tallied = tuple[int, int, dict[str, int]]
"""How many documents there are, how many of them are unfiled, and how many are at each concept."""


def tally_filings(client: Elasticsearch, index: str, field: RubricField, query: Query) -> Tallied:
    """Closed indices behind the name are passed over."""
    parts = {
        "unfiled": {"filter": rubric_is(field, "status", "unfiled")},
        "concepts": {"terms": {"field": field.part("concept"), "size": _MOST_CONCEPTS}},
    }
    with engine_errors(client):
        found = client.search(
            index=index,
            body={"query": query, "size": 0, "aggs": parts, "track_total_hits": True},
            ignore_unavailable=True,
            allow_partial_search_results=False,
        )
    if not (total := found["hits"]["total"]["value"]):
        return 0, 0, {}
    concepts = {bucket["key"]: bucket["doc_count"] for bucket in found["aggregations"]["concepts"]["buckets"]}
    return total, found["aggregations"]["unfiled"]["doc_count"], concepts


def tally_newest(
    client: Elasticsearch, index: str, field: RubricField, query: Query, date_field: str, size: int
) -> Tallied:
    """The same for the newest documents. There are none if the dates cannot be sorted, as when they are text."""
    body = {
        "query": all_of(query, has(date_field)),
        "sort": latest_first(date_field),
        "size": size,
        "_source": [field.part(part) for part in ("status", "concept", "fingerprint")],
    }
    with engine_errors(client):
        try:
            found = client.search(index=index, body=body, ignore_unavailable=True, allow_partial_search_results=False)
        except BadRequestError:
            return 0, 0, {}
    filings = [concepts_of(field.read(hit.get("_source", {}))) for hit in found["hits"]["hits"]]
    return len(filings), filings.count(()), Counter(concept for concepts in filings for concept in concepts)


def draw_hits(client: Elasticsearch, index: str, query: Query, source: Sequence[str], size: int) -> list[Json]:
    """Some of the matches at random, in one request."""
    body = {"query": shuffled(query, index), "size": size, "_source": list(source)}
    with engine_errors(client):
        found = client.search(index=index, body=body, ignore_unavailable=True, allow_partial_search_results=False)
    return list(found["hits"]["hits"])
