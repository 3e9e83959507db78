from concurrent.futures import ThreadPoolExecutor

import pytest

from rubricator.core.rules.rule import Rule
from rubricator.core.taxonomy.concepts import ConceptRecord
from rubricator.errors import ConflictError, InputError
from rubricator.store.kinds import RULES
from rubricator.workflows.journal import revision


@pytest.fixture
def home(project):
    paths = [("Kitchen", "Hobs"), ("Kitchen", "Cooktops"), ("Garden",)]
    project.train([{"id": path[-1], "text": f"About {path[-1]}", "categories": [list(path)]} for path in paths])
    return project


def places(project):
    return {example.id: example.concepts for example in project.examples.all()}


def test_a_merge_takes_examples_and_rules_along_and_can_be_undone(home):
    rules = home.workspace.collection(RULES)
    rules.put(Rule("concept", "hobs", "burner"))
    before = list(home.concepts.taxonomy())
    home.acting_as("editor").concepts.merge("Hobs", "Cooktops")
    assert (places(home)["Hobs"], home.examples.of("Cooktops").total) == (("cooktops",), 2)
    assert [rule.target for rule in rules.scan()] == ["cooktops"]
    entry = home.history.entries().items[0]
    assert (entry.author, entry.summary) == ("editor", 'Merged "Hobs" into "Cooktops"')
    home.history.undo(entry.id)
    assert (list(home.concepts.taxonomy()), places(home)["Hobs"]) == (before, ("hobs",))
    assert [rule.target for rule in rules.scan()] == ["hobs"]


def test_a_merge_keeps_the_rule_of_the_concept_that_stays(home):
    home.rules.add("gas", concept="Hobs", effect="never")
    kept = home.rules.add("gas", concept="Cooktops", effect="always")
    home.concepts.merge("Hobs", "Cooktops")
    assert [each.rule for each in home.rules.all()] == [kept]


def test_the_second_of_two_editors_gets_a_conflict(home):
    seen = revision(home.concepts.taxonomy()["hobs"])
    home.concepts.edit("hobs", label="Rings", seen=seen)
    with pytest.raises(ConflictError):
        home.concepts.edit("hobs", synonyms=["Burners"], seen=seen)
    assert home.concepts.edit("hobs", synonyms="Burners").synonyms == ("Burners",)
    assert home.concepts.taxonomy()["hobs"].label == "Rings"


def test_two_moves_at_once_cannot_make_a_cycle(home):
    with ThreadPoolExecutor(2) as pool:
        moves = [pool.submit(home.concepts.edit, a, parents=[b]) for a, b in [("hobs", "garden"), ("garden", "hobs")]]
    assert [type(move.exception()) for move in moves if move.exception()] == [InputError]
    assert len(home.concepts.taxonomy()) == 4


def test_a_change_that_was_built_on_is_not_undone(home):
    home.concepts.add("Laundry")
    added = home.history.entries().items[0]
    home.concepts.add("Dryers", "Laundry")
    with pytest.raises(ConflictError, match="later changes first"):
        home.history.undo(added.id)
    assert home.concepts.taxonomy().labels("dryers") == ("Laundry", "Dryers")


def test_a_release_removes_concepts_only_when_told_to_and_keeps_their_examples(home):
    release = [ConceptRecord(("Kitchen", "Cooktops")), ConceptRecord(("Garden",))]
    assert home.concepts.import_records(release).missing == ("Kitchen > Hobs",)
    home.concepts.import_records(release, remove_missing=True, dry_run=True)
    assert "hobs" in home.concepts.taxonomy()
    (rules := home.workspace.collection(RULES)).put(Rule("concept", "hobs", "oven", "never"))
    home.concepts.import_records(release, remove_missing=True)
    assert list(rules.scan()) == []
    assert places(home) == {"Hobs": ("kitchen",), "Cooktops": ("cooktops",), "Garden": ("garden",)}


def test_readers_see_a_rename_only_once_it_is_published(home, unique):
    home.ingest([{"title": "About Hobs"}], index := unique("docs"))
    home.concepts.edit("Kitchen", label="Galley")
    assert home.search(index, concepts=["Kitchen"]).facets.concepts[0].label == "Kitchen"
    report = home.train()
    assert [(each.what, each.items) for each in report.changes] == [("concepts renamed", ("Kitchen → Galley",))]
    assert report.indices_behind == (index,)
    assert home.search(index, concepts=["Galley"]).facets.concepts[0].label == "Galley"
