"""A gateway in front of the engine may take less in one request than the engine does."""

import random

import pytest

from rubricator import Project, Tally, sample
from rubricator.errors import EngineError
from rubricator.store import bulk
from rubricator.store.connection import Connection, connect
from rubricator.store.indices import ProjectIndices
from rubricator.store.parts import PartStore
from support.proxy import Reply

TOO_LARGE = Reply(413, {"content-type": "text/html"}, b"<h1>413 Request Entity Too Large</h1>")


def behind_gateway(proxy, most_bytes):
    proxy.intercept(lambda each: TOO_LARGE if len(each.body) > most_bytes else proxy.forward(each), times=None)
    return connect(Connection(proxy.url))


def test_training_ingest_and_restore_send_less_at_a_time(proxy, unique, tmp_path):
    client, index, rejected = behind_gateway(proxy, 150_000), unique(), []
    project, copy = Project(client, unique()), Project(client, unique())
    project.train(sample.EXAMPLES)
    records = [{"id": str(size), "text": "oven " * size} for size in (10_000, 10_001, 40_000, 10_002, 10_003)]
    project.ingest(records, index, tally=Tally(rejected.append))
    project.backup(tmp_path / "backup")
    copy.restore(tmp_path / "backup")

    assert client.count(index=index)["count"] == 4
    assert ["larger than a request may be" in str(each) for each in rejected] == [True]
    assert copy.classify_text("The oven stays cold") == project.classify_text("The oven stays cold")


def test_the_size_that_was_refused_is_not_tried_again(proxy, unique):
    client, index = behind_gateway(proxy, 300_000), unique()
    operations = [bulk.operation("index", {"_id": str(n % 7)}, {"n": n, "text": "x" * 50_000}) for n in range(20)]
    assert [each.status for each in bulk.send(client, operations, index=index)] == [201] * 7 + [200] * 13
    assert client.get(index=index, id="5")["_source"]["n"] == 19
    proxy.requests.clear()
    bulk.send(client, operations, index=index)
    assert max(len(each.body) for each in proxy.requests) <= 300_000


def test_a_model_of_any_size_passes_a_limit_of_one_megabyte(proxy, unique):
    noise = random.Random(0).randbytes(2_000_000)
    parts = PartStore(ProjectIndices(behind_gateway(proxy, 2**20), unique()))
    assert parts.get("model", "weights", parts.put("model", {"weights": noise})["weights"]) == noise


def test_an_item_of_ours_that_can_never_pass_is_an_error_with_its_size(proxy, unique):
    parts = PartStore(ProjectIndices(behind_gateway(proxy, 50_000), unique()))
    with pytest.raises(EngineError, match=r"at 80,\d+ bytes it is larger than a request may be"):
        parts.put("model", {"weights": random.Random(0).randbytes(60_000)})
