"""Review and Seeds both speak of a document in one record, so they never disagree."""

import pytest

from rubricator.project import Project
from rubricator.store.collection import plain_kind
from rubricator.store.kinds import JUDGEMENTS
from rubricator.workflows.editing.review import Review
from rubricator.workflows.editing.spot_checks import SpotChecks, Verdicts
from support.forms import sent
from support.sites import Site, html, text

EXAMPLES = [
    {"id": "o1", "text": "The oven bakes bread unevenly", "categories": "Ovens", "attribute": "repair"},
    {"id": "o2", "text": "Wiping the oven door", "categories": "Ovens", "attribute": "care"},
    {"id": "g1", "text": "Mowing a wet lawn", "categories": "Garden"},
]
PIZZA = {"id": "pizza", "title": "Ovens", "text": "A pizza oven that bakes bread"}


@pytest.fixture(scope="module")
def taught(client, module_unique):
    project = Project(client, module_unique("taught"))
    project.train(EXAMPLES)
    project.rules.add("oven", concept="Ovens", effect="always")
    project.train()
    project.ingest([*EXAMPLES, PIZZA], index := module_unique("documents"))
    return project, index, Site(project).signed_in("editor")


@pytest.fixture
def desk(taught):
    """The project, its index, in which only PIZZA is no example, and an editor; with nothing judged yet."""
    project, index, _ = taught
    for stored in map(project.workspace.collection, (JUDGEMENTS, plain_kind("offers"))):
        stored.delete(*stored.keys())
    project.indices.reannotate(index, ["pizza", "o1"])
    return taught


def filed(project, index, name="pizza"):
    rubric = project.client.get(index=index, id=name)["_source"]["rubric"]
    return rubric["status"], rubric.get("concept"), rubric.get("attribute")


def example(project, name="pizza"):
    return next(((*e.concepts, e.attribute, e.origin) for e in project.examples.all() if e.id == name), None)


def judgement(project):
    (only,) = project.workspace.collection(JUDGEMENTS).scan()
    return only


def test_a_corrected_document_is_shown_as_corrected_and_yes_confirms_the_colleagues_choice(desk):
    project, index, editor = desk
    assert filed(project, index)[:2] == ("filed", "ovens")
    Review(project.acting_as("colleague").workspace, index).decide("pizza", ["Garden"], attribute="care")
    page = editor.get("/review/?id=pizza")
    assert "Set by an editor Garden" in text(page, ".case")
    assert "colleague chose Garden" in text(page, ".verdict")
    sent(editor, page, "[data-key=y]")
    assert (filed(project, index), example(project)) == (("editor", "garden", "care"), ("garden", "care", "editor"))


def test_not_being_able_to_tell_leaves_a_colleagues_correction_which_then_counts_as_the_verdict(desk):
    project, index, _ = desk
    checks = SpotChecks(project.acting_as("other").workspace, index)
    assert checks.draw().id == "pizza"
    Review(project.acting_as("colleague").workspace, index).decide("pizza", ["Garden"])
    Review(project.acting_as("other").workspace, index).decide("pizza", None)
    assert (judgement(project).author, filed(project, index)[1]) == ("colleague", "garden")
    assert (checks.verdicts(), checks.draw()) == (Verdicts(total=1, undecided=0), None)


def test_an_attribute_that_is_left_to_the_model_again_is_no_label_any_more(desk):
    project, index, editor = desk
    sent(editor, editor.get("/review/?id=o1"), "[data-key=y]")
    assert example(project, "o1") == ("ovens", "repair", "checked")
    for name in ("pizza", "o1"):
        Review(project.workspace, index).decide(name, ["Ovens"], attribute="care")
        page = editor.get(f"/review/?id={name}")
        assert html(page).css_first("[name=attribute][checked]").attributes["value"] == "care"
        sent(editor, page, "[data-key=y]", attribute="")
        assert example(project, name)[:2] == ("ovens", None)


def test_a_label_from_seeds_reaches_a_document_whose_attribute_was_set_in_review(desk):
    project, index, _ = desk
    Review(project.workspace, index).decide("pizza", ["Garden"], attribute="care")
    project.seeds.label("buying", ["pizza"], index=index, concept="Ovens")
    assert (filed(project, index), example(project)) == (("editor", "garden", "buying"), ("garden", "buying", "editor"))
    project.seeds.label("advice", ["o1"])
    assert filed(project, index, "o1") == ("filed", "ovens", "advice")


def test_taking_a_label_off_takes_back_the_example_that_it_made(desk):
    project, index, _ = desk
    before = filed(project, index)
    project.seeds.label("buying", ["pizza"], index=index, concept="Ovens")
    assert (filed(project, index), example(project)) == (("filed", "ovens", "buying"), ("ovens", "buying", "seed"))
    project.seeds.label(None, ["pizza"], index=index)
    assert (filed(project, index), example(project)) == (before, None)


def test_a_models_label_teaches_but_corrects_nothing_and_overrules_nobody(desk):
    project, index, _ = desk
    review = Review(project.workspace, index)
    for name in ("pizza", "o1"):
        review.decide(name, ["Garden"], model_labelled=True)
    assert (example(project), example(project, "o1")) == (("garden", None, "model"), ("ovens", "repair", "data"))
    assert filed(project, index)[:2] == ("filed", "ovens")
    SpotChecks(project.workspace, index).judge("pizza", ["Ovens"])
    review.decide("pizza", ["Garden"], model_labelled=True)
    assert (filed(project, index)[:2], example(project)) == (("editor", "ovens"), ("ovens", None, "spot-check"))


def test_removing_an_editors_example_gives_its_document_back_to_the_model(desk):
    project, index, _ = desk
    Review(project.workspace, index).decide("pizza", ["Garden"])
    project.examples.remove(next(each.key for each in project.examples.all() if each.id == "pizza"))
    assert (filed(project, index)[:2], example(project)) == (("filed", "ovens"), None)


def test_an_editors_word_outlives_a_mended_file_and_a_last_verdict_of_nowhere_measures_nothing_once_used(desk):
    """Leaves the project changed, so it comes last."""
    project, index, _ = desk
    Review(project.workspace, index).decide("o1", ["Garden"])
    project.ingest([{"id": "toy", "text": "A toy oven"}], index)
    checks, answers = SpotChecks(project.workspace, index), iter([["Ovens"], []])
    while drawn := checks.draw():
        checks.judge(drawn.id, next(answers))
    assert (checks.measure().filed, checks.measure().wrong) == (2, 1)
    project.train([EXAMPLES[0] | {"text": "The oven bakes its bread unevenly"}, *EXAMPLES[1:]], replace_examples=True)
    assert checks.measure().checked == 0
    assert [(e.text, *e.concepts) for e in project.examples.all() if e.id == "o1"] == [
        ("The oven bakes its bread unevenly", "garden")
    ]
