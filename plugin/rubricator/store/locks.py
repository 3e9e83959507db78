"""A lease in the engine, so that one process at a time changes a project."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from threading import Event, Thread

from rubricator.errors import ConflictError, RubricatorError
from rubricator.store.collection import Collection, Kind, Revision
from rubricator.store.indices import ProjectIndices

LEASE_SECONDS = 30
"""How long a holder that died keeps the others out. A living one renews its lease."""

_PATIENCE_SECONDS = 90


@dataclass(frozen=True, slots=True)
class Lease:
    name: str
    until: float


LOCKS = Kind("locks", Lease, lambda lease: lease.name)


@contextmanager
def locked(indices: ProjectIndices, name: str) -> Iterator[None]:
    leases = Collection(indices, LOCKS)
    indices.writable(LOCKS.name)
    done = Event()
    keeper = Thread(target=_keep, args=(leases, name, _acquire(leases, name), done), daemon=True)
    keeper.start()
    try:
        yield
    finally:
        done.set()
        keeper.join()


def _acquire(leases: Collection[Lease], name: str) -> Revision:
    give_up = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < give_up:
        lease, revision = leases.get_versioned([name]).get(name, (None, None))
        if lease is None or lease.until < time.time():
            with suppress(ConflictError):
                return _extend(leases, name, revision)
        time.sleep(0.1)
    raise ConflictError("someone else keeps the project busy with changes: try again in a minute")


def _keep(leases: Collection[Lease], name: str, revision: Revision, done: Event) -> None:
    """Renew the lease until the work is done, then give it back. If the engine is away, it runs out by itself."""
    with suppress(RubricatorError):
        while not done.wait(LEASE_SECONDS / 3):
            revision = _extend(leases, name, revision)
        leases.put_if(Lease(name, 0), revision, refresh=False)


def _extend(leases: Collection[Lease], name: str, revision: Revision | None) -> Revision:
    return leases.put_if(Lease(name, time.time() + LEASE_SECONDS), revision, refresh=False)
