import uuid

import pytest

from rubricator import sample
from rubricator.project import Project
from support.owner import Owner


@pytest.fixture(scope="session")
def shared(client):
    """The sample, trained once for all of these tests. Each attaches indices of its own."""
    project = Project(client, f"worker-{uuid.uuid4().hex[:12]}")
    project.concepts.import_file(sample.CONCEPTS)
    project.train(sample.EXAMPLES)
    yield project
    project.delete()


@pytest.fixture
def owner(shared, unique):
    """Its index does not exist yet."""
    return Owner(shared, unique("owned"))
