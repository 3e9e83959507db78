"""What workers keep in the project's own indices: how far they are, and that they are alive."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass, field
from datetime import datetime

from rubricator.core.documents import digest
from rubricator.store.collection import Kind


@dataclass(frozen=True, slots=True)
class Counts:
    """Each document `read` was `written`, `unchanged`, `overtaken` by its owner's write or delete, or `left_alone`.

    Of the written and unchanged ones, `failed` are marked so.
    """

    read: int = 0
    written: int = 0
    unchanged: int = 0
    overtaken: int = 0
    left_alone: int = 0
    failed: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*map(sum, zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True, slots=True)
class Cursor:
    """Every document of a shard whose last write is numbered up to `position` is filed as `basis` files it.

    Those after `swept` and up to `sweep_end` are the exception: they wait to be looked at again. Whoever changes a
    document moves it past the position, so a cursor stays true however old it is, and whichever worker wrote it.
    """

    index: str
    uuid: str
    shard: int
    history: str
    basis: str
    position: int
    swept: int
    sweep_end: int
    left_alone: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Heartbeat:
    """A worker's sign of life. `rate` is in documents read a second."""

    id: str
    index: str
    host: str
    pid: int
    started: datetime
    seen: datetime
    model: str = ""
    rate: float = 0.0
    counts: Counts = field(default_factory=Counts)
    problems: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Applied:
    """The corrections that have reached the documents of one id. An undone one shows as a difference from it."""

    index: str
    id: str
    revision: str


def cursor_key(index: str, uuid: str, shard: int) -> str:
    return digest(index, uuid, str(shard))


CURSORS = Kind("cursors", Cursor, lambda cursor: cursor_key(cursor.index, cursor.uuid, cursor.shard))
HEARTBEATS = Kind("workers", Heartbeat, lambda heartbeat: heartbeat.id)
APPLIED = Kind("applied", Applied, lambda applied: digest(applied.index, applied.id))
