"""Reading every hit of a query."""

from collections.abc import Iterator
from typing import Any

from elasticsearch import Elasticsearch
from elasticsearch.helpers import scan

from rubricator.store.connection import engine_errors

Json = dict[str, Any]


def scroll(client: Elasticsearch, index: str, body: Json, *, size: int = 1000, **options: Any) -> Iterator[Json]:
    """The raw hits, in no particular order. Partial results are an error."""
    with engine_errors(client):
        yield from scan(client, body, index=index, size=size, allow_partial_search_results=False, **options)
