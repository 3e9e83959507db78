"""Following a shard by its sequence numbers: every write gets the next one, so what is new is a range of them."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from elasticsearch import Elasticsearch

from rubricator.errors import EngineError, UnavailableError
from rubricator.store.connection import engine_errors
from rubricator.store.hits import REQUEST_SECONDS, Hit, HitReader, window
from rubricator.store.scrolling import Json
from rubricator.store.targets import Target

PAGE_DOCUMENTS = 1000
PAGE_BYTES = 4 * 2**20
_FIRST_PAGE = 50
_SPAN = 50_000
"""The sequence numbers that one search sorts, so that a page costs the same in a shard of any size."""
_MOST_SKIPPED = 5000
_NOT_FOR_US = (403, 410)
"""A missing privilege, and what a serverless project answers to an API that it lacks."""
_STATS = ",".join(
    ["indices.*.uuid"]
    + [f"indices.*.shards.*.{part}" for part in ("routing.primary", "seq_no", "commit.user_data.history_uuid")]
)


@dataclass(frozen=True, slots=True)
class Head:
    """Every copy of the shard has all writes up to `checkpoint`. `history` changes if the shard is restored.

    `newest` is ahead of the checkpoint while writes are on their way to replicas, or to the disk.
    """

    checkpoint: int
    newest: int
    history: str = ""


Heads = dict[str, dict[int, Head]]
"""By index UUID and shard. A shard whose primary is away is left out."""


def read_heads(client: Elasticsearch, name: str) -> Heads | None:
    """One request, whatever the size of the index. None if the engine will not tell."""
    with engine_errors(client):
        lenient = client.options(ignore_status=(*_NOT_FOR_US, 404), request_timeout=REQUEST_SECONDS)
        reply = lenient.indices.stats(
            index=name, metric="refresh", level="shards", forbid_closed_indices=False, filter_path=_STATS
        )
    if reply.meta.status in _NOT_FOR_US:
        return None
    return {
        index["uuid"]: {
            int(number): _head(copy)
            for number, copies in index.get("shards", {}).items()
            for copy in copies
            if copy["routing"]["primary"] and "seq_no" in copy and "commit" in copy
        }
        for index in reply.body.get("indices", {}).values()
    }


def refresh(client: Elasticsearch, target: Target) -> bool:
    """Make every write so far searchable on every copy. False if we may not."""
    with engine_errors(client):
        lenient = client.options(ignore_status=_NOT_FOR_US, request_timeout=REQUEST_SECONDS)
        reply = lenient.indices.refresh(index=target.name)
    if reply.meta.status != 200:
        return False
    failures = reply["_shards"].get("failures", ())
    if any(failure.get("status") == "FORBIDDEN" for failure in failures):
        return False
    if reply["_shards"]["failed"] or not reply["_shards"]["successful"]:
        raise UnavailableError(f'some shards of "{target.name}" were not refreshed: check the cluster\'s health')
    return True


class Shard:
    def __init__(self, client: Elasticsearch, target: Target, number: int) -> None:
        self.target = target
        self.number = number
        self._client = client.options(request_timeout=REQUEST_SECONDS)
        self._reader = HitReader(client)
        self._page = _FIRST_PAGE

    def visible_head(self) -> Head:
        """The highest number that is searchable. It is no true checkpoint, so it comes without a history."""
        hits = self._search([], size=1, sort=[{"_seq_no": "desc"}], source=False, track_total_hits=False)["hits"]
        newest = int(hits[0]["sort"][0]) if hits else -1
        return Head(newest, newest)

    def count(self, *ranges: tuple[int, int | None], unless: Json | None = None) -> int:
        """The documents whose last write is after the first number of a range, and no later than the second."""
        either = {"bool": {"should": [_between(*each) for each in ranges], "must_not": [unless] if unless else []}}
        return int(self._search([either], size=0, track_total_hits=True)["total"]["value"])

    def read(
        self, after: int, until: int, *, skip: Sequence[int] = (), most: int = PAGE_DOCUMENTS, having: str | None = None
    ) -> tuple[list[Hit], int]:
        """The next documents in the order of their last write, and the number reached. `skip` must be sorted."""
        first = bisect_right(skip, after)
        while first < len(skip) and skip[first] == after + 1 <= until:
            first, after = first + 1, after + 1
        if after >= until:
            return [], until
        until = min(until, after + _SPAN, *skip[first + _MOST_SKIPPED : first + _MOST_SKIPPED + 1])
        skipped = list(skip[first : bisect_right(skip, until)])
        filters = [_between(after, until)]
        filters += [{"bool": {"must_not": {"terms": {"_seq_no": skipped}}}}] if skipped else []
        filters += [{"exists": {"field": having}}] if having else []
        size = min(self._page, most, window(self.target))
        body = {"query": self._query(filters), "sort": [{"_seq_no": "asc"}], "size": size}
        try:
            hits = self._reader.search(self.target.through, [self.target], body, **self._where())
        except EngineError:
            # After small documents, a page of large ones may be more than the engine can ever give at once.
            self._page = max(1, size // 4)
            raise
        if hits:
            fitting = PAGE_BYTES * len(hits) // sum(len(hit.body.raw) for hit in hits)
            self._page = max(1, min(fitting, PAGE_DOCUMENTS, max(self._page, 4 * len(hits))))
        return hits, hits[-1].seq_no if len(hits) == size else until

    def _search(self, filters: list[Json], **request: object) -> Json:
        options: Json = request | self._where()
        with engine_errors(self._client):
            reply = self._client.search(
                index=self.target.through, query=self._query(filters), allow_partial_search_results=False, **options
            )
        return dict(reply["hits"])

    def _query(self, filters: list[Json]) -> Json:
        return {"bool": {"filter": [{"term": {"_index": self.target.name}}, *filters]}}

    def _where(self) -> dict[str, str]:
        # Where OpenSearch replicates segments, a refreshed replica may still lag behind.
        lagging = self.target.settings.get("index.replication.type") == "SEGMENT"
        wishes = [f"_shards:{self.number}"] * (self.target.shards > 1) + ["_primary"] * lagging
        where = {"preference": "|".join(wishes)} if wishes else {}
        return where if self.target.through == self.target.name else where | {"ignore_unavailable": "true"}


def _head(copy: Json) -> Head:
    numbers = copy["seq_no"]
    return Head(numbers["global_checkpoint"], numbers["max_seq_no"], copy["commit"]["user_data"]["history_uuid"])


def _between(after: int, until: int | None) -> Json:
    return {"range": {"_seq_no": {"gt": after, "lte": until}}}
