"""Reading documents in order to rewrite them: byte for byte, and with all that a conditional write needs."""

import re
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import msgspec
from elastic_transport import JsonSerializer, SerializerCollection
from elasticsearch import Elasticsearch

from rubricator.errors import EngineError, NotFoundError, UnavailableError
from rubricator.store import refusals
from rubricator.store.connection import engine_errors
from rubricator.store.scrolling import Json
from rubricator.store.sources import Verbatim
from rubricator.store.targets import Target
from rubricator.store.transport import with_transport

REQUEST_SECONDS = 30
OF_THE_CLUSTER = re.compile("node|transport|shard|primary|engine|translog|closed|corrupt|timeout|i_o_|file_system")
"""The types of error that say nothing about the document which met them."""
_MAX_RESULT_WINDOW = 10_000
_NO_SOURCE = {"_source": "false"}


@dataclass(frozen=True, slots=True)
class Hit:
    """One version of one document."""

    index: str
    id: str
    routing: str | None
    version: int
    seq_no: int
    primary_term: int
    body: Verbatim


class _Found(msgspec.Struct, rename=lambda name: f"_{name}"):
    index: str
    id: str
    version: int
    seq_no: int
    primary_term: int
    routing: str | None = None
    source: msgspec.Raw = msgspec.Raw(b"null")


class _Got(msgspec.Struct):
    found: bool = False
    error: Json | None = None


class _Docs(msgspec.Struct):
    docs: list[msgspec.Raw]


class _Hits(msgspec.Struct):
    hits: list[_Found]


class _Reply(msgspec.Struct, rename={"shards": "_shards"}):
    timed_out: bool
    shards: Json
    hits: _Hits


class _Unparsed(JsonSerializer):
    """The client's own parser would round long decimals."""

    def loads(self, data: bytes) -> Any:
        return super().loads(data) if data.startswith(b'{"error":{"root_cause"') else data


class HitReader:
    def __init__(self, client: Elasticsearch) -> None:
        transport = copy(client.transport)
        serializers = transport.serializers.serializers
        unparsed = {mimetype: _Unparsed() for mimetype in serializers if mimetype.endswith(("/json", "+json"))}
        transport.serializers = SerializerCollection(serializers | unparsed)
        self._client = with_transport(client.options(request_timeout=REQUEST_SECONDS), transport)

    def by_ids(self, name: str, targets: Sequence[Target], ids: Sequence[str]) -> list[Hit]:
        """The documents with these ids, whatever their routing, in all the indices behind a name."""
        body = {"query": {"ids": {"values": list(ids)}}, "size": min(window(target) for target in targets)}
        return self.search(name, targets, body, ignore_unavailable="true")

    def current(self, name: str, target: Target, ids: Sequence[str]) -> dict[str, Hit]:
        """Those of the ids that one index holds, read in real time, so also before a refresh."""
        whole = {"_source_exclude_vectors": "false"} if target.hides_vectors else {}
        hits = self._read(lambda sources: self._get(name, ids, whole if sources else _NO_SOURCE), target.hides_vectors)
        return {hit.id: hit for hit in hits}

    def sample(self, target: Target, size: int) -> list[Hit]:
        """Some of the searchable documents, in no particular order."""
        return self.search(target.name, [target], {"size": min(size, window(target))})

    def search(self, name: str, targets: Sequence[Target], body: Json, **parameters: str) -> list[Hit]:
        """Partial results are an error."""
        # A vector may be mapped at any moment, so the mapping has no say in whether they are asked for.
        vectors = any(target.hides_vectors for target in targets)
        if any(target.has_search_pipeline for target in targets):
            parameters["search_pipeline"] = "_none"
        body = body | {"version": True, "seq_no_primary_term": True, "track_total_hits": False}
        whole = {"exclude_vectors": False} if vectors else True
        return self._read(
            lambda sources: self._search(name, body | {"_source": sources and whole}, parameters), vectors
        )

    def _read(self, fetch: Callable[[bool], list[_Found]], vectors: bool) -> list[Hit]:
        """`fetch` is told whether to bring the sources."""
        try:
            found = fetch(True)
            sources = [bytes(hit.source) for hit in found]
        except (msgspec.DecodeError, RecursionError):
            # One source that is not strict JSON, or is nested too deeply, spoils the whole reply.
            found = fetch(False)
            sources = [self._source(hit, vectors) for hit in found]
        return [
            Hit(hit.index, hit.id, hit.routing, hit.version, hit.seq_no, hit.primary_term, Verbatim.read(source))
            for hit, source in zip(found, sources, strict=True)
        ]

    def _search(self, name: str, body: Json, parameters: dict[str, str]) -> list[_Found]:
        parameters = parameters | {"allow_partial_search_results": "false"}
        reply = msgspec.json.decode(self._send("POST", (name, "_search"), parameters, body), type=_Reply)
        if reply.timed_out or reply.shards["successful"] < reply.shards["total"]:
            raise UnavailableError(f'some shards of "{name}" did not answer: check the cluster\'s health')
        return reply.hits.hits

    def _get(self, name: str, ids: Sequence[str], parameters: dict[str, str]) -> list[_Found]:
        found = []
        for raw in msgspec.json.decode(self._send("POST", (name, "_mget"), parameters, {"ids": ids}), type=_Docs).docs:
            got = msgspec.json.decode(raw, type=_Got)
            if got.error:
                failure = UnavailableError if OF_THE_CLUSTER.search(got.error.get("type", "")) else EngineError
                raise failure(f'"{name}" cannot be read: {refusals.reason(got.error)}')
            if got.found:
                found.append(msgspec.json.decode(raw, type=_Found))
        return found

    def _source(self, hit: _Found, vectors: bool) -> bytes:
        """If this is newer than the hit, or the document is gone, the write's condition will fail."""
        parameters = {"routing": hit.routing} if hit.routing else {}
        if vectors:
            parameters["_source_exclude_vectors"] = "false"
        try:
            return self._send("GET", (hit.index, "_source", hit.id), parameters)
        except NotFoundError:
            return b"{}"

    def _send(self, method: str, steps: Sequence[str], parameters: dict[str, str], body: Json | None = None) -> bytes:
        # A step of dots alone would be read as a relative path.
        path = "".join("/" + quote(step, safe="").replace(".", "%2E") for step in steps)
        headers = {"accept": "application/json", "content-type": "application/json"}
        with engine_errors(self._client):
            return bytes(self._client.perform_request(method, path, params=parameters, headers=headers, body=body).body)


def window(target: Target) -> int:
    """The most hits that one search may ask for."""
    return min(int(target.settings.get("index.max_result_window", _MAX_RESULT_WINDOW)), _MAX_RESULT_WINDOW)
