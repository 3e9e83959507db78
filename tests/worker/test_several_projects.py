"""Two taxonomies on one index: the sample's in the field "rubric", and another in "purpose"."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from rubricator.core.documents import Fields
from rubricator.errors import ConflictError, InputError, UnavailableError
from rubricator.store.connection import Connection, connect, engine_errors
from rubricator.store.targets import find_targets
from rubricator.store.turns import TURNS, turn
from support.owner import QUICK
from support.proxying import proxying

COUNT = 12
EXTERNAL = {"version": 7, "version_type": "external"}


def misfiled(owner, *projects):
    sources = [hit["_source"] for hit in owner.hits().values()]
    return sum(
        source.get(project.settings.rubric_field, {}).get("lvl1") != should.rubric.get("lvl1")
        or project.settings.rubric_field not in source
        for project in projects
        for source, should in zip(sources, project.classify(sources), strict=True)
    )


def records(owner, **more):
    return [{"id": str(number), **owner.article(number), **more} for number in range(COUNT)]


@pytest.mark.parametrize(("versioning", "metadata"), [("internal", {}), ("external", EXTERNAL)], ids=["in", "ex"])
def test_one_worker_writes_each_document_once_and_either_project_can_go_on_alone(owner, purposes, versioning, metadata):
    owner.create().fill(COUNT, **metadata)
    worker = owner.project.worker(owner.index, QUICK, also=[purposes])
    worker.attach(versioning)
    assert worker.catch_up().counts.written == COUNT
    assert sorted(owner.seq_nos().values()) == list(range(COUNT, 2 * COUNT))
    assert not misfiled(owner, owner.project, purposes)
    assert purposes.worker(owner.index, QUICK).catch_up().counts.written == 0

    purposes.indices.detach(owner.index)
    assert not any("purpose" in hit["_source"] for hit in owner.hits().values())
    assert not misfiled(owner, owner.project)


@pytest.mark.parametrize(("versioning", "metadata"), [("internal", {}), ("external", EXTERNAL)], ids=["in", "ex"])
def test_two_workers_that_have_read_the_same_documents_both_finish_with_all_filed(
    owner, purposes, proxy, versioning, metadata
):
    owner.create().fill(COUNT, **metadata)
    purposes.indices.attach(owner.index, versioning)
    slow, about_to_write, overtaken = owner.worker(versioning, via=proxy), Event(), Event()
    proxy.before(lambda: (about_to_write.set(), overtaken.wait(2)), path="pipeline=_none")
    with ThreadPoolExecutor() as threads:
        first = threads.submit(slow.catch_up)
        assert about_to_write.wait(120)
        second = purposes.worker(owner.index, QUICK).catch_up()
        overtaken.set()
        assert first.result().counts.written == second.counts.written == COUNT
    assert not misfiled(owner, owner.project, purposes)


def test_a_turn_is_given_up_after_a_refusal_and_kept_after_a_lost_reply(owner, proxy):
    (target,) = find_targets(owner.client, owner.create().index)
    with connect(Connection(proxy.url)) as client:
        for fault, is_kept in ((proxy.refuse, False), (proxy.drop, True)):
            fault(path="_mapping")
            with pytest.raises(UnavailableError), turn(owner.client, target, 10), engine_errors(client):
                client.options(max_retries=0).indices.get_mapping(index=owner.index)
            assert bool(owner.client.exists(index=TURNS, id=target.uuid)) is is_kept


def test_internal_versioning_is_refused_beside_a_project_that_knows_better(owner, purposes):
    owner.create().fill(1, **EXTERNAL).worker("external")
    with pytest.raises(ConflictError, match=f'"{owner.project.name}" files .* with external versioning'):
        purposes.indices.attach(owner.index, "internal")


def test_ingest_keeps_another_projects_rubric_while_it_is_true(owner, purposes):
    owner.project.ingest(records(owner), owner.index)
    assert purposes.ingest(records(owner), owner.index).replaced == COUNT
    owner.project.ingest(records(owner, price=3), owner.index)
    assert not misfiled(owner, owner.project, purposes)

    purposes.ingest([{"id": "0", "title": "Another text"}], owner.index)
    assert "rubric" not in owner.get("0")["_source"]
    assert owner.project.worker(owner.index, QUICK).catch_up().counts.written == 1
    assert purposes.ingest([{"id": "0", "title": "A third text"}], owner.index).replaced == 1


def test_ingest_and_the_proxy_write_once_for_several_projects(owner, purposes):
    report = owner.project.ingest(records(owner), owner.index, also=[purposes])
    assert sum(report.also[purposes.name].values()) == report.indexed == COUNT
    with proxying(owner.project, owner.index, also=[purposes]) as url, connect(Connection(url)) as client:
        client.index(index=owner.index, id="new", document=owner.article(COUNT))
    assert sorted(owner.seq_nos().values()) == list(range(COUNT + 1))
    assert not misfiled(owner, owner.project, purposes)


def test_a_second_project_takes_an_indexs_text_fields_but_not_its_labels_and_leaves_the_note_alone(owner, purposes):
    theirs = Fields(text=("body",), categories="shelf")
    owner.project.ingest([{"id": "1", "body": "The drum is noisy"}], owner.index, fields=theirs)
    assert purposes.indices.fields(owner.index) == Fields(text=("body",))
    before = find_targets(owner.client, owner.index)[0].mapping["_meta"]
    purposes.indices.attach(owner.index)
    assert find_targets(owner.client, owner.index)[0].mapping["_meta"] == before
    with pytest.raises(InputError, match=f'rubrics of the project "{owner.project.name}"'):
        purposes.indices.attach(owner.index, fields=Fields(text=("body", "rubric.lvl0")))


def test_the_field_changes_only_while_no_index_is_attached(owner, project):
    owner.create().put("1", {"text": "Words", "audience": "children"}, refresh=True)
    project.change_settings(rubric_field="audience")
    with pytest.raises(InputError, match=r'already has a field "audience".*--rubric-field'):
        project.indices.attach(owner.index, "internal")
    project.change_settings(rubric_field="for_whom")
    project.indices.attach(owner.index, "internal")
    with pytest.raises(ConflictError, match=f"detach .*--index {owner.index}"):
        project.train(rubric_field="readers")
    with pytest.raises(ConflictError, match='in the field "for_whom"'):
        project.history.undo(project.history.entries().items[0].id)
    project.indices.detach(owner.index)
    with pytest.raises(InputError, match='"title" cannot both be read and hold the rubric'):
        project.change_settings(rubric_field="title")
    project.change_settings(rubric_field="rubric")
    with pytest.raises(ConflictError, match='both keep their rubrics in the field "rubric"'):
        owner.project.ingest([], owner.index, also=[project])
