"""A lease in the engine, so that one process at a time changes a project."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from rubricator.errors import ConflictError
from rubricator.store.collection import Collection, Kind, Revision
from rubricator.store.indices import ProjectIndices

LEASE_SECONDS = 60
"""How long a holder that died keeps the others out. What is done under a lock takes seconds."""


@dataclass(frozen=True, slots=True)
class Lease:
    name: str
    until: float


LOCKS = Kind("locks", Lease, lambda lease: lease.name)


@contextmanager
def locked(indices: ProjectIndices, name: str) -> Iterator[None]:
    leases = Collection(indices, LOCKS)
    indices.writable(LOCKS.name)
    revision = _acquire(leases, name)
    try:
        yield
    finally:
        with suppress(ConflictError):
            leases.put_if(Lease(name, 0), revision, refresh=False)


def _acquire(leases: Collection[Lease], name: str) -> Revision:
    give_up = time.monotonic() + LEASE_SECONDS + 5
    while time.monotonic() < give_up:
        lease, revision = leases.get_versioned([name]).get(name, (None, None))
        if lease is None or lease.until < time.time():
            with suppress(ConflictError):
                return leases.put_if(Lease(name, time.time() + LEASE_SECONDS), revision, refresh=False)
        time.sleep(0.1)
    raise ConflictError("someone else keeps the project busy with changes: try again in a minute")
