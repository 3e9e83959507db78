"""Reading every hit of a query."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from elasticsearch import Elasticsearch
from elasticsearch.helpers import scan

from rubricator.store.connection import engine_errors
from rubricator.store.retrying import once_open

Json = dict[str, Any]


def scroll(client: Elasticsearch, index: str, body: Json, *, size: int = 1000, **options: Any) -> Iterator[Json]:
    """The raw hits, in no particular order. Partial results are an error."""

    def hits() -> Iterator[Json]:
        with engine_errors(client):
            yield from scan(client, body, index=index, size=size, **options)

    def begin() -> tuple[list[Json], Iterator[Json]]:
        rest = hits()
        return list(islice(rest, 1)), rest

    first, rest = once_open(begin)
    yield from first
    yield from rest
