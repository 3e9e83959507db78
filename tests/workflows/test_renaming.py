"""The published model and the documents keep an attribute's old name until the next publication."""

import pytest

from rubricator.core.dossiers.dossier import Query
from rubricator.project import Project
from rubricator.workflows.editing.review import Review
from rubricator.workflows.readers.consolidating import Consolidator
from support.manuals import articles

QUESTION = "gadget0 repair"
RECORDS = [
    {"id": each.id, "text": each.text, "categories": [[f"Gadget{each.id[1]}"]], "attribute": each.attribute}
    for each in articles(range(6), 6)
]


@pytest.fixture(scope="module")
def renamed(client, module_unique):
    project = Project(client, module_unique("renamed"))
    project.train(RECORDS)
    project.ingest(RECORDS, index := module_unique("documents"))
    project.answers.pin(index, "Gadget0", "repair", "p1-prices-0")
    project.answers.edit_cues("repair", add="kaput")
    project.attributes.rename("repair", "faults")
    return project, index


def test_pins_and_cues_go_on_applying(renamed):
    project, index = renamed
    assert project.ask(index, QUESTION).hits[0].id == "p1-prices-0"
    assert project.ask(index, "gadget0 kaput").attribute_words == ("kaput",)


def test_what_editors_add_under_the_old_name_is_stored_under_the_new_one(renamed):
    project, index = renamed
    Review(project.workspace, index).decide("p2-prices-0", ["Gadget2"], attribute="repair")
    assert {each.name for each in project.attributes.all()} == {"cleaning", "faults", "prices"}
    project.answers.pin(index, "Gadget0", "repair", "p1-prices-1")
    project.answers.edit_cues("repair", add="bust")
    assert [pin.attribute for pin in project.answers.pins()] == ["faults", "faults"]
    project.answers.unpin(index, "Gadget0", "repair", "p1-prices-1")


def test_cues_and_remembered_searches_follow_to_the_next_model(renamed):
    project, index = renamed
    project.train()
    project.ingest(RECORDS, index)
    found = project.search(index, attributes=["faults"]).total
    assert Consolidator(project.workspace, index).hits(Query(attributes=("repair",))).total == found > 0
    assert project.search(index, attributes=["repair"]).total == found
    assert {"kaput", "bust"} <= {cue.word for cue in project.answers.cues()["faults"]}


def test_a_rule_on_a_name_that_is_in_use_again_stays_there_through_a_table(renamed, tmp_path):
    project, _ = renamed
    rule = project.rules.add("spanner", attribute="repair")
    with (tmp_path / "rules.csv").open("wb") as table:
        project.rules.export(table)
    project.rules.import_file(table.name, replace=True)
    assert [each.rule for each in project.rules.all()] == [rule]


def test_of_two_merged_attributes_the_one_that_stays_has_its_way(renamed):
    project, index = renamed
    project.rules.add("soap", attribute="prices", effect="never")
    kept = project.rules.add("soap", attribute="cleaning", effect="always")
    project.answers.pin(index, "Gadget3", "prices", "p3-prices-0", removed=True)
    pin = project.answers.pin(index, "Gadget3", "cleaning", "p3-prices-0")
    project.answers.edit_cues("prices", remove="grubby")
    project.answers.edit_cues("cleaning", add="grubby")
    project.attributes.rename("prices", "cleaning")
    assert [each.rule for each in project.rules.all(attribute="cleaning")] == [kept]
    assert project.answers.pins("Gadget3") == [pin]
    assert project.answers.cues()["cleaning"][0].word == "grubby"


def test_a_name_may_be_longer_than_an_id_of_the_engine(renamed):
    project, name = renamed[0], "漢" * 171
    assert project.groups.declare(name, ["Gadget0"], attributes=["faults"]).concepts == ("gadget0",)
    project.answers.edit_cues("faults", add="wonky")
    project.attributes.rename("faults", name)
    assert project.groups.get(name).attributes == (name,)
    assert "wonky" in [cue.word for cue in project.answers.cues()["faults"]]


def attribute_facet(project, index):
    return {each.name: each.count for each in project.search(index).facets.attributes}


def test_an_attribute_stays_one_facet_through_a_rename_and_a_rollback(project, unique):
    project.train(RECORDS)
    project.ingest(RECORDS, index := unique("documents"))
    Review(project.workspace, index).decide("p2-repair-0", ["Gadget2"], attribute="repair")
    before = attribute_facet(project, index)
    renamed = {name.replace("repair", "faults"): count for name, count in before.items()}

    def stored():
        project.worker(index).catch_up()
        return project.workspace.index(index).tally("attribute")

    project.attributes.rename("repair", "faults")
    assert stored() == before
    project.train()
    project.ingest(RECORDS[:10], index)
    assert attribute_facet(project, index) == renamed
    assert project.search(index, attributes=["faults"]).total == renamed["faults"]
    assert stored() == renamed
    project.models.roll_back()
    assert attribute_facet(project, index) == before
    assert stored() == before


def test_pins_and_cues_keep_to_their_attribute_when_two_swap_names(project, unique):
    project.train(RECORDS)
    project.ingest(RECORDS, index := unique("documents"))
    project.answers.pin(index, "Gadget0", "repair", "p1-cleaning-0")
    project.answers.edit_cues("repair", add="kaput")

    def answer():
        found = project.ask(index, "gadget0 kaput")
        return found.attribute, found.hits[0].id

    for old, new in [("repair", "spare"), ("prices", "repair"), ("spare", "prices")]:
        project.attributes.rename(old, new)
    assert answer() == ("repair", "p1-cleaning-0")
    project.train()
    assert answer() == ("prices", "p1-cleaning-0")
    project.models.roll_back()
    assert answer() == ("repair", "p1-cleaning-0")
    project.answers.unpin(index, "Gadget0", "repair", "p1-cleaning-0")
    assert project.answers.pins() == []
