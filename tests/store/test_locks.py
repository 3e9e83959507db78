import time

import pytest

from rubricator.store import locks
from rubricator.store.collection import Collection
from rubricator.store.connection import Connection, connect
from rubricator.store.indices import ProjectIndices
from support.waiting import eventually


@pytest.mark.parametrize("fault", ["refused", "reply lost"])
def test_a_lease_outlives_a_failed_renewal(client, proxy, unique, monkeypatch, fault):
    monkeypatch.setattr(locks, "LEASE_SECONDS", 0.3)
    leases = Collection(ProjectIndices(client, name := unique()), locks.LOCKS)
    with connect(Connection(proxy.url)) as faulty, locks.locked(ProjectIndices(faulty, name), "edits"):
        if fault == "refused":
            proxy.refuse(429, times=8, path="/_doc/")
        else:
            proxy.drop(path="/_doc/", after=True)
        later = time.time() + 2 * locks.LEASE_SECONDS
        eventually(lambda: leases.get("edits").until > later, seconds=20)
