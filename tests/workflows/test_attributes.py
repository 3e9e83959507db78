import json

import pytest

from rubricator.core.taxonomy.concepts import ConceptRecord
from rubricator.errors import ConflictError, InputError
from rubricator.workflows.journal import revision
from support.manuals import articles


@pytest.fixture
def gadgets(project):
    project.concepts.import_records([ConceptRecord(("Top", f"Gadget{n}")) for n in range(4)])
    return project


def labels(project, group):
    taxonomy = project.concepts.taxonomy()
    return sorted(taxonomy[concept].label for concept in project.groups.get(group).concepts)


def test_labelling_one_seed_gives_attributes_to_the_documents_of_its_siblings(gadgets, cli, unique):
    index, found = unique("articles"), articles([0], 8) + articles([1], 1)
    gadgets.train()
    gadgets.ingest(({"id": each.id, "title": f"Gadget{each.id[1]}", "text": each.text} for each in found), index)
    (best,) = json.loads(cli(gadgets, "seeds", "rank", "--index", index, "--json").stdout)
    assert (best["label"], best["covers"], best["documents"]) == ("Gadget0", 3, 24)

    assert "documents" in cli(gadgets, "seeds", "discover", "Gadget0", "--index", index).stdout
    for candidate in gadgets.seeds.discover("Gadget0", index=index, count=3):
        kind = candidate.documents[0].id.split("-")[1]
        ids = [each.id for each in found[:-3] if each.attribute == kind]
        cli(gadgets, "seeds", "label", kind, *ids, "--index", index, "--concept", "Gadget0")
    assert "no document" in cli(gadgets, "seeds", "label", "repair", "missing", "--index", index).stderr
    with pytest.raises(ConflictError):
        gadgets.seeds.label("repair", ["p0-prices-0"], index=index, seen={"p0-prices-0": None})
    assert gadgets.seeds.rank(index=index) == []
    assert "like Gadget0" in cli(gadgets, "groups", "propose").stdout
    assert "Gadget0" in cli(gadgets, "groups", "grid").stdout

    gadgets.rules.add("technician", attribute="repair")
    gadgets.groups.accept("like Gadget0", name="gadgets")
    gadgets.groups.declare("gadgets", attributes=["Repair", "prices", "cleaning"])
    cli(gadgets, "seeds", "rename", "REPAIR", "faults")
    cli(gadgets, "seeds", "unlabel", "p0-prices-0")
    uses = {each.name: (each.examples, each.rules) for each in gadgets.attributes.all()}
    assert uses == {"cleaning": (8, 0), "faults": (8, 1), "prices": (7, 0)}
    assert gadgets.groups.get("gadgets").attributes == ("cleaning", "faults", "prices")

    gadgets.train()
    new = gadgets.classify([{"text": each.text} for each in found[-3:]], strategy="flat")
    assert [each.rubric["attribute"] for each in new] == ["prices", "faults", "cleaning"]


def test_old_files_do_not_bring_back_a_renamed_attribute(gadgets, tmp_path):
    records = [{"id": each.id, "text": each.text, "attribute": each.attribute} for each in articles([0], 2)]
    gadgets.train(records)
    gadgets.attributes.rename("repair", "faults")
    gadgets.attributes.rename("faults", "Trouble")
    gadgets.train(records)
    (table := tmp_path / "rules.csv").write_text("attribute,pattern\nREPAIR,broken\n")
    gadgets.rules.import_file(table)
    uses = {each.name: (each.examples, each.rules) for each in gadgets.attributes.all()}
    assert uses == {"cleaning": (2, 0), "prices": (2, 0), "Trouble": (2, 1)}


def test_groups_are_declared_split_merged_and_dissolved(gadgets, cli):
    cli(gadgets, "groups", "declare", "all", "Top", "--attribute", "prices")
    seen = revision(gadgets.groups.get("all"))
    cli(gadgets, "groups", "split", "ALL", "some", "Gadget0", "Gadget1")
    assert (labels(gadgets, "all"), labels(gadgets, "some")) == (["Gadget2", "Gadget3", "Top"], ["Gadget0", "Gadget1"])
    with pytest.raises(ConflictError):
        gadgets.groups.merge("all", "some", seen=seen)
    with pytest.raises(InputError, match="through an ancestor"):
        gadgets.groups.remove("all", ["Gadget2"])

    gadgets.groups.declare("some", attributes=["repair"])
    assert "5 concepts and 2 attributes" in cli(gadgets, "groups", "merge", "all", "some").stdout
    assert [group["name"] for group in json.loads(cli(gadgets, "groups", "list", "--json").stdout)] == ["some"]
    cli(gadgets, "groups", "remove", "some")
    assert gadgets.groups.all() == []
    gadgets.history.undo(gadgets.history.entries().items[0].id)
    assert len(labels(gadgets, "some")) == 5
