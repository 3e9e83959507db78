"""A project is deleted while another process goes on writing to it."""

import pytest

from rubricator.errors import ConflictError
from rubricator.project import Project
from rubricator.store import mappings
from rubricator.store.collection import Collection
from rubricator.store.connection import Connection, connect
from rubricator.store.indices import ProjectIndices
from rubricator.store.locks import LOCKS, Lease

WRITES = {"_bulk": lambda leases, lease: leases.put(lease), "_doc": lambda leases, lease: leases.put_if(lease, None)}


@pytest.fixture
def leases(project, proxy):
    """As the other process sees them."""
    return Collection(ProjectIndices(connect(Connection(proxy.url)), project.name), LOCKS)


def formats(project: Project):
    found = project.client.indices.get_mapping(index=f"rubricator.{project.name}.*")
    return [index["mappings"].get("_meta", {}).get("format") for index in found.values()]


@pytest.mark.parametrize("path", WRITES)
@pytest.mark.parametrize("during_the_write", [False, True])
def test_an_index_that_is_made_again_has_its_mapping(project, leases, proxy, path, during_the_write):
    leases.put(Lease("old", 0))
    proxy.before(project.delete, path=path) if during_the_write else project.delete()
    WRITES[path](leases, Lease("new", 0))
    assert formats(project) == [mappings.FORMAT]
    assert leases.keys() == ["new"]


def test_a_write_over_what_was_just_deleted_leaves_no_index_behind(project, leases, proxy):
    revision = leases.put_if(Lease("old", 0), None)
    proxy.before(project.delete, path="_doc")
    with pytest.raises(ConflictError):
        leases.put_if(Lease("old", 1), revision)
    assert formats(project) == []
