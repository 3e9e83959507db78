"""The labelling loop, from a bare taxonomy and an index of unlabelled documents."""

import json

import pytest
from click.testing import CliRunner

from rubricator.cli import main
from rubricator.core.taxonomy.importing import ConceptRecord
from rubricator.errors import InputError
from rubricator.project import Project
from rubricator.store.collection import plain_kind
from rubricator.workflows.reading import Tally
from support.topics import LEAVES, examples

DOCUMENTS = examples(240)
TRUTH = {each.id: each.concepts[0] for each in DOCUMENTS}
RECORDS = [{"id": each.id, "text": each.text} for each in DOCUMENTS]


def bare(project, **options):
    project.concepts.import_records([ConceptRecord((parent, leaf)) for leaf, parent in LEAVES.items()])
    project.train(**options)
    return project


@pytest.fixture(scope="module")
def started(client, module_unique):
    project = bare(Project(client, module_unique("loop"), author="ada"), error_rate=0.2)
    project.ingest(RECORDS, index := module_unique("documents"))
    return project, index


@pytest.fixture
def loop(started):
    """The project, its index and Review of it, with nothing offered or answered yet."""
    project, index = started
    for kind in ("judgements", "offers"):
        (stored := project.workspace.collection(plain_kind(kind))).delete(*stored.keys())
    return project, index, project.review(index)


def truthful(queued):
    return [{"id": each.id, "categories": [TRUTH[each.id]]} for each in queued]


def ids(queued, reason=None):
    return {each.id for each in queued if reason in (None, each.reason)}


def origins(project):
    return {each.id: each.origin for each in project.examples.all()}


def test_a_third_is_drawn_at_random_and_that_is_remembered_between_two_commands(loop, engine_url):
    project, index, _ = loop

    def run(*arguments, **options):
        connection = ["--url", engine_url, "--project", project.name, "review"]
        return CliRunner().invoke(main, [*connection, *arguments, "--index", index, "--json"], **options).stdout

    queued = [json.loads(line) for line in run("next", "--size", "12").splitlines()]
    answers = "\n".join(json.dumps({"id": each["id"], "categories": [TRUTH[each["id"]]]}) for each in queued)
    counts = json.loads(run("answer", "-", input=answers))
    assert (counts["recorded"], counts["random"], json.loads(run("status"))["random"]) == (12, 4, 4)
    assert origins(project) == {e["id"]: "spot-check" if e["reason"] == "random" else "editor" for e in queued}
    rubric = project.client.get(index=index, id=queued[0]["id"])["_source"]["rubric"]
    assert (rubric["status"], rubric["concept"]) == ("editor", TRUTH[queued[0]["id"]])


def test_documents_stay_until_they_are_answered_and_a_second_editor_gets_others(loop):
    project, index, review = loop
    first = review.next(9)
    assert review.next(9) == first
    assert not ids(first) & ids(project.acting_as("bob").review(index).next(9, only="teaching"))
    review.answer(truthful(each for each in first if each.reason != "random"))
    assert ids(review.next(9)) & ids(first) == ids(first, "random")


def test_the_first_answers_cover_every_concept_and_the_shortlists_follow_them_without_training(loop):
    *_, review = loop
    first = review.next(8, only="teaching")
    assert {TRUTH[each.id] for each in first} == set(LEAVES)
    review.answer(truthful(review.next(36, only="teaching")))
    later = review.next(20, only="random")
    assert sum(each.shortlist[0].concept == TRUTH[each.id] for each in later) >= 14


def test_like_documents_are_confirmed_together_but_not_over_a_colleagues_answer(loop):
    project, index, review = loop
    review.answer(truthful(review.next(8, only="teaching")))
    queued = next(each for each in review.next(20, only="teaching") if len(each.like) > 1)
    assert {TRUTH[each] for each in queued.like} == {TRUTH[queued.id]}
    project.acting_as("bob").review(index).decide(queued.like[0], [])
    decision = review.decide(queued.id, [TRUTH[queued.id]], like=queued.like)
    said = {each["id"]: each["categories"] for each in project.judgements(index)}
    assert [said[each] for each in queued.like] == [[], *[said[queued.id]] * (len(queued.like) - 1)]
    assert decision.summary.endswith(f"with {len(queued.like) - 1} like it")


def test_answered_documents_that_the_random_order_passes_join_the_sample(loop):
    *_, review = loop
    review.answer(truthful(review.next(120, only="teaching")))
    review.answer(truthful(review.next(60, only="random")))
    assert 90 < review.progress().random < 150


def test_an_undone_answer_to_a_draw_comes_back_as_a_draw(loop):
    project, _, review = loop
    drawn = review.next(1, only="random")
    entry = review.answer(truthful(drawn)).entry
    review.next(1, only="random")
    project.history.undo(entry)
    assert review.answer(truthful(drawn)).random == 1


def test_a_models_answers_teach_but_settle_no_draw_and_overrule_no_editor(loop):
    project, _, review = loop
    queued = review.next(6)
    own = next(each for each in queued if each.reason != "random")
    review.decide(own.id, [])
    counts = review.answer(truthful(queued), model_labelled=True)
    assert (counts.recorded, counts.random, counts.overruled) == (5, 0, 1)
    assert origins(project) == dict.fromkeys(ids(queued), "model") | {own.id: "editor"}
    assert ids(review.next(6)) & ids(queued) == ids(queued, "random")


def test_a_document_that_cannot_be_told_is_not_offered_again_and_teaches_nothing(loop):
    project, _, review = loop
    queued = review.next(3)
    assert review.answer([{"id": each.id, "categories": None} for each in queued]).undecided == 3
    assert (ids(review.next(240, only="random")) & ids(queued), origins(project)) == (set(), {})
    assert not ids(review.next(30)) & ids(queued)


@pytest.mark.parametrize(
    ("answer", "named"),
    [
        ({"id": "0-1", "categories": [["fruit", "figs"]]}, 'no concept "fruit > figs"'),
        ({"id": "gone", "categories": ["pears"]}, 'no document "gone"'),
        ({"categories": ["pears"]}, 'needs the "id"'),
        ({"id": "0-1", "categories": ""}, "names no concept"),
        ({"id": "0-1", "verdict": "pears"}, "names no concept"),
    ],
)
def test_a_bad_answer_is_named_and_the_others_count(loop, answer, named):
    project, _, review = loop
    answers, told = [answer, {"id": "0-0", "categories": "fruit > apples"}], []
    with pytest.raises(InputError, match=named):
        review.answer(answers)
    assert (origins(project), review.answer(answers, tally=Tally(told.append)).recorded, len(told)) == ({}, 1, 1)


def test_a_spreadsheet_of_answers_is_read_and_a_blank_cell_unfiles_nothing(loop, tmp_path):
    project, _, review = loop
    (path := tmp_path / "answers.csv").write_text("id;categories\n0-0;fruit > apples\n0-1;\n0-2;[]\n", "utf-8-sig")
    assert review.answer(path, tally=Tally()).rejected == 1
    assert {e["id"]: e["categories"] for e in project.judgements()} == {"0-0": [["fruit", "apples"]], "0-2": []}


def test_exported_judgements_train_another_project_alike(loop, project):
    source, _, review = loop
    review.answer(truthful(review.next(3, only="teaching")), model_labelled=True)
    review.answer(truthful(review.next(9)))
    review.answer([{"id": review.next(1, only="random")[0].id, "categories": []}])
    bare(project, inputs=list(source.judgements()))

    def taught(of):
        return {each.id: (each.concepts, each.origin, each.nowhere) for each in of.examples.all()}

    assert taught(project) == taught(source)
    assert {"model", "editor", "spot-check"} == set(origins(project).values())


def test_answers_saved_by_a_spreadsheet_keep_a_models_labels_apart(loop, tmp_path):
    project, _, review = loop
    marks = dict(zip(ids(review.next(4, only="random")), ("TRUE", "True", "1", "FALSE"), strict=True))
    rows = "".join(f"{name},{TRUTH[name]},{mark}\n" for name, mark in marks.items())
    (table := tmp_path / "answers.csv").write_text(f"id,categories,model_labelled\n{rows}")
    review.answer(table)
    assert origins(project) == {name: "spot-check" if mark == "FALSE" else "model" for name, mark in marks.items()}


def test_an_export_saved_as_a_table_teaches_alike_and_its_marks_are_reported_as_read(project, tmp_path):
    rows = ["1,ripe apples,apples,random,TRUE", "2,barking dogs,dogs,random,FALSE", "3,tax returns,[],random,FALSE"]
    (table := tmp_path / "export.csv").write_text("\n".join(["id,text,categories,chosen,model_labelled", *rows]))
    bare(project, inputs=table, tally=(tally := Tally()))
    taught = {each.id: (each.origin, each.nowhere) for each in project.examples.all()}
    assert taught == {"1": ("model", False), "2": ("spot-check", False), "3": ("spot-check", True)}
    assert tally.understood[0].unused == []


def test_a_suspect_label_is_offered_though_its_example_is_in_no_index(project, unique):
    labelled = [{"id": e.id, "text": e.text, "categories": [e.concepts[0]]} for e in examples(240, seed=1)]
    for wrong in labelled[:72:6]:
        wrong["categories"] = ["dogs"]
    bare(project, inputs=labelled).ingest(RECORDS[:20], index := unique("documents"))
    suspect = next(each for each in project.review(index).next(6) if each.reason == "suspect")
    assert suspect.shortlist[0].concept in ("apples", "dogs")
    project.review(index).answer([{"id": suspect.id, "categories": ["apples"]}])
    assert [each.concepts for each in project.examples.all() if each.text == suspect.text] == [("apples",)]
    assert suspect.id not in ids(project.review(index).next(6))


def test_answers_bring_the_promise_that_was_forecast(loop):
    """Leaves the project changed, so it comes last."""
    project, _, review = loop
    before = review.progress()
    assert (before.promised, before.step) == (False, "answer")
    review.answer(truthful(review.next(min(2 * before.needed, 180))))
    assert review.progress().step == "learn"
    project.train()
    after = review.progress()
    assert (after.promised, after.step, after.needed) == (True, "done", 0)
    assert [(each.answers, each.promised) for each in after.milestones] == [(0, False), (after.answers, True)]


def test_the_first_shortlists_come_by_meaning_from_a_bare_taxonomy(project, unique, default_encoder):
    project.concepts.import_records([ConceptRecord((label,)) for label in ("Cooking", "Football", "Astronomy")])
    project.train()
    texts = {"cooking": "Simmer the onions in butter", "astronomy": "A comet passes Jupiter", "football": "A late goal"}
    project.ingest([{"id": name, "text": text} for name, text in texts.items()], index := unique("documents"))
    assert {each.id: each.shortlist[0].concept for each in project.review(index).next(5)} == {n: n for n in texts}
