"""The traps of writing into someone else's index."""

import json
import time
from dataclasses import replace
from urllib.request import urlopen

import pytest
from elasticsearch import NotFoundError, helpers
from msgspec import structs

from rubricator.core.model import Model
from rubricator.errors import ConflictError, EngineError, InputError
from rubricator.project import Project
from rubricator.store import rewriting
from rubricator.store.connection import is_opensearch
from rubricator.store.targets import find_targets, retired
from rubricator.workflows.worker import Indices, VersioningNeededError
from support.needs import need_feature
from support.waiting import eventually

both = pytest.mark.parametrize("versioning", ["internal", "external"])


@pytest.fixture
def raw(engine_url, owner):
    return lambda id_: urlopen(f"{engine_url}/{owner.index}/_source/{id_}").read().decode()


@pytest.fixture
def final_pipeline(owner):
    owner.client.ingest.put_pipeline(id=owner.index, processors=[])
    return owner.index


def versions(versioning, number):
    return {"version": number, "version_type": "external"} if versioning == "external" else {}


def assert_untouched(owner):
    assert "rubric" not in str(owner.client.indices.get_mapping(index=owner.index).body)
    assert owner.index not in [attachment.index for attachment in owner.indices.list()]


@both
def test_a_shallower_rubric_keeps_nothing_of_the_deeper_one(owner, versioning):
    owner.fill(30).catch_up(versioning)
    deep = next(id_ for id_ in map(str, range(30)) if "lvl1" in owner.rubric(id_))
    owner.client.update(index=owner.index, id=deep, doc={"title": "", "text": "zzyzx"})
    owner.catch_up(versioning)
    assert owner.rubric(deep)["status"] == "unfiled"
    assert not {"concept", "path", "lvl0", "lvl1"} & owner.rubric(deep).keys()


def test_an_index_that_we_did_not_make_needs_its_versioning_once(owner):
    owner.fill(1)
    with pytest.raises(VersioningNeededError, match="internal or external with --versioning"):
        owner.indices.attach(owner.index)
    with pytest.raises(VersioningNeededError):
        owner.client.indices.refresh(index=owner.index)
        owner.indices.reannotate(owner.index, ["0"])
    assert_untouched(owner)
    owner.indices.attach(owner.index, "external")
    assert owner.indices.attach(owner.index).versioning == "external"


def test_an_index_that_we_made_needs_no_versioning(owner):
    owner.project.ingest([owner.article(0)], owner.index)
    counts = owner.fill(1).catch_up(None).counts
    assert (counts.written, counts.unchanged) == (1, 1)


def test_an_index_that_we_made_for_externally_versioned_actions_needs_its_versioning(owner):
    action = {"_index": owner.index, "_id": "a", "_source": owner.article(0), **versions("external", 7)}
    helpers.bulk(owner.client, owner.project.annotate([action]))
    with pytest.raises(VersioningNeededError):
        owner.indices.attach(owner.index)


def test_external_versions_stay_so_that_the_owners_next_write_is_taken(owner):
    owner.put("a", owner.article(0), **versions("external", 7))
    owner.catch_up("external")
    assert owner.rubric("a") and owner.get("a")["_version"] == 7
    owner.put("a", owner.article(1), **versions("external", 8))


@both
def test_the_owners_write_and_delete_win_even_just_before_ours(owner, proxy, versioning):
    for id_ in "abc":
        owner.put(id_, owner.article(0), **versions(versioning, 1))

    def interfere():
        owner.put("a", owner.article(150), **versions(versioning, 2))
        owner.client.delete(index=owner.index, id="b", **versions(versioning, 2))

    proxy.before(interfere, path="pipeline=_none")
    assert owner.catch_up(versioning, via=proxy).counts.overtaken == 2
    owner.catch_up(versioning)
    hits = owner.hits()
    assert hits.keys() == {"a", "c"} and hits["a"]["_source"]["text"] == owner.article(150)["text"]
    assert owner.misfiled() == []


def test_a_delete_that_the_engine_has_forgotten_is_not_undone(owner, proxy):
    owner.put("a", owner.article(0), **versions("external", 1))

    def delete_and_forget():
        owner.client.indices.put_settings(index=owner.index, settings={"gc_deletes": "0s"})
        owner.client.delete(index=owner.index, id="a", refresh=True, **versions("external", 2))
        time.sleep(0.25)  # The engine's clock ticks five times a second.

    proxy.before(delete_and_forget, path=f"/{owner.index}/_mget")
    owner.catch_up("external", via=proxy)
    assert owner.hits() == {}


def test_a_write_is_not_sent_after_a_recheck_that_took_too_long(owner, proxy, monkeypatch):
    monkeypatch.setattr(rewriting, "FRESH_SECONDS", 1)
    owner.fill(1)
    proxy.delay(1.1, path=f"/{owner.index}/_mget")
    owner.catch_up("external", via=proxy)
    paths = [request.path for request in proxy.requests]
    assert sum(f"/{owner.index}/_mget" in path for path in paths) == 2
    assert sum("pipeline=_none" in path for path in paths) == 1


@both
def test_routed_documents_are_written_where_they_are(owner, versioning):
    owner.create({"_routing": {"required": True}}, number_of_shards=3)
    for number in range(6):
        owner.put(f"d{number}", owner.article(number), routing=f"shop {number}")
    assert owner.catch_up(versioning).counts.written == 6
    assert len(owner.hits()) == 6 and owner.misfiled() == []


@both
def test_the_default_pipeline_does_not_run_again(owner, versioning):
    need_feature(owner.client, "ingest processors")
    owner.client.ingest.put_pipeline(id=owner.index, processors=[{"append": {"field": "runs", "value": "x"}}])
    owner.create(default_pipeline=owner.index).fill(1).catch_up(versioning)
    owner.indices.detach(owner.index)
    assert owner.get("0")["_source"]["runs"] == ["x"]


def test_a_final_pipeline_does_not_run_again(owner):
    need_feature(owner.client, "ingest processors")
    owner.client.ingest.put_pipeline(id=owner.index, processors=[{"append": {"field": "runs", "value": "x"}}])
    owner.create(final_pipeline=owner.index).fill(1).catch_up()
    assert owner.rubric("0")
    owner.indices.detach(owner.index)
    assert owner.get("0")["_source"]["runs"] == ["x"] and not owner.rubric("0")


@both
def test_numbers_keep_their_every_digit_and_detaching_gives_the_source_back(owner, raw, versioning):
    source = '{"text":"The dishwasher will not drain","amount":0.12345678901234567890123,"release":1.10,"routing":"x"}'
    owner.put("a", source.encode())
    owner.catch_up(versioning)
    assert raw("a").startswith(source[:-1] + ',"rubric":{')
    owner.indices.detach(owner.index)
    assert raw("a") == source


@pytest.mark.parametrize("number", ["12345678.5", "0.0005"])
def test_numbers_that_the_engine_would_give_an_exponent_keep_their_spelling(owner, raw, number):
    source = f'{{"text":"The dishwasher will not drain","code":{number}}}'
    owner.put("a", source.encode())
    owner.catch_up()
    assert raw("a").startswith(source[:-1] + ',"rubric":{')


@both
def test_a_document_nested_to_the_engines_limit_blocks_nothing(owner, raw, versioning):
    owner.create({"properties": {"kept": {"enabled": False}}}).fill(2)
    sources = {
        str(depth): '{"text":"oven","kept":{"a":' + "[" * depth + "]" * depth + "}}" for depth in (600, 960, 990)
    }
    for id_, source in sources.items():
        owner.put(id_, source.encode())
    assert owner.catch_up(versioning).counts.read == 5
    assert owner.rubric("0") and owner.rubric("1")
    assert all(raw(id_).startswith(source[:-1]) for id_, source in sources.items())


def test_a_long_decimal_is_left_alone_where_only_a_partial_update_is_safe(owner, raw, final_pipeline):
    owner.fill(2).put("a", b'{"text":"The oven stays cold","amount":0.12345678901234567890123}')
    owner.client.indices.put_settings(index=owner.index, settings={"final_pipeline": final_pipeline})
    before = raw("a")
    counts = owner.catch_up().counts
    assert (counts.written, counts.left_alone, raw("a")) == (2, 1, before)
    (left_alone,) = owner.indices.status(owner.index).indices[0].left_alone
    assert left_alone.id == "a" and "round" in left_alone.reason


@both
def test_vectors_survive(owner, versioning):
    if is_opensearch(owner.client):
        pytest.skip("OpenSearch has no dense_vector")
    owner.create({"properties": {"vector": {"type": "dense_vector", "dims": 2, "similarity": "l2_norm"}}})
    owner.put("a", owner.article(0) | {"vector": [0.5, 2.0]})
    owner.put("b", b'{"text": "The oven stays cold", "price": 1.10, "vector": [1.0, 3.0]}')
    assert owner.catch_up(versioning).counts.written == 2
    assert owner.client.count(index=owner.index, query={"exists": {"field": "vector"}})["count"] == 2
    assert owner.indices.detach(owner.index).written == 2
    assert owner.client.count(index=owner.index, query={"exists": {"field": "vector"}})["count"] == 2


@pytest.mark.parametrize(
    ("versioning", "mapping", "settings", "way_out"),
    [
        ("internal", {"_source": {"excludes": ["secret"]}}, {}, "annotate before indexing"),
        ("external", {"_source": {"includes": ["text"]}}, {}, "annotate before indexing"),
        ("internal", {"_source": {"enabled": False}}, {}, "annotate before indexing"),
        ("internal", None, {"blocks.write": True}, "lift index.blocks.write"),
        ("external", None, {"gc_deletes": "500ms"}, "set index.gc_deletes"),
        ("external", None, {"final_pipeline": "stamp"}, "annotate before indexing"),
    ],
)
def test_an_unsafe_index_is_refused_untouched_with_the_way_out(owner, versioning, mapping, settings, way_out):
    owner.create(mapping, **settings)
    with pytest.raises((InputError, EngineError), match=way_out):
        owner.indices.attach(owner.index, versioning)
    assert_untouched(owner)


def test_an_append_only_index_is_refused(owner):
    if is_opensearch(owner.client):
        owner.create(**{"append_only.enabled": True})
    else:
        fields = {"@timestamp": {"type": "date"}, "host": {"type": "keyword", "time_series_dimension": True}}
        owner.create({"properties": fields}, mode="time_series", routing_path=["host"])
    with pytest.raises(InputError, match="append-only"):
        owner.indices.attach(owner.index, "internal")


def test_a_logsdb_index_is_refused_unless_it_stores_its_source(owner):
    if is_opensearch(owner.client):
        pytest.skip("OpenSearch has no logsdb")
    mapping = {"properties": {"price": {"type": "half_float"}}}
    stored = owner.other(f"{owner.index}-stored").create(mapping, mode="logsdb", **{"mapping.source.mode": "stored"})
    for each in (owner.create(mapping, mode="logsdb"), stored):
        each.put("a", owner.article(0) | {"@timestamp": "2024-01-01", "price": 19.99})
    with pytest.raises(InputError, match="rebuilds _source"):
        owner.catch_up()
    assert_untouched(owner)
    assert stored.catch_up().counts.written == 1 and stored.get("a")["_source"]["price"] == 19.99


def test_features_of_larger_servers_are_refused_by_their_settings(owner):
    (plain,) = find_targets(owner.client, owner.create().index)
    for field in ({"type": "semantic_text"}, {"type": "text", "fields": {"meaning": {"type": "semantic_text"}}}):
        semantic = replace(plain, fields={"summary": field})
        assert semantic.hazard("internal") is None and "semantic_text" in semantic.hazard("external")
    assert "sequence numbers" in replace(plain, settings={"index.disable_sequence_numbers": "true"}).hazard("internal")
    for settings, why in (
        ({"index.mapping.source.mode": "disabled"}, "leaves fields out"),
        ({"index.mapping.source.mode": "SYNTHETIC"}, "rebuilds _source"),
        ({"index.derived_source.enabled": "true"}, "rebuilds _source"),
    ):
        assert why in replace(plain, settings=settings).hazard("internal")


def test_one_unsafe_index_behind_a_pattern_leaves_all_untouched(owner):
    owner.other(f"{owner.index}-a").fill(1)
    owner.other(f"{owner.index}-b").create({"_source": {"excludes": ["secret"]}})
    pattern = owner.other(f"{owner.index}-*")
    with pytest.raises(InputError, match="-b"):
        pattern.worker()
    assert_untouched(pattern)


def test_read_only_and_closed_indices_behind_an_alias_are_passed_over(owner):
    aliases = {owner.index: {}}
    old, closed, current = (owner.other(f"{owner.index}-{n}").create(aliases=aliases).fill(1) for n in range(3))
    owner.client.indices.refresh(index=old.index)
    owner.client.indices.add_block(index=old.index, block="write")
    owner.client.indices.close(index=closed.index)
    report = owner.catch_up()
    assert current.rubric("0") and not old.rubric("0") and report.problems == ()
    (status,) = owner.indices.status(owner.index).indices
    assert (status.documents, status.backlog, status.problems) == (2, 0, ())
    assert status.read_only == (old.index, closed.index)


def test_an_index_that_a_lifecycle_retires_is_no_problem_and_is_filed_again_if_it_returns(owner):
    old, current = (owner.other(f"{owner.index}-{n}").create().fill(1) for n in range(2))
    pattern = owner.other(f"{owner.index}-*")

    def block(name, value):
        owner.client.indices.put_settings(index=old.index, settings={f"blocks.{name}": value})

    with pattern.followed() as worker:
        eventually(lambda: old.rubric("0") and current.rubric("0"))
        old.fill(1, start=1)
        block("write", True)
        current.fill(1, start=1)
        eventually(lambda: current.rubric("1") and not worker.problems)
        block("write", False)
        old.fill(1, start=2)
        eventually(lambda: not old.misfiled())
    block("read_only", True)
    owner.indices.forget(pattern.index)
    assert pattern.index not in [each.index for each in owner.indices.list()]


def test_a_full_disk_retires_no_index(owner):
    (target,) = find_targets(owner.create().client, owner.index)
    full = replace(target, settings={"index.blocks.read_only_allow_delete": "true"})
    assert retired([full, target]) == []


def test_work_resumes_when_a_block_is_lifted(owner):
    owner.fill(20)
    with owner.followed(max_rate=10) as worker:
        eventually(lambda: worker.counts.written)
        owner.client.indices.put_settings(index=owner.index, settings={"blocks.write": True})
        eventually(lambda: any("read-only" in problem for problem in worker.problems))
        owner.client.indices.put_settings(index=owner.index, settings={"blocks.write": False})
        eventually(lambda: not owner.misfiled())
    assert worker.counts.left_alone == 0


def test_a_strict_mapping_gains_the_rubric_and_keeps_its_meta(owner):
    text = {"type": "text"}
    owner.create({"dynamic": "strict", "_meta": {"team": "shop"}, "properties": {"title": text, "text": text}})
    assert owner.fill(3).catch_up().counts.written == 3
    mapping = owner.client.indices.get_mapping(index=owner.index)[owner.index]["mappings"]
    assert (mapping["dynamic"], mapping["_meta"]) == ("strict", {"team": "shop"})


@both
def test_an_index_deleted_while_a_batch_is_classified_is_not_made_again(owner, monkeypatch, versioning):
    worker, classify = owner.fill(3).worker(versioning), Model.classify

    def delete_first(model, documents, **options):
        owner.client.indices.delete(index=owner.index)
        return classify(model, documents, **options)

    monkeypatch.setattr(Model, "classify", delete_first)
    assert "no index" in worker.catch_up().problems[0]
    with pytest.raises(NotFoundError):
        owner.client.indices.get(index=owner.index)


def test_an_index_that_is_made_anew_is_read_from_its_start(owner):
    owner.fill(20)
    with owner.followed() as worker:
        eventually(lambda: worker.counts.written == 20)
        owner.client.indices.delete(index=owner.index)
        owner.fill(3, start=50)
        eventually(lambda: worker.counts.written == 23)


@pytest.mark.parametrize("mapping", [None, {"dynamic": False}])
def test_an_index_with_a_rubric_of_its_own_is_refused(owner, mapping):
    owner.create(mapping).put("a", {"text": "An essay", "rubric": "spelling"}, refresh=True)
    with pytest.raises(InputError, match='field "rubric"'):
        owner.worker()
    owner.put("b", {"rubric": "grammar"})


def test_a_document_with_a_rubric_of_its_own_is_never_overwritten(owner):
    owner.create().worker()
    own = {"status": "failed", "marks": 3}
    owner.put("a", {"text": "An essay", "rubric": own})
    assert owner.catch_up().counts.left_alone == 1
    owner.indices.detach(owner.index)
    assert owner.get("a")["_source"]["rubric"] == own


def test_a_second_project_is_refused_until_the_first_lets_go(owner, unique):
    owner.fill(1).worker()
    second = Project(owner.client, unique("second" * 10))
    with pytest.raises(ConflictError, match=f"{owner.project.name}.*detach it there.*--rubric-field"):
        Indices(second.workspace).attach(owner.index, "internal")
    owner.indices.forget(owner.index)
    Indices(second.workspace).attach(owner.index, "internal")
    with pytest.raises(ConflictError, match=second.name):
        owner.project.ingest([owner.article(0)], owner.index)
    with pytest.raises(ConflictError, match=second.name):
        next(owner.project.annotate([{"_index": owner.index, "_source": owner.article(0)}]))
    second.delete()
    assert owner.catch_up().counts.written == 1


@both
def test_awkward_documents_block_nothing(owner, raw, monkeypatch, versioning):
    owner.create({"dynamic": False}).fill(5)
    owner.put("object", {"text": {"body": "The oven stays cold"}})
    owner.put("poison", {"text": "The oven stays cold"})
    owner.put("half/an emoji?", b'{\n"text": "The oven stays cold \\ud83d"\n}')
    owner.put("comment", b'{"text": "The oven stays cold" /* sic */}')
    owner.put("empty", b"{}")
    classify = Model.classify

    def choke(model, documents, **options):
        if any(document.id == "poison" for document in documents):
            raise ValueError("cannot digest this")
        return classify(model, documents, **options)

    monkeypatch.setattr(Model, "classify", choke)
    counts = owner.catch_up(versioning).counts
    assert (counts.written, counts.failed, counts.left_alone) == (9, 2, 1)
    assert "holds an object" in owner.rubric("object")["error"]
    assert owner.rubric("poison")["error"] == "cannot digest this"
    assert json.loads(raw("half%2Fan%20emoji%3F"))["text"].endswith("\ud83d")
    assert "/* sic */" in raw("comment")
    owner.client.update(index=owner.index, id="object", doc={"text": "The oven stays cold"})
    owner.catch_up(versioning)
    assert "error" not in owner.rubric("object")


def test_a_rubric_that_the_engine_rejects_becomes_a_failure_with_its_reason(owner, monkeypatch):
    classify = Model.classify

    def immense(model, documents, **options):
        return [structs.replace(filing, attribute="x" * 40_000) for filing in classify(model, documents, **options)]

    monkeypatch.setattr(Model, "classify", immense)
    assert owner.fill(1).catch_up().counts.failed == 1
    assert owner.rubric("0")["error"].startswith("the engine rejects its rubric")
