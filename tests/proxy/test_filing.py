"""The rubrics that documents gain on their way through the proxy, and the mappings that they need."""

import gzip
import json
from dataclasses import replace

import pytest

from rubricator import sample
from rubricator.core.model import Model
from rubricator.errors import InputError
from rubricator.store.attachments import ATTACHMENTS
from rubricator.store.targets import find_targets
from rubricator.workflows.document_uploads import upload_indices
from rubricator.workflows.proxy import splicing
from rubricator.workflows.reading import Tally
from support.needs import need_feature
from support.proxy import Reply
from support.proxying import proxying
from support.waiting import eventually

DRAIN = {"title": "The dishwasher will not drain", "text": "Water stays in the dishwasher. Clean the filter and pump."}


def lines(*values):
    return "".join((each if isinstance(each, str) else json.dumps(each)) + "\n" for each in values).encode()


def rubric_of(client, index, id):
    return client.get(index=index, id=id)["_source"].get("rubric")


def mapping_of(client, index):
    return client.indices.get_mapping(index=index)[index]["mappings"]


def concepts_counted(client, index):
    found = client.search(index=index, size=0, aggs={"all": {"terms": {"field": "rubric.concept"}}})
    return {bucket["key"]: bucket["doc_count"] for bucket in found["aggregations"]["all"]["buckets"]}


@pytest.fixture(scope="module")
def expected(trained):
    return trained.classify_text(DRAIN["text"], DRAIN["title"])


def test_a_bulk_gets_the_reply_of_a_direct_run_and_its_facets_work_at_once(site, client, engine_url, index, expected):
    body = lines(
        *({"index": {"_id": "1", "version": 7, "version_type": "external", "routing": "r"}}, DRAIN),
        *({"create": {"_id": 2}}, DRAIN, {"create": {"_id": "2"}}, DRAIN),
        *({"delete": {"_id": "3"}}, {"update": {"_id": "4"}}, {"doc": DRAIN, "doc_as_upsert": True}),
        *({"index": {"_id": "5"}}, "{not json"),
    )
    target = f"/{index}/_bulk?refresh=true&filter_path=-took,-items.*.error.reason,-items.*.error.index_uuid"
    direct = site.http.request("POST", engine_url + target, body=body, headers={"content-type": "application/json"})
    client.indices.delete(index=index)
    assert site.send("POST", target, body).data == direct.data
    assert concepts_counted(client, index) == {expected["concept"]: 2}
    second = client.get(index=index, id="2")
    assert (second["_source"], second["_version"]) == (DRAIN | {"rubric": expected}, 1)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_nothing_but_the_rubric_is_added(site, mapped, unique, trained, pack):
    other, source = unique(), '{ "n" : 1.10, "big":123456789012345678901234567890, "text":"caf\\u00e9 \\ud83d" } \r'
    before = lines({"index": {"_index": other}}, DRAIN, "", f'{{ "index" : {{"_index":"{mapped}"}} }}\r')
    after = lines({"update": {"_index": mapped, "_id": "1"}}, {"doc": DRAIN})
    site.cluster.refuse(path="_bulk")
    site.send(
        "POST", "/_bulk", pack(before + lines(source) + after), {} if pack is bytes else {"content-encoding": "gzip"}
    )
    (sent,) = site.forwarded()
    rubric = json.dumps(trained.classify_text("café ?"), separators=(",", ":"), ensure_ascii=False)
    spliced = lines(source.replace("} \r", f',"rubric":{rubric}}} \r'))
    assert (sent.body if pack is bytes else gzip.decompress(sent.body)) == before + spliced + after


@pytest.mark.parametrize(("method", "path"), [("PUT", "_doc/a%2Fb"), ("POST", "_doc"), ("PUT", "_create/c")])
def test_a_single_write_gains_its_rubric(site, client, mapped, expected, method, path):
    reply = site.send(method, f"/{mapped}/{path}", json.dumps(DRAIN, indent=2))
    assert (reply.status, rubric_of(client, mapped, reply.json()["_id"])) == (201, expected)


def test_an_earlier_rubric_is_replaced_and_an_empty_document_gets_one(site, client, mapped, expected):
    stale = {"rubric": {"status": "filed", "fingerprint": "old", "lvl5": "Old", "ingested": True}}
    site.send("POST", f"/{mapped}/_bulk", lines({"index": {"_id": "e"}}, stale | DRAIN, {"index": {"_id": "f"}}, "{ }"))
    assert rubric_of(client, mapped, "e") == expected
    assert rubric_of(client, mapped, "f")["status"] == "unfiled"


def test_a_body_of_more_than_20_mb_is_filed_to_its_end(site, mapped, expected):
    site.cluster.refuse(path="_bulk")
    site.send("POST", f"/{mapped}/_bulk", lines({"index": {}}, DRAIN | {"blob": "x" * 10_000}) * 2200)
    sources = site.forwarded()[0].body.splitlines()[1::2]
    assert [json.loads(source)["rubric"] for source in sources] == [expected] * 2200


def test_documents_that_cannot_be_filed_go_through_as_they_came_and_are_counted(site, mapped, monkeypatch):
    classify = Model.classify

    def failing(model, documents, **options):
        if any(each.text == "fatal" for each in documents):
            raise ValueError("fatal")
        return classify(model, documents, **options)

    monkeypatch.setattr(Model, "classify", failing)
    monkeypatch.setattr(splicing, "MAX_RECORD_BYTES", 500)
    odd = [{"text": "fatal"}, {"rubric": "mine"}, {"text": {"a": 1}}, "[1]", {"text": "long " * 200}]
    body, before = lines(*(each for source in odd for each in ({"index": {}}, source))), site.health()
    site.cluster.refuse(path="_bulk")
    site.send("POST", f"/{mapped}/_bulk", body + lines({"index": {}}, DRAIN))
    assert site.forwarded()[0].body.startswith(body)
    after = site.health()
    added = {cause: count - before["without_rubric"][cause] for cause, count in after["without_rubric"].items()}
    assert added == {"not_classified": 1, "own_rubric": 1, "unreadable": 3, "not_mapped": 0}
    assert after["with_rubric"] == before["with_rubric"] + 1


def test_an_index_that_is_made_anew_is_mapped_anew(site, client, index, expected):
    site.send("PUT", f"/{index}/_doc/1", DRAIN)
    client.indices.delete(index=index)
    assert site.send("PUT", f"/{index}", {"mappings": {"dynamic": False}}).status == 200
    site.send("PUT", f"/{index}/_doc/1?refresh", DRAIN)
    assert concepts_counted(client, index) == {expected["concept"]: 1}


def test_while_the_cluster_turns_its_lookups_away_writes_go_on(site, client, mapped, expected):
    site.send("PUT", f"/{mapped}/_doc/busy", DRAIN)
    site.cluster.refuse(times=None, path=f"/{mapped}?")
    assert site.send("PUT", f"/{mapped}/_doc/busy", DRAIN).status == 200
    assert rubric_of(client, mapped, "busy") == expected
    site.cluster.refuse(times=None, path="/_search")
    assert site.send("PUT", f"/{mapped}/_doc/busy", DRAIN).status == 200
    assert rubric_of(client, mapped, "busy") is None


def test_a_bulk_without_its_last_line_break_is_refused_and_makes_no_index(site, client, index):
    assert site.send("POST", f"/{index}/_bulk", lines({"index": {}}, DRAIN)[:-1]).status == 400
    assert not client.indices.exists(index=index)


def test_no_index_is_made_that_the_cluster_would_not_make(site, client, index):
    assert site.send("PUT", f"/{index}/_doc/1?require_alias=true", DRAIN).status == 404
    assert not client.indices.exists(index=index)


@pytest.mark.parametrize("status", [401, 403, 200])
def test_a_caller_whom_the_cluster_refuses_changes_no_mapping(site, client, index, status):
    refusal = {"status": 403, "error": {"type": "security_exception"}}
    answer = json.dumps({"errors": True, "items": [{"index": refusal}]} if status == 200 else refusal).encode()
    site.cluster.intercept(lambda _: Reply(status, {}, answer), times=None, path="_bulk")
    client.indices.create(index=index)
    for name in (index, f"{index}-new"):
        assert site.send("POST", f"/{name}/_bulk", lines({"index": {}}, DRAIN)).data == answer
    assert mapping_of(client, index) == {}
    assert not client.indices.exists(index=f"{index}-new")


def test_an_index_with_a_rubric_of_its_own_gets_none_of_ours(site, client, index):
    client.indices.create(index=index, mappings={"properties": {"rubric": {"type": "text"}}})
    assert site.send("PUT", f"/{index}/_doc/1", DRAIN).status == 201
    assert rubric_of(client, index, "1") is None


def test_a_data_stream_is_made_by_its_template_and_mapped_after_a_rollover_too(site, client, index, expected, caplog):
    need_feature(client, "data streams")
    client.indices.put_index_template(name=index, index_patterns=[index], data_stream={})
    body = lines({"create": {}}, DRAIN | {"@timestamp": "2026-01-01"})
    site.send("POST", f"/{index}/_bulk?refresh", body)
    client.indices.rollover(alias=index)
    site.send("POST", f"/{index}/_bulk?refresh", body)
    assert concepts_counted(client, index) == {expected["concept"]: 2}
    assert "template lacks the mapping" in caplog.text


def test_a_retired_index_that_maps_the_rubric_as_text_holds_up_no_write(site, client, index, expected):
    client.index(index=f"{index}-1", document={"rubric": {"status": "filed"}})
    client.indices.add_block(index=f"{index}-1", block="write")
    client.indices.put_alias(index=f"{index}-1", name=index)
    client.indices.create(index=f"{index}-2", aliases={index: {"is_write_index": True}})
    site.send("PUT", f"/{index}/_doc/new", DRAIN)
    assert rubric_of(client, f"{index}-2", "new") == expected


def test_under_a_final_pipeline_the_first_accepted_write_brings_the_mapping(site, client, index, expected):
    need_feature(client, "ingest processors")
    client.ingest.put_pipeline(id=index, processors=[{"set": {"field": "seen", "value": True}}])
    client.indices.create(index=index, settings={"final_pipeline": index})
    for id in "12":
        site.send("POST", f"/{index}/_bulk", lines({"index": {"_id": id}}, DRAIN), {"accept-encoding": "gzip"})
    assert [rubric_of(client, index, id) for id in "12"] == [None, expected]


def test_ingest_leaves_a_writers_documents_alone_even_in_an_index_that_it_made(site, trained, client, index):
    trained.ingest([DRAIN | {"id": "ours"}], index)
    site.send("PUT", f"/{index}/_doc/theirs?refresh", DRAIN | {"id": "theirs"})
    client.update(index=index, id="theirs", doc={"text": "The kettle leaks"}, refresh=True)
    assert trained.indices.reannotate(index, ["theirs"]).written == 1
    report = trained.ingest([{"id": id, "text": "Edited"} for id in ("ours", "theirs")], index, tally=Tally())
    assert (report.replaced, report.not_ours) == (1, 1)

    site.send("PUT", f"/{index}/_doc/theirs?version=9&version_type=external", DRAIN)
    assert not find_targets(client, index)[0].made_by_us


def test_it_follows_corrections_and_publications_under_every_name_of_an_index(project, client, site, unique):
    project.train(sample.EXAMPLES)
    index, alias = unique(), unique()
    client.indices.create(index=index, aliases={alias: {}})
    with proxying(project, index) as url:

        def written():
            replace(site, url=url).send("PUT", f"/{alias}/_doc/1?refresh", DRAIN)
            return rubric_of(client, index, "1")

        first = written()
        other = next(each.id for each in project.taxonomy() if each.id not in first["path"])
        project.review(index).decide("1", [other])
        assert (written()["status"], written()["concept"]) == ("editor", other)
        project.train(error_rate=0.2)
        eventually(lambda: written()["model"] == project.workspace.published_id() != first["model"])
    assert (project.index_names(), upload_indices(project.workspace)) == ([index], [])


@pytest.mark.parametrize(
    ("source", "problem"), [({"rubric": "mine"}, "with another mapping"), ({"body": "Some words"}, "has text in")]
)
def test_it_does_not_start_on_an_index_that_it_cannot_file_and_touches_no_other(trained, unique, source, problem):
    good, bad, client = unique(), unique(), trained.client
    client.indices.create(index=good)
    client.index(index=bad, document=source, refresh=True)
    with pytest.raises(InputError, match=problem):
        trained.proxy([good, bad])
    assert (mapping_of(client, good), trained.workspace.collection(ATTACHMENTS).get(good)) == ({}, None)


def test_a_byte_order_mark_hides_no_document(site, client, mapped, expected):
    mark = "\ufeff".encode()
    site.send("POST", f"/{mapped}/_bulk", mark + lines({"index": {"_id": "marked"}}, DRAIN))
    site.send("PUT", f"/{mapped}/_doc/marked-too", mark + lines(DRAIN | {"rubric": None}))
    assert [rubric_of(client, mapped, each) for each in ("marked", "marked-too")] == [expected] * 2
