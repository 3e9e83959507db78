"""What a release stored must open, whole, in every later one. A fixture is never rewritten: a new format adds one."""

import gzip
import json
from collections import Counter
from pathlib import Path

import pytest

from rubricator.core.taxonomy.concepts import ConceptRecord
from rubricator.project import Project
from rubricator.sample import ARTICLES
from rubricator.store.kinds import JUDGEMENTS
from rubricator.workflows.accounts.users import Accounts
from rubricator.workflows.editing.spot_checks import SpotChecks

FIXTURES = Path(__file__).parent / "fixtures"
INDEX = "format-1-articles"


@pytest.fixture(scope="module")
def restored(client, module_unique):
    project = Project(client, module_unique("format-1"))
    return project, project.restore(FIXTURES / "format-1.backup")


def test_every_item_of_format_1_is_restored(restored):
    _, *items, _ = map(json.loads, gzip.decompress((FIXTURES / "format-1.backup").read_bytes()).splitlines())
    assert restored[1] == Counter(item["kind"] for item in items)


def test_the_model_of_format_1_files_as_it_did(restored):
    expected = json.loads((FIXTURES / "format-1.json").read_text())
    assert [restored[0].classify_text(each["text"]) for each in expected] == [each["rubric"] for each in expected]


def test_what_editors_stored_in_format_1_is_readable(restored):
    project = restored[0]
    assert project.settings.error_rate == 0.1
    assert project.concepts.taxonomy().current("cookers") == "ovens"
    assert len(project.examples.all()) == 40
    assert sorted(each.rule.pattern for each in project.rules.all()) == ['"error code"', "rinse*"]
    assert project.groups.get("built-in").concepts == ("dishwashers", "ovens")
    assert "care" in [each.name for each in project.attributes.all()]
    assert project.answers.cues()["troubleshooting"][0].word == "on the blink"
    assert [pin.document for pin in project.answers.pins()] == ["help-002"]
    assert project.banned_labels.all() == ["click here"]
    assert [each.index for each in project.indices.list()] == [INDEX]
    assert SpotChecks(project.workspace, INDEX).verdicts().total == 1
    assert Accounts(project.workspace).verify("editor", "a stored password").role == "editor"
    assert project.history.entries().total > 10


def test_corrections_and_link_edits_of_format_1_reach_a_new_ingest(restored, client):
    project = restored[0]
    documents = [each for each in map(json.loads, ARTICLES.read_text().splitlines()) if each["id"] < "help-008"]
    try:
        project.ingest(documents, INDEX)
        assert client.get(index=INDEX, id="help-002")["_source"]["rubric"]["status"] == "editor"
        assert [each.link.target for each in project.references.of(INDEX, "help-007").outgoing] == ["help-002"]
    finally:
        client.indices.delete(index=INDEX, ignore_unavailable=True)


def test_what_readers_stored_in_format_1_is_readable(restored):
    desk = restored[0].reader("editor")
    assert desk.notes.own(INDEX, "help-002").comment == "Common in spring."
    assert desk.viewpoints.profile().stop_words == ("appliance",)
    entry = desk.dossiers.get("Leaks").folders[1].entries[0]
    assert (entry.document, entry.comments[0].text) == ("help-002", "Check the adapter first.")


def test_a_project_of_format_1_can_be_trained_again(restored):
    assert restored[0].train(publish=False).changes == ()


@pytest.fixture(scope="module")
def second(client, module_unique):
    project = Project(client, module_unique("format-2"))
    project.restore(FIXTURES / "format-2.backup")
    return project, json.loads((FIXTURES / "format-2.json").read_text())


def test_the_model_of_format_2_files_as_it_did(second):
    project, expected = second
    for each in expected["filings"]:
        assert project.classify_text(each["text"]) == each["rubric"]


def test_what_editors_stored_in_format_2_is_readable(second):
    project, expected = second
    judgements = project.workspace.collection(JUDGEMENTS).scan()
    assert sorted((e.id, e.concepts, e.attribute, e.chosen, e.model_labelled) for e in judgements) == [
        ("corrected", ("ovens",), "usage tips", "queue", False),
        ("drawn", ("dishwashers",), None, "random", False),
        ("guessed", ("dishwashers",), None, "hand", True),
        ("labelled", ("ovens",), "care", "seed", False),
    ]
    assert len(project.examples.all()) == expected["examples"]
    assert SpotChecks(project.workspace, "format-2-articles").verdicts().total == 1
    assert project.concepts.taxonomy()["dishwashers"].definition == "Machines that wash dishes."
    report = project.concepts.import_records([ConceptRecord(("Kitchen", "Cookers"), id="cookers")], dry_run=True)
    assert (report.changes, len(report.kept)) == ((), 1)
    assert [each.rule.pattern for each in project.rules.all()] == ["rinse*"]
    assert [pin.document for pin in project.answers.pins()] == ["labelled"]
    assert [(pin.query, pin.concept) for pin in project.query_pins.all()] == [("cooker", "ovens")]
    assert Accounts(project.workspace).verify("editor", "a stored password").role == "editor"


def test_a_project_of_format_2_can_be_trained_again_and_its_history_undone(second):
    project, expected = second
    assert project.train(publish=False).changes == ()
    project.history.undo(project.history.entries(words="Labelled documents").items[0].id)
    assert len(project.examples.all()) == expected["examples"] - 1
