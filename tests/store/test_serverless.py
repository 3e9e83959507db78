from dataclasses import replace

import pytest

from rubricator import Project, sample
from rubricator.store.attachments import ATTACHMENTS
from rubricator.store.connection import Connection, connect
from rubricator.store.hits import HitReader
from rubricator.store.rewriting import IndexChangedError
from rubricator.store.targets import find_targets
from rubricator.workflows.worker import admission
from support.owner import Owner
from support.proxy import Proxy
from support.serverless import make_serverless
from support.waiting import eventually


@pytest.fixture(scope="module")
def front(engine_url):
    with Proxy(engine_url) as proxy:
        proxy.refused = make_serverless(proxy)
        yield proxy


@pytest.fixture(scope="module")
def project(front, module_unique):
    project = Project(connect(Connection(front.url)), module_unique())
    project.train(sample.EXAMPLES)
    return project


@pytest.fixture
def owner(client, project, unique):
    """It goes to the engine directly, to shard its indices as the service might."""
    return Owner(Project(client, project.name), unique())


def test_a_project_is_trained_filled_and_searched(project, front, unique):
    index = unique()
    project.ingest(sample.ARTICLES, index)
    assert project.search(index, "drain", concepts=["Dishwashers"]).total
    assert project.indices.status(index).indices[0].backlog == 0
    assert any("index.number_of_shards" in reason for reason in front.refused)


@pytest.mark.parametrize("versioning", ["internal", "external"])
def test_the_worker_tells_indices_apart_without_their_uuids_and_shard_counts(owner, front, versioning):
    parts = [owner.other(f"{owner.index}-{n}").create(number_of_shards=n).fill(4 * n) for n in (1, 2)]
    assert owner.other(f"{owner.index}-*").catch_up(versioning, via=front).counts.written == 12
    assert [each.misfiled() for each in parts] == [[], []]


def test_an_index_that_was_made_anew_is_read_from_its_start(owner, front):
    owner.create(refresh_interval="50ms").fill(20)
    with owner.followed(via=front, overlap=600) as worker:  # No second reading comes to its aid.
        eventually(lambda: worker.counts.written == 20)
        owner.client.indices.delete(index=owner.index)
        owner.create(refresh_interval="50ms").fill(1)
        eventually(lambda: owner.rubric("0"))
        owner.fill(1, start=1)
        eventually(lambda: owner.rubric("1"))


def test_no_rubric_is_written_into_an_index_that_was_made_anew_before_it_is_mapped(owner, project):
    owner.create().fill(1).catch_up()
    (target,) = find_targets(project.client, owner.index)
    attached = project.workspace, project.workspace.collection(ATTACHMENTS).get(owner.index)
    owner.client.indices.delete(index=owner.index)
    owner.create().fill(1).hits()
    (hit,) = HitReader(project.client).sample(target, 1)
    with pytest.raises(IndexChangedError, match="mapping"):
        admission.rewriter([attached], target).write([(hit, {"rubric": {"status": "unfiled"}})])
    assert owner.rubric("0") == {}


def test_the_index_mode_of_a_vector_project_keeps_its_source(owner):
    (target,) = find_targets(owner.create().client, owner.index)
    assert replace(target, settings={"index.mode": "vectordb_document"}).hazard("internal") is None
