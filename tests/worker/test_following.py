import time
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from rubricator import sample
from rubricator.core.documents import Fields
from rubricator.core.editing.judgements import Judgement
from rubricator.core.model import Model
from rubricator.errors import InputError
from rubricator.project import Project
from rubricator.store.attachments import ATTACHMENTS
from rubricator.store.kinds import JUDGEMENTS
from rubricator.store.progress import HEARTBEATS, Heartbeat
from rubricator.workflows.journal import Journal
from rubricator.workflows.worker import running
from support.needs import need_feature
from support.owner import Owner
from support.waiting import eventually

ACT = {"title": "Regulation (EU) 2020/1 amending Regulation (EC) No 1907/2006", "text": "It applies from 1 May 2021."}


@pytest.fixture(scope="module")
def edited(client, module_unique):
    """A project whose tests may publish models."""
    project = Project(client, module_unique("edited"))
    project.concepts.import_file(sample.CONCEPTS)
    project.train(sample.EXAMPLES)
    return project


@pytest.fixture
def classified(monkeypatch):
    """The ids of the documents that any model is asked about, in order."""
    ids, classify = [], Model.classify

    def spy(model, documents, **options):
        ids.extend(document.id for document in documents)
        return classify(model, documents, **options)

    monkeypatch.setattr(Model, "classify", spy)
    return ids


def correct(owner, id_, concept):
    fingerprint = Fields().document(owner.get(id_)["_source"]).fingerprint
    concepts = (owner.project.concepts.taxonomy().find(concept).id,)
    correction = Judgement(index=owner.index, id=id_, fingerprint=fingerprint, concepts=concepts, at=datetime.now(UTC))
    with Journal(owner.project.workspace).change("Corrected") as change:
        change.put(JUDGEMENTS, correction)


def undo(owner):
    Journal(owner.project.workspace).undo(owner.project.history.entries().items[0].id)


def test_catching_up_files_every_document_of_every_shard_though_none_was_refreshed(owner):
    owner.create(number_of_shards=3, refresh_interval=-1).fill(300)
    report = owner.catch_up()
    assert (report.counts.read, report.counts.written, report.complete) == (300, 300, True)
    assert owner.client.count(index=owner.index, query={"exists": {"field": "rubric.status"}})["count"] == 300
    assert owner.misfiled() == []
    assert owner.get("7")["_source"] == owner.article(7) | {"rubric": owner.rubric("7")}


def test_a_second_run_reads_only_what_was_written_since(owner):
    owner.create(number_of_shards=2, refresh_interval=-1).fill(40).catch_up()
    assert owner.catch_up().counts.read == 0
    assert owner.fill(5, start=40).catch_up().counts.read == 5


def test_new_documents_and_partial_updates_are_followed_without_a_refresh(owner):
    owner.create(number_of_shards=2, refresh_interval=-1)
    with owner.followed():
        owner.fill(30)
        before = eventually(lambda: owner.rubric("0"))
        owner.client.update(index=owner.index, id="0", doc=owner.article(150))
        eventually(lambda: owner.rubric("0")["fingerprint"] != before["fingerprint"])
        owner.put("1", owner.article(1))
        eventually(lambda: all(owner.rubric(str(number)) for number in range(30)))
    assert owner.misfiled() == []


def test_its_own_writes_are_not_classified_again(owner, classified):
    owner.fill(120)
    with owner.followed() as worker:
        eventually(lambda: worker.counts.written == 120)
        owner.fill(1, start=120)
        eventually(lambda: worker.counts.written == 121)
    assert sorted(classified, key=int) == [str(number) for number in range(121)]


def test_a_change_to_another_field_causes_no_write(owner):
    owner.put("act", ACT)
    owner.fill(3).catch_up()
    assert owner.rubric("act")["links"]
    for id_ in ("1", "act"):
        owner.client.update(index=owner.index, id=id_, doc={"views": 7})
    counts = owner.catch_up().counts
    assert (counts.read, counts.written) == (2, 0)


def test_an_idle_worker_neither_searches_nor_refreshes_the_index(owner, proxy):
    owner.fill(20).catch_up()
    with owner.followed(via=proxy, inspect=60):

        def rounds():
            return sum("_stats" in request.path for request in proxy.requests)

        eventually(lambda: rounds() >= 3)
        proxy.requests.clear()
        eventually(lambda: rounds() >= 4)
    assert all("_stats" in request.path for request in proxy.requests if request.path.startswith(f"/{owner.index}"))


def test_a_new_model_rewrites_only_the_documents_whose_filing_changed(edited, unique):
    owner = Owner(edited, unique()).fill(200)
    with owner.followed() as worker:
        eventually(lambda: worker.counts.written == 200)
        before = owner.hits()
        irons = edited.concepts.edit("Irons", label="Steam irons").id
        edited.train([owner.article(0) | {"id": "more", "categories": [["Laundry", "Steam irons"]]}])
        eventually(lambda: worker.counts.read == 400)
    assert owner.misfiled() == []
    after = owner.hits()
    rewritten = {id_ for id_ in before if before[id_]["_seq_no"] != after[id_]["_seq_no"]}
    renamed = {id_ for id_, hit in after.items() if hit["_source"]["rubric"].get("concept") == irons}
    assert renamed and renamed <= rewritten and len(rewritten) < 100
    assert all((hit["_source"]["rubric"]["model"] == worker.model) == (id_ in rewritten) for id_, hit in after.items())


def test_a_merged_concept_leaves_the_documents(edited, unique):
    owner = Owner(edited, unique()).fill(220)
    owner.catch_up()
    freezers = edited.concepts.taxonomy().find("Freezers").id
    naming = {"multi_match": {"query": freezers, "fields": ["rubric.path", "rubric.guess"]}}
    assert owner.client.count(index=owner.index, query=naming)["count"]
    edited.concepts.merge("Freezers", "Fridges")
    edited.train()
    owner.catch_up()
    assert owner.client.count(index=owner.index, query=naming)["count"] == 0
    assert owner.misfiled() == []


def test_a_model_that_cannot_be_loaded_leaves_the_old_one_at_work(edited, unique, proxy):
    owner = Owner(edited, unique()).fill(1)
    with owner.followed(via=proxy) as worker:
        old = worker.model
        proxy.refuse(
            500, times=None, path=".centroids/", error={"type": "corrupt_index_exception", "reason": "damaged"}
        )
        new = edited.train(error_rate=0.2).model
        eventually(lambda: any("cannot be loaded" in problem for problem in worker.problems))
        owner.fill(1, start=1)
        assert eventually(lambda: owner.rubric("1"))["model"] == old
        proxy.heal()
        eventually(lambda: worker.model == new and not worker.problems)


def test_new_documents_overtake_the_sweep_of_old_ones(owner):
    owner.fill(400)
    with owner.followed(max_rate=20) as worker:
        eventually(lambda: worker.counts.read)
        owner.fill(1, start=400)
        eventually(lambda: owner.rubric("400"))
        assert worker.counts.read < 400


def test_max_rate_spreads_the_reading_out(owner):
    worker = owner.fill(40).worker(max_rate=40)
    started = time.monotonic()
    assert worker.catch_up().counts.written == 40
    assert time.monotonic() - started >= 0.5


def test_a_correction_and_its_undoing_reach_the_document_without_a_new_model(owner):
    owner.fill(3)
    with owner.followed():
        filed = eventually(lambda: owner.rubric("1"))
        correct(owner, "1", "Irons")
        eventually(lambda: owner.rubric("1").get("lvl1") == "Laundry > Irons")
        owner.put("1", owner.article(1))
        assert eventually(lambda: owner.rubric("1"))["status"] == "editor"
        undo(owner)
        eventually(lambda: owner.rubric("1") == filed)


def test_corrections_made_and_undone_while_no_worker_ran_are_caught_up_with(owner):
    owner.fill(3).catch_up()
    correct(owner, "2", "Irons")
    assert owner.catch_up().counts.written == 1
    assert owner.rubric("2")["status"] == "editor"
    undo(owner)
    owner.catch_up()
    assert owner.misfiled() == []


def test_reannotating_applies_a_correction_at_once_whatever_the_routing(owner):
    owner.create(number_of_shards=3, refresh_interval=-1).fill(3).catch_up()
    owner.put("routed", owner.article(9), routing="north", refresh=True)
    correct(owner, "0", "Irons")
    counts = owner.indices.reannotate(owner.index, ["0", "1", "routed", "gone"])
    assert (counts.written, counts.unchanged) == (2, 1)
    assert owner.client.count(index=owner.index, query={"term": {"rubric.status": "editor"}})["count"] == 1
    undo(owner)


def test_a_pattern_takes_in_an_index_that_appears_later_and_maps_it_first(owner):
    owner.other(f"{owner.index}-1").fill(2)
    with owner.other(f"{owner.index}-*").followed():
        later = owner.other(f"{owner.index}-2").fill(2, start=2)
        eventually(lambda: later.rubric("3"))
    mapping = owner.client.indices.get_mapping(index=later.index)[later.index]["mappings"]
    assert mapping["properties"]["rubric"]["properties"]["lvl0"] == {"type": "keyword"}


def test_an_unsafe_index_that_appears_later_is_skipped_and_holds_up_no_other(owner):
    safe = owner.other(f"{owner.index}-1").fill(1)
    with owner.other(f"{owner.index}-*").followed() as worker:
        unsafe = owner.other(f"{owner.index}-0").create({"_source": {"excludes": ["secret"]}}).fill(1)
        eventually(lambda: any(unsafe.index in problem for problem in worker.problems))
        safe.fill(1, start=1)
        eventually(lambda: safe.rubric("1"))
    assert unsafe.get("0")["_version"] == 1


def test_a_filtered_alias_is_kept_to(owner, unique):
    alias = unique("alias")
    owner.create(aliases={alias: {"filter": {"term": {"public": True}}}}).fill(2)
    owner.put("open", owner.article(5) | {"public": True})
    assert owner.other(alias).catch_up().counts.written == 1
    assert owner.rubric("open") and not owner.rubric("0")


def test_documents_that_a_wider_filter_lets_in_are_filed(owner, unique):
    alias = owner.other(unique("alias"))
    owner.create(aliases={alias.index: {"filter": {"ids": {"values": ["0"]}}}}).fill(3)
    assert alias.catch_up().counts.written == 1
    owner.client.indices.put_alias(index=owner.index, name=unique("unrelated"), filter={"match_none": {}})
    assert alias.catch_up().counts.read == 0
    owner.client.indices.put_alias(index=owner.index, name=alias.index, filter={"ids": {"values": ["0", "1"]}})
    assert alias.catch_up().counts.written == 1
    assert owner.rubric("1") and not owner.rubric("2")


def test_a_correction_undone_while_its_index_is_closed_arrives_when_it_opens(owner):
    closed = owner.other(f"{owner.index}-0").create(aliases={owner.index: {}}).fill(1)
    owner.other(f"{owner.index}-1").create(aliases={owner.index: {}})
    correct(closed, "0", "Irons")
    owner.catch_up()
    assert closed.rubric("0")["status"] == "editor"
    owner.client.indices.close(index=closed.index)
    undo(owner)
    owner.catch_up()
    owner.client.indices.open(index=closed.index)
    owner.catch_up()
    assert closed.misfiled() == []


def test_a_data_stream_is_followed_across_a_rollover(owner):
    need_feature(owner.client, "data streams")
    owner.client.indices.put_index_template(name=owner.index, index_patterns=[owner.index], data_stream={})
    stamp = {"@timestamp": "2025-01-01"}
    owner.put("old", owner.article(0) | stamp, op_type="create")
    with pytest.raises(InputError, match="choose internal versioning"):
        owner.worker("external")
    with owner.followed() as worker:
        owner.client.indices.rollover(alias=owner.index)
        owner.put("new", owner.article(1) | stamp, op_type="create")
        eventually(lambda: worker.counts.written == 2)
    assert owner.misfiled() == []
    assert owner.indices.detach(owner.index).written == 2


def test_workers_divide_the_shards_between_them(owner, classified, caplog):
    caplog.set_level("INFO", "rubricator.worker")
    owner.create(number_of_shards=4)
    first, second = owner.worker(beat=0.5), owner.worker(beat=0.5)
    with running(first), running(second):
        eventually(lambda: len(owner.indices.status(owner.index).indices[0].workers) == 2)
        eventually(lambda: sum(vars(record).get("event") == "workers changed" for record in caplog.records) == 2)
        # A round that began before may still take every shard.
        seen = owner.indices.status(owner.index).indices[0].workers[0].seen
        eventually(lambda: owner.indices.status(owner.index).indices[0].workers[0].seen > seen)
        owner.fill(100)
        eventually(lambda: first.counts.written + second.counts.written == 100)
    assert first.counts.written and second.counts.written
    assert len(classified) == 100


def test_the_share_of_a_worker_that_died_is_taken_over(owner):
    owner.create(number_of_shards=4).fill(40)
    now = datetime.now(UTC)
    dead = Heartbeat("0", owner.index, "elsewhere", 1, now, now)
    # Its clock was ahead, so only its silence gives it away.
    owner.project.workspace.collection(HEARTBEATS).put(replace(dead, seen=now.replace(year=now.year + 4)))
    with owner.followed() as worker:
        eventually(lambda: worker.counts.written == 40)


def test_a_worker_stops_when_its_index_is_detached_from_under_it(owner):
    with running(worker := owner.fill(1).worker()) as report:
        eventually(lambda: worker.counts.written)
        owner.project.workspace.collection(ATTACHMENTS).delete(owner.index)
        assert not report.result(30).complete
