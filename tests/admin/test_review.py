"""Reviewing, spot checks and the history, on the sample's unlabelled articles."""

from datetime import UTC, datetime

import pytest

from rubricator import sample
from rubricator.core.editing.judgements import Draw, Judgement
from rubricator.core.evaluation.live_rate import LiveRate
from rubricator.errors import ConflictError, InputError
from rubricator.store.kinds import JUDGEMENTS
from rubricator.workflows.editing.releases import Releases
from rubricator.workflows.editing.review import TOP, Review
from rubricator.workflows.editing.spot_checks import SpotChecks
from rubricator.workflows.history import History
from rubricator.workflows.worker import Worker
from support.forms import sent
from support.sites import html, text

STRAYS = [
    {"id": "stray-1", "title": "<b>Zebu</b> quorum", "text": "Xylophone zebu quorum."},
    {"id": "stray-2", "title": "Fjord", "text": "Glacier fjord moraine."},
]


@pytest.fixture(scope="module")
def articles(trained, module_unique):
    index = module_unique("articles")
    trained.ingest([sample.ARTICLES, *STRAYS], index)
    return index


@pytest.fixture
def review(trained, articles):
    return Review(trained.workspace, articles)


def rubric(review, document_id):
    return {name: value for name, value in review.document(document_id).source["rubric"].items() if value is not None}


def example(project, document_id):
    return next((each for each in project.examples.all() if each.id == document_id), None)


def undo_latest(project):
    history = History(project.workspace)
    return history.undo(history.entries(size=1).items[0].id)


def test_the_unsure_documents_are_what_the_model_was_not_sure_of(review):
    waiting = review.unsure(size=100).items
    assert {"stray-1", "stray-2"} <= {each.id for each in waiting}
    assert {each.source["rubric"]["status"] for each in waiting} <= {"backed-off", "unfiled"}
    assert {each.source["rubric"]["status"] for each in review.unsure(status="unfiled").items} == {"unfiled"}
    with pytest.raises(InputError, match="no status to review"):
        review.unsure(status="filed")


def test_children_are_offered_likeliest_first_with_the_likeliest_concepts_beside_them(review):
    top, vacuums = review.case("help-007", TOP).shortlist, review.case("help-007", "vacuum-cleaners").shortlist
    assert (top.children[0].concept, top.others[0].concept) == ("floor-care", "robot-vacuums")
    chances = [each.probability for each in vacuums.children]
    assert (vacuums.children[0].concept, chances) == ("robot-vacuums", sorted(chances, reverse=True))


def test_a_choice_corrects_the_document_and_teaches_and_its_undoing_takes_both_back(trained, review, editor):
    before, page = rubric(review, "stray-1"), editor.get("/review/?id=stray-1&under=laundry")
    assert text(page, ".case h2") == "Zebu quorum"
    after = sent(editor, page, "[name=choice][value=irons]", attribute="Usage Tips")
    assert 'Filed "Zebu quorum" under Laundry > Irons, as "usage tips"' in text(after, ".notice")
    now, taught = rubric(review, "stray-1"), example(trained, "stray-1")
    assert (now["status"], now["concept"], now["attribute"]) == ("editor", "irons", "usage tips")
    assert (taught.origin, taught.concepts, taught.attribute) == ("editor", ("irons",), "usage tips")
    assert "stray-1" not in {each.id for each in review.unsure(size=100).items}

    history = editor.get("/history/?author=editor&q=zebu")
    assert "Undid: Filed" in text(sent(editor, history, "tbody button"), ".notice")
    assert (rubric(review, "stray-1"), example(trained, "stray-1")) == (before, None)
    assert "has been undone already" in text(sent(editor, history, "tbody button"), "[role=alert]")


def test_a_predicted_attribute_never_becomes_a_label(trained, review):
    review.decide("help-007", ["Cordless vacuums"])
    assert "attribute" in rubric(review, "help-007")
    assert example(trained, "help-007").attribute is None
    undo_latest(trained)


def test_the_second_of_two_editors_is_told_what_the_first_chose(trained, review, site, editor):
    other = site.signed_in("editor", "second")
    first_page, second_page = editor.get("/review/?id=stray-2"), other.get("/review/?id=stray-2")
    sent(editor, first_page, "[name=nowhere]")
    refused = sent(other, second_page, "#elsewhere .primary", concepts="Ovens")
    assert refused.status_code == 409
    assert 'editor filed "Fjord" under no concept' in text(refused, "[role=alert]")
    now = rubric(review, "stray-2")
    assert (now["status"], now.get("concept"), example(trained, "stray-2").nowhere) == ("editor", None, True)
    undo_latest(trained)


def test_a_choice_of_an_unpublished_concept_says_that_it_waits(trained, review):
    trained.concepts.add("Livestock")
    added = History(trained.workspace).entries(size=1).items[0]
    decision = review.decide("stray-1", ["Livestock"])
    assert (decision.delayed, rubric(review, "stray-1")["status"]) == ("its concept is not published yet", "unfiled")
    History(trained.workspace).undo(decision.entry)
    History(trained.workspace).undo(added.id)


def test_a_choice_is_kept_when_the_index_refuses_it_and_the_worker_brings_it_later(trained, articles, review):
    def block_writes(blocked):
        trained.client.indices.put_settings(index=articles, settings={"index.blocks.write": blocked})

    block_writes(True)
    decision = review.decide("stray-1", ["Irons"])
    block_writes(False)
    assert decision.delayed
    assert rubric(review, "stray-1")["status"] == "unfiled"
    Worker(trained.workspace, articles).catch_up()
    assert rubric(review, "stray-1")["concept"] == "irons"
    History(trained.workspace).undo(decision.entry)


@pytest.mark.parametrize(
    ("filed", "wrong", "low", "high", "standing"),
    [
        (0, 0, 0, 1, "unknown"),
        (10, 0, 0, 0.3085, "open"),
        (100, 0, 0, 0.0362, "kept"),
        (100, 10, 0.049, 0.1762, "doubtful"),
        (10, 5, 0.1871, 0.8129, "broken"),
        (3, 3, 0.2924, 1, "broken"),
    ],
)
def test_the_promise_stands_or_falls_with_the_whole_interval(filed, wrong, low, high, standing):
    live = LiveRate.of([[number >= wrong] for number in range(filed)], 0.05)
    assert (live.low, live.high) == pytest.approx((low, high), abs=1e-4)
    assert live.standing == standing


def test_a_filing_above_the_truth_is_right_and_one_below_it_is_wrong(trained):
    def check(number, words, truth):
        draw = Draw("judged", "editor", now := datetime.now(UTC), undecided=truth is None)
        return Judgement(id=str(number), fingerprint="", text=words, concepts=truth, chosen="random", draw=draw, at=now)

    broad, narrow = "Salt and rinse aid in any dishwasher", "The robot vacuum cannot find its dock."
    assert [trained.classify_text(each)["concept"] for each in (broad, narrow)] == ["dishwashers", "robot-vacuums"]
    (stored := trained.workspace.collection(JUDGEMENTS)).put(
        check(1, broad, ("built-in-dishwashers",)),
        check(2, narrow, ("irons", "robot-vacuums")),
        check(3, narrow, ("vacuum-cleaners",)),
        check(4, narrow, None),
        check(5, STRAYS[0]["text"], ("irons",)),
    )
    live = SpotChecks(trained.workspace, "judged").measure()
    stored.delete(*stored.keys())
    assert (live.checked, live.filed, live.wrong) == (4, 3, 1)


def test_a_draw_stays_until_it_is_judged_and_takes_any_document_but_the_examples(trained, articles, module_unique):
    def checks(name, index=articles):
        return SpotChecks(trained.acting_as(name).workspace, index)

    assert checks("a").draw() == checks("a").draw()
    with pytest.raises(ConflictError, match="no longer the one drawn"):
        checks("a").judge(next(each["id"] for each in STRAYS if each["id"] != checks("a").draw().id), ["irons"])

    examples = [{"id": e.id, "title": e.title, "text": e.text} for e in trained.examples.all()[:40]]
    filed = {"id": "filed", "title": "Robot vacuum", "text": "The robot vacuum cannot find its dock."}
    trained.ingest([*examples, filed, STRAYS[0]], index := module_unique("mostly-examples"))
    assert {checks(name, index).draw().id for name in "ab"} == {"filed", "stray-1"}
    assert checks("c", index).draw() is None
    trained.indices.forget(index)


def test_verdicts_measure_a_model_until_it_has_learned_them(trained, articles, review, editor):
    """Leaves the project changed, so it comes last."""
    checks, wrong = SpotChecks(trained.acting_as("editor").workspace, articles), []
    assert "not measured yet" in text(editor.get("/review/measure"), "body")

    def filed_page():
        while not html(page := editor.get("/review/?only=random")).css_first("[data-key=y]"):
            sent(editor, page, "[name=undecided]")
        return page

    sent(editor, filed_page(), "[data-key=y]")
    for _ in range(2):
        page, drawn = filed_page(), checks.draw()
        elsewhere = "irons" if "kitchen" in drawn.source["rubric"]["path"] else "ovens"
        sent(editor, page, "#elsewhere .primary", concepts=elsewhere)
        assert (rubric(review, drawn.id)["concept"], example(trained, drawn.id).origin) == (elsewhere, "spot-check")
        wrong.append(drawn)
    sent(editor, filed_page(), "[name=nowhere]")
    sent(editor, filed_page(), "[data-key=y]")
    live = checks.measure()
    assert (live.checked, live.filed, live.wrong, live.standing) == (5, 5, 3, "broken")
    assert "The promise of 5% is broken" in text(editor.get("/review/measure"), "[role=alert]")

    # A change of mind stays a verdict.
    review.decide(wrong[0].id, [wrong[0].source["rubric"]["concept"]])
    assert (checks.measure().wrong, example(trained, wrong[0].id).origin) == (2, "spot-check")
    retrained = trained.train(publish=False).model
    comparison = Releases(trained.workspace).compare(retrained)
    assert comparison.other.quality.fitted == comparison.published.quality.fitted + 4
    assert (checks.measure(retrained).checked, checks.measure().checked) == (0, 5)
