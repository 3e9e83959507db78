"""Bulk requests that shrink to the size allowed, send again whatever is throttled, and account for every item."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import msgspec
from elasticsearch import Elasticsearch

from rubricator.errors import UnavailableError
from rubricator.store import refusals
from rubricator.store.connection import engine_errors
from rubricator.store.retrying import PATIENCE_SECONDS, patiently

MAX_REQUEST_BYTES = 8 * 2**20
MAX_REQUEST_ITEMS = 1000
_ALWAYS_TRIED_BYTES = 2**16
_allowed_bytes: WeakKeyDictionary[object, int] = WeakKeyDictionary()
"""By pool of connections, where a request was refused for its size."""
_WANTED = "items.*.status,items.*.error,items.*._seq_no,items.*._index"
encode = msgspec.json.Encoder(decimal_format="number").encode


class BulkOutcome(msgspec.Struct, frozen=True, gc=False):
    """What became of one item: its HTTP status, and the engine's reason, type of error and index if it was refused."""

    status: int
    error: str | None = None
    error_type: str | None = None
    seq_no: int | None = None
    index: str = ""


def operation(action: str, metadata: Mapping[str, Any], body: Any = None) -> bytes:
    """One item of a bulk request. The body is apart from the metadata, so a field named `routing` stays a field."""
    head = encode({action: metadata})
    return head + b"\n" if body is None else b"%b\n%b\n" % (head, encode(body))


def send(
    client: Elasticsearch, operations: Iterable[bytes], *, patience: float = PATIENCE_SECONDS, **parameters: Any
) -> list[BulkOutcome]:
    """Send operations in requests of bounded size. The outcomes are in the same order."""

    def outcomes(chunk: Sequence[bytes]) -> Iterator[BulkOutcome]:
        return in_parts(client, chunk, lambda part: _settle(client, chunk[part], patience, parameters))

    return [outcome for chunk in chunks(operations) for outcome in outcomes(chunk)]


def in_parts(
    client: Elasticsearch, operations: Sequence[bytes], request: Callable[[slice], Sequence[BulkOutcome]]
) -> Iterator[BulkOutcome]:
    """An outcome for each operation, from as many requests as it takes: a gateway may allow less than the engine.

    After a 413, requests are half as large, and stay so for this client. What is too large alone gets that status.
    """
    pool, start = client.transport.node_pool, 0
    allowed = _allowed_bytes.get(pool, MAX_REQUEST_BYTES)
    while part := next(chunks(operations[start:], allowed), None):
        try:
            yield from request(slice(start, start + len(part)))
        except refusals.TooLargeError:
            size = sum(map(len, part))
            if len(part) > 1:
                allowed = size // 2
                _allowed_bytes[pool] = max(allowed, _ALWAYS_TRIED_BYTES)
                continue
            yield BulkOutcome(413, f"at {size:,} bytes it is larger than a request may be: raise that limit")
        start += len(part)


def send_once(client: Elasticsearch, operations: Sequence[bytes], **parameters: Any) -> list[BulkOutcome]:
    """One request, for callers who must check something before each repeat. Throttled items are among the outcomes."""
    body: Any = b"".join(operations)
    with engine_errors(client):
        response = client.bulk(operations=body, filter_path=_WANTED, **parameters)
    return [_outcome(result) for item in response["items"] for result in item.values()]


def chunks(operations: Iterable[bytes], most_bytes: int = MAX_REQUEST_BYTES) -> Iterator[list[bytes]]:
    """As many operations at a time as one request should hold."""
    chunk: list[bytes] = []
    size = 0
    for item in operations:
        if chunk and (size + len(item) > most_bytes or len(chunk) == MAX_REQUEST_ITEMS):
            yield chunk
            chunk, size = [], 0
        chunk.append(item)
        size += len(item)
    if chunk:
        yield chunk


def _outcome(result: Mapping[str, Any]) -> BulkOutcome:
    if error := result.get("error"):
        return BulkOutcome(result["status"], refusals.reason(error), error.get("type"), index=result.get("_index", ""))
    return BulkOutcome(result["status"], seq_no=result.get("_seq_no"))


def _settle(
    client: Elasticsearch, chunk: Sequence[bytes], patience: float, parameters: dict[str, Any]
) -> list[BulkOutcome]:
    settled: dict[int, BulkOutcome] = {}

    def attempt() -> None:
        waiting = [position for position in range(len(chunk)) if position not in settled]
        outcomes = send_once(client, [chunk[position] for position in waiting], **parameters)
        throttled = None
        for position, outcome in zip(waiting, outcomes, strict=True):
            if outcome.status in refusals.PASSING:
                throttled = outcome
            else:
                settled[position] = outcome
        if throttled:
            raise UnavailableError(f"the engine keeps refusing writes: {throttled.error}")

    patiently(client, attempt, patience)
    return [settled[position] for position in range(len(chunk))]
