"""An index that changes under a running worker, and one that is attached under two names."""

from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from elasticsearch import helpers

from rubricator.core.documents import Fields
from rubricator.core.editing.judgements import Judgement
from rubricator.errors import ConflictError
from rubricator.store.connection import is_opensearch
from rubricator.store.hits import HitReader
from rubricator.store.kinds import JUDGEMENTS
from rubricator.store.targets import find_targets
from rubricator.workflows.annotating import Annotator
from rubricator.workflows.worker import running
from rubricator.workflows.worker.revising import Reviser
from support.needs import need_feature
from support.waiting import eventually

EXTERNAL = {"version": 1, "version_type": "external"}


@contextmanager
def settled(owner, versioning="internal"):
    """A worker that has filed a first document, and is not due to look at the index's settings for an hour."""
    with owner.fill(1).followed(versioning, inspect=3600) as worker:
        eventually(lambda: worker.counts.written)
        yield worker


@pytest.mark.parametrize("versioning", ["internal", "external"])
def test_a_vector_that_is_mapped_under_a_running_worker_survives(owner, versioning):
    if is_opensearch(owner.client):
        pytest.skip("OpenSearch has no dense_vector")
    with settled(owner, versioning) as worker:
        owner.client.indices.put_mapping(index=owner.index, properties={"vector": {"type": "dense_vector", "dims": 2}})
        for number in range(1, 11):
            # The engine would respell this share in a partial update, so the document is indexed whole.
            owner.put(str(number), owner.article(number) | {"share": 0.0005, "vector": [0.6, 0.8]}, **EXTERNAL)
        eventually(lambda: worker.counts.written == 11)
    owner.client.indices.refresh(index=owner.index)
    assert owner.client.count(index=owner.index, query={"exists": {"field": "vector"}})["count"] == 10


@pytest.mark.parametrize(
    ("settings", "why"), [({"gc_deletes": "1s"}, "forgets deletes"), ({"final_pipeline": "{}"}, "final pipeline")]
)
def test_no_write_follows_a_setting_that_makes_it_unsafe(owner, settings, why):
    owner.client.ingest.put_pipeline(id=owner.index, processors=[])
    with settled(owner, "external") as worker:
        named = {name: value.format(owner.index) for name, value in settings.items()}
        owner.client.indices.put_settings(index=owner.index, settings=named)
        owner.put("late", owner.article(1), **EXTERNAL)
        eventually(lambda: owner.rubric("late") or any(why in problem for problem in worker.problems))
    assert not owner.rubric("late")


def test_a_final_pipeline_that_is_set_under_a_running_worker_does_not_run_again(owner):
    need_feature(owner.client, "ingest processors")
    owner.client.ingest.put_pipeline(id=owner.index, processors=[{"append": {"field": "runs", "value": "x"}}])
    with settled(owner):
        owner.client.indices.put_settings(index=owner.index, settings={"final_pipeline": owner.index})
        owner.put("late", owner.article(1) | {"share": 0.0005})
        eventually(lambda: owner.rubric("late"))
    assert owner.get("late")["_source"]["runs"] == ["x"]


def test_a_worker_that_starts_while_its_index_is_blocked_waits(owner):
    worker = owner.fill(1).worker()
    owner.client.indices.put_settings(index=owner.index, settings={"blocks.write": True})
    with running(worker) as report:
        eventually(lambda: worker.problems or report.done())
        owner.client.indices.put_settings(index=owner.index, settings={"blocks.write": False})
        eventually(lambda: worker.counts.written or report.done())
    assert owner.rubric("0")


def test_a_filter_that_an_alias_gains_is_respected_at_once(owner, unique):
    alias = owner.other(unique("alias"))
    owner.create({"properties": {"shop": {"type": "keyword"}}}, aliases={alias.index: {}})
    with settled(alias):
        owner.client.indices.put_alias(index=owner.index, name=alias.index, filter={"term": {"shop": "ours"}})
        for shop in ("theirs", "ours"):
            owner.put(shop, owner.article(1) | {"shop": shop})
        eventually(lambda: owner.rubric("ours"))
    assert not owner.rubric("theirs")


def test_an_index_of_ours_is_left_alone_from_its_first_external_version_on(owner):
    owner.project.ingest([owner.article(5)], owner.index)
    with settled(owner, None) as worker:
        action = {"_index": owner.index, "_id": "a", "_source": owner.article(0), **EXTERNAL}
        helpers.bulk(owner.client, owner.project.annotate([action]))
        owner.put("b", owner.article(1), **EXTERNAL)
        eventually(lambda: owner.rubric("b") or worker.problems)
    assert owner.get("b")["_version"] == 1


@pytest.fixture
def alias(owner, unique):
    """A second name for the owner's index, which holds one document."""
    other = owner.other(unique("alias"))
    owner.create(aliases={other.index: {}}).fill(1)
    return other


def test_a_second_name_takes_the_fields_and_versioning_of_the_first_and_no_others(owner, alias):
    first = owner.indices.attach(owner.index, "external", Fields(title="heading"))
    with pytest.raises(ConflictError, match=f'also attached as "{owner.index}", with other fields'):
        owner.indices.attach(alias.index, fields=Fields())
    with pytest.raises(ConflictError, match="with external versioning"):
        owner.indices.attach(alias.index, "internal")
    assert owner.indices.attach(alias.index) == replace(first, index=alias.index)


def test_a_correction_holds_under_both_names_after_the_text_has_changed(owner, alias):
    correction = Judgement(
        index=alias.index, id="0", fingerprint="of an earlier text", concepts=("laundry",), at=datetime.now(UTC)
    )
    owner.project.workspace.collection(JUDGEMENTS).put(correction)
    assert [each.catch_up().counts.written for each in (alias, owner, alias, owner)] == [1, 0, 0, 0]
    assert owner.rubric("0")["status"] == "editor"
    owner.project.workspace.collection(JUDGEMENTS).delete(correction.key)


def test_a_worker_that_cannot_load_the_new_model_does_not_undo_its_filing(owner):
    attachment = owner.indices.attach(owner.create().index, "internal")
    rubric = {"status": "unfiled", "model": "newer", "fingerprint": Fields().document(owner.article(0)).fingerprint}
    owner.put("same", owner.article(0) | {"rubric": rubric})
    owner.put("edited", owner.article(1) | {"rubric": rubric}, refresh=True)
    hits = HitReader(owner.client).sample(*find_targets(owner.client, owner.index), 2)
    plan = Reviser(Annotator(owner.project.workspace), attachment, "newer").plan(hits)
    assert [revision.hit.id for revision in plan.revisions] == ["edited"]
