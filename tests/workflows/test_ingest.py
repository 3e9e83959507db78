import gzip
from datetime import UTC, datetime

import pytest
from elasticsearch import helpers

from rubricator import sample
from rubricator.core.documents import Fields
from rubricator.core.editing.judgements import Judgement
from rubricator.errors import InputError
from rubricator.project import Project
from rubricator.store.connection import Connection, connect
from rubricator.store.kinds import JUDGEMENTS
from rubricator.workflows import reading
from rubricator.workflows.annotating import Annotator
from rubricator.workflows.editing.review import Review
from rubricator.workflows.reading import Tally
from support import manuals
from support.needs import need_feature
from support.projects import write_lines

DISHES = "The dishwasher leaves plates and glasses dirty, and the spray arm does not turn."


def sources(client, index):
    return {hit["_id"]: hit["_source"] for hit in helpers.scan(client, index=index)}


def test_ingested_rubrics_equal_those_of_classify_and_repeating_adds_nothing(trained, client, unique):
    index = unique("articles")
    first, second = trained.ingest(sample.ARTICLES, index), trained.ingest(sample.ARTICLES, index)
    assert (first.indexed, first.replaced, second.replaced) == (82, 0, 82)
    stored = {name: source["rubric"] for name, source in sources(client, index).items()}
    assert stored == {each.id: each.rubric for each in trained.classify(sample.ARTICLES)}


def test_other_fields_are_kept_even_those_named_like_bulk_metadata(trained, client, unique):
    record = {"id": "a", "text": DISHES, "version": "2b", "routing": "north", "pipeline": "gas", "n": {"m": [1, 2]}}
    trained.ingest([record], index := unique("kept"))
    source = sources(client, index)["a"]
    assert "dishwashers" in source.pop("rubric")["path"]
    assert source == record


def test_bad_records_are_named_while_the_rest_go_in(trained, client, unique, tmp_path):
    client.indices.create(index=(index := unique("strict")), mappings={"properties": {"price": {"type": "integer"}}})
    lines = [{"id": 1}, "{oops", {"id": 3, "price": "free"}, {"id": "x" * 600}, {"id": 5, "rubric": "mine"}, {"id": 6}]
    rejections = []
    report = trained.ingest(write_lines(tmp_path / "mixed.jsonl", lines), index, tally=Tally(rejections.append))
    assert (report.read, report.indexed, report.rejected) == (6, 2, 4)
    assert sorted(rejection.location.line for rejection in rejections) == [2, 3, 4, 5]
    assert sorted(sources(client, index)) == ["1", "6"]


def test_without_a_tally_a_bad_record_is_an_error(trained):
    with pytest.raises(InputError, match='record:2: "id" must be'):
        list(trained.classify([{"id": 1}, {"id": [1, 2]}]))


def test_a_file_that_breaks_off_says_how_much_is_indexed(trained, client, unique, tmp_path):
    (tmp_path / "cut.jsonl.gz").write_bytes(gzip.compress(sample.EXAMPLES.read_bytes() * 30)[:-2000])
    with pytest.raises(InputError, match=r"cut.jsonl.gz.*documents are indexed so far"):
        trained.ingest(tmp_path / "cut.jsonl.gz", index := unique("cut"))
    assert client.count(index=index)["count"] == 220


def test_what_the_engine_throttles_is_sent_again(trained, client, unique, proxy):
    throttled = Project(connect(Connection(proxy.url)), trained.name)
    index = unique("busy")
    trained.ingest([{"id": "help-001"}], index)
    proxy.refuse(429, times=2, path="_bulk")
    proxy.throttle_items(every=3, times=2)
    report = throttled.ingest(sample.ARTICLES, index)
    assert (report.indexed, report.rejected) == (82, 0)
    assert set(sources(client, index)) >= {each.id for each in trained.classify(sample.ARTICLES)}


def test_an_index_with_a_rubric_field_of_its_own_is_refused(trained, client, unique):
    client.index(index=(index := unique("theirs")), id="1", document={"rubric": {"points": 3}}, refresh=True)
    with pytest.raises(InputError, match='already has a field "rubric"'):
        trained.ingest([{"id": 1, "text": DISHES}], index)
    assert sources(client, index) == {"1": {"rubric": {"points": 3}}}


@pytest.mark.parametrize("kind", ["composable", "legacy"])
@pytest.mark.filterwarnings("ignore:Legacy index templates")
def test_the_users_template_shapes_a_new_index_without_the_right_to_simulate(trained, client, unique, proxy, kind):
    index = unique("shaped")
    template = {"mappings": {"properties": {"title": {"type": "keyword"}}}}
    if kind == "legacy":
        client.indices.put_template(name=index, index_patterns=[index], **template)
    else:
        client.indices.put_index_template(name=index, index_patterns=[index], template=template)
    proxy.refuse(403, times=None, path="_simulate", error={"type": "security_exception", "reason": "unauthorized"})
    Project(connect(Connection(proxy.url)), trained.name).ingest([{"id": 1, "title": "T", "text": DISHES}], index)
    fields = client.indices.get_mapping(index=index)[index]["mappings"]["properties"]
    assert (fields["title"]["type"], fields["rubric"]["properties"]["path"]["type"]) == ("keyword", "keyword")


def test_a_data_stream_takes_each_document_once(trained, client, unique):
    need_feature(client, "data streams")
    stream = unique("stream")
    client.indices.put_index_template(name=stream, index_patterns=[stream], data_stream={})
    for _ in range(2):
        report = trained.ingest([{"id": 1, "text": DISHES, "@timestamp": "2024-01-01"}], stream)
    assert (report.indexed, report.rejected, trained.search(stream, concepts=["Dishwashers"]).total) == (1, 0, 1)
    with pytest.raises(InputError, match="has another document with the id"):
        trained.ingest([{"id": 1, "text": "The oven stays cold", "@timestamp": "2024-01-01"}], stream)


def test_an_indexs_fields_are_remembered_for_search_and_bulk_actions(trained, unique):
    trained.ingest([{"sku": "007", "body": DISHES}], index := unique("shop"), fields=Fields(id="sku", text=("body",)))
    assert [hit.id for hit in trained.search(index, "spray").hits] == ["007"]
    (action,) = trained.annotate([{"_index": index, "body": DISHES}])
    assert "dishwashers" in action["rubric"]["path"]


def test_an_editors_correction_outlives_ingesting_again(trained, client, unique):
    index = unique("corrected")
    correction = Judgement(
        index=index, id="a", fingerprint="", concepts=("laundry",), attribute="installation", at=datetime.now(UTC)
    )
    trained.workspace.collection(JUDGEMENTS).put(correction)
    trained.ingest([{"id": "a", "text": DISHES}], index)
    rubric = sources(client, index)["a"]["rubric"]
    assert (rubric["status"], rubric["path"], rubric["attribute"]) == ("editor", ["laundry"], "installation")


def test_a_corrected_document_gets_no_attribute_that_its_new_concept_cannot_have(project, client, unique):
    examples = manuals.articles(range(5), 6) + manuals.articles([5], 6, ["prices", "cleaning"])
    records = [
        {"id": each.id, "text": each.text, "categories": [[f"Gadget{each.id[1]}"]], "attribute": each.attribute}
        for each in examples
    ]
    project.train(records)
    project.ingest([each for each in records if each["id"] == "p0-repair-0"], index := unique())
    assert sources(client, index)["p0-repair-0"]["rubric"]["attribute"] == "repair"
    Review(project.workspace, index).decide("p0-repair-0", ["Gadget5"])
    assert sources(client, index)["p0-repair-0"]["rubric"].get("attribute") is None


@pytest.mark.parametrize("own", [{"rubric": {"status": "failed", "score": 3}}, {"rubric": 0}, {"rubric.score": 3}])
def test_a_records_own_rubric_is_never_replaced_however_like_ours_it_looks(trained, own):
    with pytest.raises(InputError, match='"rubric" of its own'):
        list(trained.annotate([{"_source": {"text": DISHES, **own}}]))


def test_a_new_index_finds_a_word_by_another_of_its_forms(trained, client, unique):
    need_feature(client, "language analysers")
    trained.ingest([{"id": "a", "text": "The hose is leaking"}], index := unique())
    assert [hit.id for hit in trained.search(index, "leaks").hits] == ["a"]


def test_bulk_actions_gain_a_rubric_and_the_rest_pass_through(trained, client, unique):
    index = unique("bulk")
    actions = [
        {"_index": index, "_id": "wrapped", "_source": {"text": DISHES}},
        {"_index": index, "_id": "bare", "text": DISHES},
        {"_index": index, "_id": "gone", "_op_type": "create", "_source": {"text": DISHES}},
        {"_index": index, "_id": "gone", "_op_type": "delete"},
        {"_index": index, "_id": "bare", "_op_type": "update", "doc": {"seen": 1}},
    ]
    assert helpers.bulk(client, trained.annotate(actions), refresh=True) == (5, [])
    assert "rubric" not in actions[0]["_source"]
    assert {hit.id for hit in trained.search(index, concepts=["Dishwashers"]).hits} == {"wrapped", "bare"}


def numbered(count, text=DISHES):
    return ({"id": number, "text": text} for number in range(count))


def test_of_records_with_one_id_the_last_wins_though_its_batch_is_quicker(trained, client, unique, proxy, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_DOCUMENTS", 2)
    index = unique("ordered")
    proxy.intercept(proxy.forward, path=f"/{index}/_bulk")
    proxy.delay(0.3, path=f"/{index}/_bulk")
    records = [*numbered(4), {"id": 3, "text": "The last word"}]
    Project(connect(Connection(proxy.url)), trained.name).ingest(records, index)
    assert sources(client, index)["3"]["text"] == "The last word"


@pytest.mark.parametrize("cores", [1, 4])
def test_an_interruption_says_how_much_is_indexed(trained, client, unique, monkeypatch, cores):
    monkeypatch.setenv("OMP_NUM_THREADS", str(cores))
    monkeypatch.setattr(reading, "BATCH_DOCUMENTS", 2)
    index = unique("interrupted")

    def records():
        yield from numbered(7)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as stop:
        trained.ingest(records(), index)
    assert str(stop.value) == f"{len(sources(client, index))} documents are indexed so far"
    assert len(sources(client, index)) in ((6,) if cores == 1 else (2, 4, 6))


def test_a_broken_input_loses_none_of_the_batches_that_were_classified_ahead(trained, client, unique, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_DOCUMENTS", 2)
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    index = unique("ahead")
    with pytest.raises(InputError, match="9 documents are indexed"):
        trained.ingest([*numbered(9), 7], index)
    assert len(sources(client, index)) == 9


def test_records_that_json_cannot_hold_are_rejected_while_the_rest_go_in(trained, client, unique):
    index, rejections = unique("odd"), []
    odd = [{"id": "a", "text": "oven \ud83d"}, {"id": "\ud83d", "text": DISHES}, {"id": "b", "kept": object()}]
    report = trained.ingest([*odd, *numbered(2)], index, tally=Tally(rejections.append))
    assert (report.indexed, report.rejected) == (2, 3)
    assert all("cannot be written as JSON" in rejection.reason for rejection in rejections)
    assert sources(client, index).keys() == {"0", "1"}


def test_an_act_has_its_links_and_number_wherever_it_stands_in_a_batch(trained):
    amending = {"id": "a", "title": "Regulation (EU) 2020/1 amending Regulation (EC) No 1907/2006"}
    old = {"id": "b", "title": "85/374/EEC: Council Directive of 25 July 1985 on liability for products"}
    plain = {"id": "c", "text": "Crème brûlée " * 50}
    rubrics = [each.rubric for each in trained.classify([amending, plain, old, {"id": "d"}, amending])]
    assert ["links" in rubric for rubric in rubrics] == [True, False, False, False, True]
    assert rubrics[2]["celex"] == "31985L0374"


def test_ctrl_c_on_the_command_line_gives_the_count(trained, unique, cli, monkeypatch):
    def interrupt_the_third_batch(annotator, documents, index):
        if next(batch_numbers) == 3:
            raise KeyboardInterrupt
        return rubrics(annotator, documents, index)

    rubrics, batch_numbers = Annotator.rubrics, iter(range(1, 4))
    monkeypatch.setattr(reading, "BATCH_DOCUMENTS", 5)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setattr(Annotator, "rubrics", interrupt_the_third_batch)
    result = cli(trained, "ingest", sample.ARTICLES, "--index", unique("stopped"))
    assert result.exit_code == 1 and "interrupted (10 documents are indexed so far)" in result.stderr
