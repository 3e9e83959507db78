"""A lease in the engine, so that one process at a time changes a project."""

import secrets
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from threading import Event, Thread

from rubricator.errors import ConflictError, Hint, RubricatorError
from rubricator.store.collection import Collection, Kind, Revision
from rubricator.store.indices import ProjectIndices

LEASE_SECONDS = 30
"""How long a holder that died keeps the others out. A living one renews its lease."""

_PATIENCE_SECONDS = 90


@dataclass(frozen=True, slots=True)
class Lease:
    name: str
    until: float
    holder: str = ""


LOCKS = Kind("locks", Lease, lambda lease: lease.name)

_CONTENT = ("edits", "models")
_RESTORING = Lease("restoring", 0)
"""Stored while the content is overwritten. Whoever gets a lock on the content and finds it has found a mixture."""


@contextmanager
def restoring(indices: ProjectIndices) -> Iterator[None]:
    """Lock all content to overwrite it. Unless the block reaches its end, nobody else can lock it again."""
    leases = Collection(indices, LOCKS)
    with ExitStack() as stack:
        for name in _CONTENT:
            stack.enter_context(_leased(indices, name))
        leases.put(_RESTORING, refresh=False)
        yield
        leases.delete(_RESTORING.name, refresh=False)


@contextmanager
def locked(indices: ProjectIndices, name: str) -> Iterator[None]:
    with _leased(indices, name):
        if name in _CONTENT and Collection(indices, LOCKS).get(_RESTORING.name):
            raise ConflictError(
                f'a restore of the project "{indices.project}" was cut off, so it is part old and part new',
                Hint("restore the backup again", command="restore --replace FILE"),
            )
        yield


@contextmanager
def _leased(indices: ProjectIndices, name: str) -> Iterator[None]:
    leases = Collection(indices, LOCKS)
    indices.writable(LOCKS.name)
    done = Event()
    own = Lease(name, 0, secrets.token_hex(8))
    keeper = Thread(target=_keep, args=(leases, own, _acquire(leases, own), done), daemon=True)
    keeper.start()
    try:
        yield
    finally:
        done.set()
        keeper.join()


def _acquire(leases: Collection[Lease], own: Lease) -> Revision:
    give_up = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < give_up:
        lease, revision = leases.get_versioned([own.name]).get(own.name, (None, None))
        if lease is None or lease.until < time.time():
            with suppress(ConflictError):
                return leases.put_if(_extended(own), revision, refresh=False)
        time.sleep(0.1)
    raise ConflictError("someone else keeps the project busy with changes: try again in a minute")


def _keep(leases: Collection[Lease], own: Lease, revision: Revision | None, done: Event) -> None:
    """Renew the lease until the work is done, then give it back. If the engine stays away, it runs out by itself."""
    while not done.wait(LEASE_SECONDS / (3 if revision else 30)):
        revision = _write(leases, _extended(own), revision)
    _write(leases, own, revision)


def _write(leases: Collection[Lease], own: Lease, revision: Revision | None) -> Revision | None:
    """None if it failed. A write whose reply is lost may still have been made, so the revision is then read again."""
    with suppress(RubricatorError):
        if revision is None:
            lease, revision = leases.get_versioned([own.name]).get(own.name, (None, None))
            if lease is None or lease.holder != own.holder:
                return None
        return leases.put_if(own, revision, refresh=False)
    return None


def _extended(own: Lease) -> Lease:
    return replace(own, until=time.time() + LEASE_SECONDS)
