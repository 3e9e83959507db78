"""An index that gains topics which its taxonomy lacks: status, metrics, the page, and accepting proposals."""

import random
from urllib.request import urlopen

import pytest

from rubricator.errors import ConflictError, NotFoundError
from rubricator.project import Project
from rubricator.workflows.health import serving_aside
from rubricator.workflows.worker.metrics import metrics_application
from support.projects import json_lines, write_lines
from support.sites import Site, html, text
from support.topics import LEAVES, examples, lengthy, words


def known(count, seed, **fields):
    return [
        {"id": each.id, "text": each.text, "categories": [[LEAVES[each.concepts[0]], *each.concepts]], **fields}
        for each in examples(count, seed)
    ]


def new(count, **fields):
    chance, topics = random.Random(0), ("boats", "cars")
    return [{"id": f"{t}-{n}", "text": words(t, 20, chance), **fields} for t in topics for n in range(count // 2)]


@pytest.fixture(scope="module")
def drifted(client, module_unique):
    """The project, its index, and the status from before the new topics came."""
    project, index = Project(client, module_unique("drift")), module_unique("drifting")
    project.train(known(300, 0))
    project.ingest(known(280, 1), index)
    (before,) = project.indices.status().indices
    project.worker(index).catch_up()
    project.ingest(new(120), index)
    return project, index, before


def test_documents_like_the_examples_raise_no_alarm(drifted):
    before = drifted[2]
    assert (before.problems, before.drift.drifted, before.drift.promised) == ((), False, True)


def test_status_reports_new_topics_and_withdraws_the_promise(drifted, cli):
    project, index, _ = drifted
    (status,) = json_lines(cli(project, "status", "--json").stdout)[0]["indices"]
    assert status["drift"]["live"]["unfiled"] == pytest.approx(0.3, abs=0.02)
    assert (status["drift"]["drifted"], status["drift"]["promised"]) == (True, False)
    assert "of 400 documents are unfiled" in status["problems"][0]
    assert f"problem: {status['problems'][0]}" in cli(project, "status").stdout
    readings = project.indices.readings(index)
    assert [each.documents for each in readings] == [280, 400, 400]


def test_much_shorter_documents_lose_the_promise_though_they_are_filed_as_deep(project, unique):
    project.train([each | {"text": " ".join([each["text"]] * 4)} for each in known(300, 0)])
    project.ingest(known(120, 1), index := unique("short"))
    drift = project.indices.drift(index)
    assert (drift.drifted, drift.promised) == (True, False)
    assert "much shorter than the held-out examples" in drift.problems[0]
    assert "much shorter than the held-out examples" in project.train().drift[0]


def test_the_metrics_have_the_unfiled_share_and_the_expected_one(drifted):
    project, index, _ = drifted
    with serving_aside(metrics_application(project.worker(index)), "127.0.0.1", 0) as port:
        lines = urlopen(f"http://127.0.0.1:{port}").read().decode().splitlines()
    values = {line.partition("{")[0]: float(line.split()[-1]) for line in lines if line.startswith("rubricator_")}
    assert values["rubricator_unfiled_share"] > values["rubricator_expected_unfiled_share"] + 0.25
    assert (values["rubricator_drifted"], values["rubricator_promised"]) == (1, 0)
    assert "rubricator_measured_error_rate" not in values


def test_classify_says_when_its_input_is_unlike_the_examples(drifted, cli, tmp_path):
    said = [cli(drifted[0], "classify", write_lines(tmp_path / "a.jsonl", each)) for each in (known(120, 2), new(120))]
    assert ["is not promised" in each.stderr for each in said] == [False, True]


def test_accepting_makes_examples_of_the_ticked_documents_alone_and_can_be_undone(drifted):
    project, index, _ = drifted
    editor, before = Site(project).signed_in("editor"), len(project.examples.all())
    assert len(html(editor.get("/drift/figures")).css("figure.lines polyline")) == 2
    assert "is not promised" in text(editor.get("/drift/figures?brief=1"), ".notice")
    first, _ = html(editor.get("/drift/proposals")).css(".proposals form")
    ticked = [box.attributes["value"] for box in first.css("[name=examples]")][:3]
    editor.submit(first.attributes["action"], {"name": "Boats", "under": "Vehicles", "examples": ticked})
    boats = project.concepts.taxonomy().at(("Vehicles", "Boats"))
    assert sorted(each.id for each in project.examples.all() if boats in each.concepts) == sorted(ticked)
    assert len(project.proposals(index).find().proposals) == 1

    project.history.undo(project.history.entries().items[0].id)
    assert not project.concepts.taxonomy().named("Vehicles")
    assert (len(project.examples.all()), len(project.proposals(index).find().proposals)) == (before, 2)


def test_a_refused_proposal_changes_nothing(drifted):
    project, index, _ = drifted
    with pytest.raises(ConflictError, match="already"):
        project.proposals(index).accept(["fruit", "Apples"])
    with pytest.raises(NotFoundError, match="no document"):
        project.proposals(index).accept(["Boats"], ["boats-1", "nobody"])
    assert len(project.concepts.taxonomy()) == 8


def test_the_api_proposes_and_accepts(drifted):
    project, index, _ = drifted
    api = Site(project).with_token("editor")
    first, second = api.get(f"/api/proposals?index={index}").json["proposals"]
    assert api.post("/api/proposals/accept", json={"index": index, "path": first["path"]}).status_code == 201
    assert api.get(f"/api/proposals?index={index}").json["proposals"] == [second]
    project.history.undo(project.history.entries().items[0].id)


def test_the_newest_documents_show_drift_that_a_large_index_hides(project, unique, monkeypatch):
    monkeypatch.setattr("rubricator.workflows.drift.NEWEST", 100)
    project.train(known(300, 0))
    project.ingest(known(1500, 1, date="2020-01-01") + new(30, date="2021-01-01"), index := unique("dated"))
    assert "of 100 newest documents are unfiled" in project.indices.drift(index).problems[0]


def test_rubrics_of_an_earlier_model_are_not_held_against_the_new_one(project, unique):
    project.train(known(300, 0))
    project.ingest(known(140, 1) + new(120), index := unique("mended"))
    assert f'of 260 documents of "{index}" are unfiled' in project.train().drift[0]
    labelled = [{**each, "categories": [[each["id"].partition("-")[0]]]} for each in new(300)]
    assert project.train(labelled).drift == ()
    assert (project.indices.drift(index).live, project.indices.drift(index).problems) == (None, ())
    project.worker(index).catch_up()
    assert (project.indices.drift(index).live.documents, project.indices.drift(index).problems) == (260, ())


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_draft_from_a_bare_index_can_be_imported(project, client, unique, cli, tmp_path, options):
    lines = [line for each in lengthy(120) for line in ({"index": {}}, {"blurb": each.text})]
    client.bulk(index=(index := unique("bare")), operations=lines, refresh=True)
    (file := tmp_path / "draft").write_text(cli(project, "concepts", "propose", "--index", index, *options).stdout)
    assert not len(project.concepts.taxonomy())
    assert cli(project, "concepts", "import", file).exit_code == 0
    taxonomy = project.concepts.taxonomy()
    assert [len(taxonomy.children(top)) for top in taxonomy.children()] == [3, 3]
