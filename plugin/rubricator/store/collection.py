"""Frozen dataclasses of one kind, kept as documents in one of the project's indices."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import msgspec
from elasticsearch import ApiError

from rubricator.core.paging import Page
from rubricator.core.roles import Role, require_admin
from rubricator.errors import ConflictError, EngineError, UnavailableError
from rubricator.store import bulk, mappings
from rubricator.store.connection import engine_errors
from rubricator.store.indices import ProjectIndices
from rubricator.store.retrying import patiently
from rubricator.store.scrolling import Json, scroll

T = TypeVar("T")
Revision = tuple[int, int]
"""A document's sequence number and primary term."""

_KIND_FIELD = "stored_as"
_ADMINS_ONLY = {"attachments": "attach or detach an index, or change the field names that it is read by"}


@dataclass(frozen=True)
class Kind(Generic[T]):
    """A kind of stored item. A file in mappings/ has its `name`, or lists it under `_meta.kinds`."""

    name: str
    type: type[T]
    key: Callable[[T], str]


def plain_kind(name: str) -> Kind[Json]:
    """Any kind as plain JSON, for code that copies items without knowing them. It has to supply their keys."""
    return Kind(name, dict, repr)


class Collection(Generic[T]):
    """An index that does not exist yet reads as empty. Writes are searchable when they return, unless told not to."""

    def __init__(self, indices: ProjectIndices, kind: Kind[T], role: Role = "admin") -> None:
        self._role = role
        self._indices = indices
        self._client = indices.client
        self._kind = kind
        self.index = indices.name(kind.name)
        self._prefix = f"{kind.name}/" if mappings.is_shared(kind.name) else ""

    def address(self, key: str) -> Json:
        """Where an item is, for a request that reads several kinds at once."""
        return {"_index": self.index, "_id": self._prefix + key}

    def get(self, key: str) -> T | None:
        return self.get_many([key]).get(key)

    def get_many(self, keys: Sequence[str]) -> dict[str, T]:
        return {key: item for key, (item, _) in self.get_versioned(keys).items()}

    def get_versioned(self, keys: Sequence[str]) -> dict[str, tuple[T, Revision]]:
        """The latest state of the items that exist, refreshed or not, for use with `put_if`."""
        found = {}
        for start in range(0, len(keys), 1000):
            for document in self._found(keys[start : start + 1000]):
                found[self._key(document)] = self._read(document), (document["_seq_no"], document["_primary_term"])
        return found

    def scan(self, query: Json | None = None, *, size: int = 1000, without: Sequence[str] = ()) -> Iterator[T]:
        """Every item that matches, in no particular order. The fields in `without` are left at their defaults."""
        return map(self._read, self._hits(query, size, _source={"excludes": list(without)}))

    def items(self, *, size: int = 1000) -> Iterator[tuple[str, T]]:
        return ((self._key(hit), self._read(hit)) for hit in self._hits(None, size))

    def keys(self, query: Json | None = None) -> list[str]:
        return [self._key(hit) for hit in self._hits(query, 5000, _source=False)]

    def page(self, query: Json | None = None, *, sort: Sequence[Any] = (), size: int = 20, offset: int = 0) -> Page[T]:
        hits = self._search(query=query, sort=list(sort) or None, size=size, from_=offset)["hits"]
        return Page(hits["total"]["value"], tuple(map(self._read, hits["hits"])))

    def count(self, query: Json | None = None) -> int:
        return self.page(query, size=0).total

    def tally(self, field: str, query: Json | None = None) -> dict[str, int]:
        """How many matching items have each value of a keyword field."""
        response = self._search(query=query, size=0, aggs={"values": {"terms": {"field": field, "size": 60_000}}})
        buckets = response.get("aggregations", {}).get("values", {}).get("buckets", ())
        return {bucket["key"]: bucket["doc_count"] for bucket in buckets}

    def stamp(self) -> tuple[int | str, ...]:
        """Something cheap to read that changes whenever the collection does."""
        newest = [{"_seq_no": {"order": "desc", "unmapped_type": "long"}}]
        hits = self._search(size=1, source=False, sort=newest)["hits"]
        if not hits["hits"]:
            return ()
        return self._indices.identity(self._kind.name), hits["total"]["value"], hits["hits"][0]["sort"][0]

    def put(self, *items: T, refresh: bool = True) -> None:
        self.write(((self._kind.key(item), item) for item in items), refresh=refresh)

    def delete(self, *keys: str, refresh: bool = True) -> None:
        self.write(((key, None) for key in keys), refresh=refresh)

    def write(self, changes: Iterable[tuple[str, T | None]], *, refresh: bool = True) -> None:
        """Put each item under its key, in order; None deletes."""
        operations = (
            bulk.operation(
                "delete" if item is None else "index",
                {"_index": self.index, "_id": self._prefix + key},
                None if item is None else self._source(item),
            )
            for key, item in changes
        )
        written = sum(map(self._send, bulk.chunks(operations)))
        if written and refresh:
            self.refresh()

    def put_if(self, item: T, revision: Revision | None, *, refresh: bool = True) -> Revision:
        """Write only over the revision that was read, or with None only where nothing is; else ConflictError."""
        condition: Json = {"op_type": "create"}
        if revision:
            condition = {"if_seq_no": revision[0], "if_primary_term": revision[1]}
        index, key = self._writable(), self._kind.key(item)
        with engine_errors(self._client):
            try:
                response = self._client.index(
                    index=index, id=self._prefix + key, document=self._source(item), refresh=refresh, **condition
                )
            except ApiError as error:
                if error.status_code != 409:
                    raise
                if revision:
                    self._indices.drop_if_unmapped(self._kind.name, only_if_empty=True)
                raise ConflictError("someone else changed this in the meantime: look again, then repeat") from None
        if response["_seq_no"] == 0 and self._indices.drop_if_unmapped(self._kind.name):
            return self.put_if(item, revision, refresh=refresh)
        return response["_seq_no"], response["_primary_term"]

    def refresh(self) -> None:
        with engine_errors(self._client):
            self._client.indices.refresh(index=self.index, ignore_unavailable=True)

    def _send(self, operations: Sequence[bytes]) -> int:
        patiently(self._client, self._writable)
        outcomes = bulk.send(self._client, operations)
        was_first = any(outcome.seq_no == 0 for outcome in outcomes)
        if was_first and self._indices.drop_if_unmapped(self._kind.name):
            return self._send(operations)
        if refusal := next((outcome.error for outcome in outcomes if outcome.error), None):
            raise EngineError(f'the engine refused a write to "{self.index}": {refusal}')
        return len(outcomes)

    def _writable(self) -> str:
        if deed := _ADMINS_ONLY.get(self._kind.name):
            require_admin(self._role, deed)
        return self._indices.writable(self._kind.name)

    def _read(self, hit: Mapping[str, Any]) -> T:
        hit["_source"].pop(_KIND_FIELD, None)
        return msgspec.convert(hit["_source"], self._kind.type)

    def _key(self, hit: Mapping[str, Any]) -> str:
        return str(hit["_id"]).removeprefix(self._prefix)

    def _source(self, item: T) -> Json:
        source: Json = msgspec.to_builtins(item)
        return {_KIND_FIELD: self._kind.name, **source} if self._prefix else source

    def _own(self, query: Json | None) -> Json:
        query = query or {"match_all": {}}
        return {"bool": {"must": query, "filter": {"term": {_KIND_FIELD: self._kind.name}}}} if self._prefix else query

    def _hits(self, query: Json | None, size: int, **body: Any) -> Iterator[Json]:
        return scroll(self._client, self.index, {"query": self._own(query), **body}, size=size, ignore_unavailable=True)

    def _found(self, keys: Sequence[str]) -> list[Json]:
        with engine_errors(self._client):
            documents = self._client.mget(index=self.index, ids=[self._prefix + key for key in keys])["docs"]
        for document in documents:
            if "error" in document:
                self._unless_missing(document["error"])
        return [document for document in documents if document.get("found")]

    def _search(self, query: Json | None = None, **request: Any) -> Json:
        with engine_errors(self._client):
            response = self._client.search(
                index=self.index,
                query=self._own(query),
                ignore_unavailable=True,
                allow_partial_search_results=False,
                track_total_hits=True,
                **request,
            )
        return dict(response.body)

    def _unless_missing(self, error: Json) -> None:
        if error["type"] == "security_exception":
            raise EngineError(f'this user may not read "{self.index}": {error["reason"]}')
        if error["type"] != "index_not_found_exception":
            raise UnavailableError(f'"{self.index}" cannot be read just now: {error["reason"]}')
