"""Migrating a project's indices in place, with a write-ahead log, so that a process may die at any point."""

import zlib
from dataclasses import dataclass
from itertools import groupby

import msgspec

from rubricator.errors import EngineError, Hint, UnavailableError
from rubricator.store import mappings
from rubricator.store.collection import Collection, Kind, plain_kind
from rubricator.store.indices import ProjectIndices
from rubricator.store.locks import locked
from rubricator.store.migration.steps import Write, kinds_to_read, writes_from


@dataclass(frozen=True, slots=True)
class _Log:
    """The writes that are still to be made to reach a format. It stays, empty, so that no step ever runs twice."""

    format: int
    data: bytes

    @classmethod
    def of(cls, writes: list[Write]) -> "_Log":
        return cls(mappings.FORMAT, zlib.compress(msgspec.json.encode(writes)))

    @property
    def writes(self) -> list[Write]:
        return msgspec.json.decode(zlib.decompress(self.data), type=list[Write])


_LOG_KEY = "log"
_LOG = Kind("migration", _Log, lambda log: _LOG_KEY)


def migrate(indices: ProjectIndices) -> None:
    """Bring a project to the present format. For one that has it, this is a single request."""
    if not (outdated := indices.outdated()):
        return
    try:
        with locked(indices, "edits"):
            if still := indices.outdated():
                _migrate(indices, still)
    except UnavailableError:
        raise
    except EngineError as error:
        raise EngineError(
            f'the project "{indices.project}" has format {min(outdated.values())}, and could not be upgraded to '
            f"format {mappings.FORMAT} ({error.message})",
            Hint("nothing is lost; open it once as a user who may write to and manage its indices", command="status"),
        ) from None


def _migrate(indices: ProjectIndices, outdated: dict[str, int]) -> None:
    """The mappings come first: a user who may not change them is then refused before any item has changed."""
    for name, found in outdated.items():
        indices.remap(name, found)
    logs, found = Collection(indices, _LOG), min(outdated.values())
    if log := logs.get(_LOG_KEY):
        _apply(indices, log.writes)
        found = max(found, log.format)
    if found < mappings.FORMAT:
        collections = {kind: Collection(indices, plain_kind(kind)) for kind in kinds_to_read(found)}
        for collection in collections.values():
            collection.refresh()
        items = ((kind, *item) for kind, each in collections.items() for item in each.items(size=200))
        logs.put(_Log.of(writes := writes_from(found, items)))
        _apply(indices, writes)
    logs.put(_Log.of([]))
    for name in outdated:
        indices.remap(name, mappings.FORMAT)


def _apply(indices: ProjectIndices, writes: list[Write]) -> None:
    for kind, run in groupby(writes, key=lambda write: write[0]):
        Collection(indices, plain_kind(kind)).write((key, value) for _, key, value in run)
