"""Other programs' requests to index whole documents, as they are on the wire: which they are, and what they hold."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any, NamedTuple
from urllib.parse import parse_qsl, unquote

import msgspec

from rubricator.core.limits import MAX_RECORD_BYTES
from rubricator.errors import InputError

_BULK = re.compile(r"(?:/(?P<index>[^/]*))?/_bulk/*")
_SINGLE = re.compile(r"/(?P<index>[^/]+)/(?:_doc|(?:_doc|_create)/(?P<id>[^/]+))/*")
_EXTERNAL = re.compile(r"(?:^|&)version_type=external")
_NOT_REHEARSED = ("pipeline", "filter_path", "format", "refresh")
_UNPARSED = ("document_parsing_exception", "mapper_parsing_exception")
_ACTION = msgspec.json.Decoder(dict[str, dict[str, Any]])


class WriteAction(NamedTuple):
    """An `index` or `create` to the index `name`. `position` is its item's in the reply; only a bulk has a `line`."""

    name: str
    id: str | None
    external: bool
    position: int = 0
    line: bytes = b""


class BodyPart(NamedTuple):
    """A stretch of a body. With an `action` it is that action's source, or the start of one that is too large."""

    raw: bytes
    action: WriteAction | None = None


@dataclass(frozen=True, slots=True)
class Rehearsal:
    """A write whose document cannot be parsed, and so is never stored.

    The cluster checks the caller's privileges for it, and makes a missing index, just as it would for the real one.
    """

    method: str
    target: str
    body: bytes


@dataclass(frozen=True, slots=True)
class WriteRequest:
    """`path` and `query` are as they came. A bulk request need not name an `index`."""

    method: str
    path: str
    query: str
    is_bulk: bool
    index: str
    id: str | None = None

    @classmethod
    def of(cls, method: str, target: str) -> "WriteRequest | None":
        path, _, query = target.partition("?")
        if method not in ("POST", "PUT"):
            return None
        if found := _SINGLE.fullmatch(path):
            return cls(method, path, query, False, unquote(found["index"]), found["id"] and unquote(found["id"]))
        if found := _BULK.fullmatch(path):
            index = unquote(found["index"] or "") or dict(parse_qsl(query)).get("index", "")
            return cls(method, path, query, True, index)
        return None

    def parts(self, body: IO[bytes]) -> Iterator[BodyPart]:
        """All of the body, in order."""
        if self.is_bulk:
            yield from self._bulk_parts(body)
            return
        yield BodyPart(
            body.read(MAX_RECORD_BYTES + 1), WriteAction(self.index, self.id, bool(_EXTERNAL.search(self.query)))
        )
        while rest := body.read(MAX_RECORD_BYTES):
            yield BodyPart(rest)

    def rehearsal(self, action: WriteAction) -> Rehearsal:
        kept = [each for each in self.query.split("&") if each and each.partition("=")[0] not in _NOT_REHEARSED]
        target = f"{self.path}?{'&'.join([*kept, 'pipeline=_none'])}"
        if not self.is_bulk:
            return Rehearsal(self.method, target, b"{")
        ((operation, metadata),) = _read_action(action.line).items()
        metadata.pop("pipeline", None)
        return Rehearsal(self.method, target, msgspec.json.encode({operation: metadata}) + b"\n{\n")

    def _bulk_parts(self, body: IO[bytes]) -> Iterator[BodyPart]:
        position = 0
        while line := body.readline(MAX_RECORD_BYTES):
            yield BodyPart(line)
            if line.isspace():
                continue
            try:
                ((operation, metadata),) = _read_action(line).items()
            except (ValueError, RecursionError):
                raise InputError("an action is not standard JSON") from None
            if operation != "delete":
                source, action = body.readline(MAX_RECORD_BYTES + 1), None
                if operation in ("index", "create"):
                    index, given_id = str(metadata.get("_index") or self.index), metadata.get("_id")
                    external = str(metadata.get("version_type")).startswith("external")
                    action = WriteAction(index, None if given_id is None else str(given_id), external, position, line)
                yield BodyPart(source, action)
                while not source.endswith(b"\n"):
                    if not (source := body.readline(MAX_RECORD_BYTES)):
                        raise InputError("the body does not end with a line break")
                    yield BodyPart(source)
            position += 1


def _read_action(line: bytes) -> dict[str, dict[str, Any]]:
    """The engine accepts a byte order mark, with which .NET begins a body."""
    return _ACTION.decode(line.removeprefix(BOM_UTF8))


def reached_index(status: int, body: bytes, position: int = 0) -> bool:
    """Whether a reply shows that a write got as far as a shard, which it does only if its caller may write there."""
    try:
        reply = msgspec.json.decode(body, type=dict[str, Any])
        if reply.get("errors") is False:
            return status == 200
        (item,) = reply["items"][position].values() if "items" in reply else [reply]
        if "error" in item:
            return item["error"]["type"] in _UNPARSED
        return status < 300 and (item.get("status") in (200, 201) or item.get("result") in ("created", "updated"))
    except (ValueError, LookupError, TypeError, AttributeError):
        return False
