"""A repeatable sample of an index: the documents whose ids have the smallest digests.

The engine's random order cannot serve, because it changes whenever a worker writes a rubric.
"""

import heapq
from collections.abc import Iterator, Sequence
from itertools import islice

from rubricator.core.documents import digest
from rubricator.store.documents import DocumentIndex
from rubricator.store.queries import with_ids
from rubricator.store.scrolling import Json, scroll

_IDS_READ = 5
"""How many ids are read, at most, for each document of the sample."""
_MAX_SLICES = 1024
_PAGE = 5000


def sample_hits(index: DocumentIndex, size: int, source: Sequence[str]) -> Iterator[Json]:
    """About `size` hits, or all there are, with these fields of their source."""
    if (total := index.count()) <= size:
        yield from index.scan(_source=list(source))
        return
    chosen = heapq.nsmallest(size, _some_ids(index, total, size), key=digest)
    for start in range(0, len(chosen), _PAGE):
        yield from index.scan(with_ids(chosen[start : start + _PAGE]), _source=list(source))


def _some_ids(index: DocumentIndex, total: int, size: int) -> set[str]:
    """Of a large index only some slices are read, which the engine cuts by the ids' hashes."""
    slices = min(1 << (total // (_IDS_READ * size)).bit_length(), _MAX_SLICES)
    ids: set[str] = set()
    for number in range(slices):
        body = {"_source": False} | ({"slice": {"id": number, "max": slices}} if slices > 1 else {})
        hits = scroll(index.client, index.name, body, size=_PAGE)
        ids.update(hit["_id"] for hit in islice(hits, 2 * _IDS_READ * size))
        if len(ids) >= size:
            break
    return ids
