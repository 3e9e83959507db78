"""Editors' word on documents that came from a file of examples, with ids and without."""

import pytest

from rubricator.project import Project
from rubricator.workflows.editing.review import Review
from rubricator.workflows.editing.spot_checks import SpotChecks

RECORDS = [
    {"id": "12", "text": "The oven bakes bread unevenly", "categories": [["Ovens"]]},
    {"text": "Mowing a wet lawn", "categories": [["Garden"]]},
    {"text": "Trimming a tall hedge", "categories": [["Garden"]]},
    {"id": "care", "text": "Wipe it with a cloth", "attribute": "cleaning"},
]


@pytest.fixture(scope="module")
def taught(client, module_unique):
    """A project, the index of its own examples, and their ids there."""
    project = Project(client, module_unique("taught"))
    project.train(RECORDS)
    project.ingest(RECORDS, index := module_unique("documents"))
    return project, index, [each.id for each in project.classify(RECORDS)]


def labels(project, record):
    return [(each.concepts, each.attribute) for each in project.examples.all() if each.text == record["text"]]


def test_an_example_without_an_id_is_never_drawn_for_a_spot_check(taught):
    project, index, _ = taught
    assert SpotChecks(project.workspace, index).draw() is None


def test_an_example_without_an_id_keeps_its_concept_when_it_gains_an_attribute(taught):
    project, index, ids = taught
    project.seeds.label("advice", [ids[2]], index=index)
    assert labels(project, RECORDS[2]) == [(("garden",), "advice")]


def test_a_label_that_an_editor_took_away_does_not_come_back_with_the_file(taught):
    project, index, ids = taught
    for document in ids[:2]:
        Review(project.workspace, index).decide(document, [])
    project.seeds.label(None, ["care"])
    project.train(RECORDS)
    assert [each.text for each in project.examples.all() if not each.nowhere] == [RECORDS[2]["text"]]


def test_a_single_string_is_one_name(taught):
    project, index, _ = taught
    assert project.seeds.label("repair", "12", index=index) == 1
    assert project.indices.reannotate(index, "12").read == 1
    Review(project.workspace, index).decide("12", "Ovens")
    assert labels(project, RECORDS[0]) == [(("ovens",), "repair")]
    group = project.groups.declare("hot", "Ovens", attributes="repair")
    assert (group.concepts, group.attributes) == (("ovens",), ("repair",))
    assert project.groups.split("hot", "warm", "Ovens").concepts == ("ovens",)
    desk = project.reader("analyst", "vets")
    dossier = desk.dossiers.add(desk.dossiers.create("Bread", index).id, "12")
    assert (desk.reader.teams, [each.document for each in dossier.entries()]) == (("vets",), ["12"])
