"""Ingest replaces its own documents, and no others."""

import pytest
from elasticsearch import helpers

from rubricator.project import Project
from rubricator.store.connection import Connection, connect, is_opensearch
from rubricator.workflows.reading import Tally
from support.owner import Owner
from support.projects import write_lines

COLD, HOT = {"id": 1, "text": "The oven stays cold"}, {"id": 1, "text": "The oven gets too hot"}
THEIRS = {"sku": "A-7", "price": 19.99}


@pytest.fixture
def owner(trained, unique):
    return Owner(trained, unique("shared"))


def external(version):
    return {"version": version, "version_type": "external"}


def ingested(owner, *records, **options):
    return owner.project.ingest(records, owner.index, tally=Tally(), **options)


def without_rubric(document):
    return {name: value for name, value in document["_source"].items() if name != "rubric"}


def test_another_programs_document_is_replaced_only_when_told_and_keeps_its_version(owner, cli, tmp_path):
    owner.put("1", THEIRS, **external(7))
    command = ("ingest", write_lines(tmp_path / "a.jsonl", [COLD, COLD | {"id": 2}]), "--index", owner.index)
    refused = cli(owner.project, *command)
    assert refused.exit_code == 1 and "1 indexed" in refused.stdout
    assert 'a.jsonl:1: the id "1" is taken' in refused.stderr and "--overwrite" in refused.stderr
    assert (owner.get("1")["_source"], owner.get("1")["_version"]) == (THEIRS, 7)
    assert cli(owner.project, *command, "--overwrite").exit_code == 0
    assert without_rubric(owner.get("1")) == COLD
    owner.put("1", THEIRS, **external(8))


def test_a_rubric_from_the_worker_does_not_make_a_document_ours_nor_unmake_one(owner):
    owner.put("1", COLD)
    ingested(owner, COLD | {"id": 2})
    owner.client.update(index=owner.index, id="2", doc={"text": "The dishwasher will not drain"})
    assert owner.catch_up().counts.written == 2
    report = ingested(owner, HOT, HOT | {"id": 2})
    assert (report.replaced, report.not_ours) == (1, 1)
    assert [owner.get(id_)["_source"]["text"] for id_ in "12"] == [COLD["text"], HOT["text"]]


@pytest.mark.parametrize("theirs", [THEIRS, THEIRS | {"id": 1}, {"text": "The oven hums"}, COLD])
def test_what_another_program_wrote_into_an_index_of_ours_stays_too(owner, theirs):
    ingested(owner, COLD | {"id": 2})
    owner.put("1", theirs)
    assert ingested(owner, HOT).not_ours == 1
    owner.catch_up(None)
    assert ingested(owner, HOT).not_ours == 1
    assert without_rubric(owner.get("1")) == theirs


def test_their_document_in_an_index_of_ours_stays_theirs_until_it_is_overwritten(owner):
    ingested(owner, COLD | {"id": 2})
    owner.put("1", COLD)
    assert ingested(owner, COLD).replaced == 1
    owner.client.update(index=owner.index, id="1", doc={"text": "The dishwasher will not drain"})
    assert owner.catch_up(None).counts.written == 1
    assert ingested(owner, HOT).not_ours == 1
    assert ingested(owner, HOT, overwrite=True).replaced == ingested(owner, COLD).replaced == 1


def test_what_a_program_wrote_through_annotate_is_not_ours_though_we_made_its_index(owner):
    helpers.bulk(owner.client, owner.project.annotate([{"_index": owner.index, "_id": "1", "_source": COLD}]))
    ingested(owner, COLD | {"id": 2})
    report = ingested(owner, HOT, HOT | {"id": 2})
    assert (report.replaced, report.not_ours) == (1, 1)
    assert without_rubric(owner.get("1")) == COLD


def test_a_document_that_is_written_just_after_it_was_judged_ours_stays(owner, proxy):
    ingested(owner, COLD)

    def write_after(request):
        reply = proxy.forward(request)
        owner.put("1", THEIRS)
        return reply

    proxy.intercept(write_after, path=f"/{owner.index}/_mget")
    behind_proxy = Owner(Project(connect(Connection(proxy.url)), owner.project.name), owner.index)
    assert ingested(behind_proxy, HOT).not_ours == 1
    assert owner.get("1")["_source"] == THEIRS


def test_an_unchanged_record_may_always_be_repeated_but_does_not_become_ours(owner):
    owner.put("1", COLD, **external(7))
    assert ingested(owner, COLD).replaced == 1
    assert owner.rubric("1") and owner.get("1")["_version"] == 7
    assert ingested(owner, HOT).not_ours == 1


def test_a_document_does_not_look_unchanged_because_its_vector_is_hidden(owner):
    if is_opensearch(owner.client):
        pytest.skip("OpenSearch has no dense_vector")
    owner.create({"properties": {"vector": {"type": "dense_vector", "dims": 2}}})
    owner.put("1", COLD | {"vector": [0.6, 0.8]}, refresh=True)
    assert ingested(owner, COLD).not_ours == 1


def test_a_source_that_is_not_standard_json_holds_up_no_other_record(owner):
    ingested(owner, COLD | {"id": 2})
    owner.put("1", b'{"sku": "A-7" /* sic */}')
    report = ingested(owner, HOT, HOT | {"id": 2})
    assert (report.replaced, report.not_ours) == (1, 1)


def test_records_are_replaced_through_an_alias_of_several_indices(owner, unique):
    alias = owner.other(unique("alias"))
    owner.other(f"{owner.index}-old").create(aliases={alias.index: {}})
    owner.create(aliases={alias.index: {"is_write_index": True}})
    assert [ingested(alias, each).replaced for each in (COLD, HOT)] == [0, 1]


def test_many_records_with_one_id_take_two_requests(owner, proxy):
    behind_proxy = Owner(Project(connect(Connection(proxy.url)), owner.project.name), owner.index)
    assert ingested(behind_proxy, *[COLD] * 50, HOT).replaced == 50
    assert sum(f"/{owner.index}/_bulk" in request.path for request in proxy.requests) == 2
    assert without_rubric(owner.get("1")) == HOT


@pytest.mark.parametrize("as_folder", [False, True])
def test_an_id_that_an_earlier_file_of_the_run_has_is_rejected(owner, tmp_path, as_folder):
    files = [write_lines(tmp_path / "a.jsonl", [COLD]), write_lines(tmp_path / "b.jsonl", [HOT | {"id": 2}, HOT])]
    rejections = []
    report = owner.project.ingest(tmp_path if as_folder else files, owner.index, tally=Tally(rejections.append))
    assert (report.indexed, report.replaced, report.rejected) == (2, 0, 1)
    assert str(rejections[0]) == f'{files[1]}:2: the id "1" is taken by a record of {files[0]}'
    assert owner.get("1")["_source"]["text"] == COLD["text"]
