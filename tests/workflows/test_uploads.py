"""Reading examples again: corrected, renamed, moved, blanked, replaced and undone."""

import pytest

from rubricator.core.documents import Fields
from rubricator.errors import ConflictError, InputError
from rubricator.workflows import journal
from rubricator.workflows.reading import Tally
from rubricator.workflows.uploads import ExampleCounts, store_examples
from support.projects import write_lines

ROWS = [
    ("1", "The dishwasher leaves plates dirty", "Kitchen"),
    ("2", "The oven bakes bred unevenly", "Garden"),
    ("3", "Mowing a wet lawn", "Garden"),
    ("4", "Trimming a tall hedge", "Garden"),
]
FIXED = [ROWS[0], ("2", "The oven bakes bread unevenly", "Kitchen"), *ROWS[2:]]
NEXT = [("1", "A kettle that will not boil", "Kitchen"), ("2", "Pruning roses in March", "Garden")]


def table(path, rows, header="id,text,category"):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join([header, *map(",".join, rows)]))
    return path


def records(rows):
    return [{"id": name, "text": text, "categories": [[label]]} for name, text, label in rows]


def add(project, inputs=(), index=None, calibrate=(), **options):
    return store_examples(project.workspace, Fields(), Tally.strict(), inputs, index, calibrate, **options)


def held(project):
    taxonomy = project.concepts.taxonomy()
    return sorted((e.id, e.text, *(taxonomy[c].label for c in e.concepts)) for e in project.examples.all())


def latest(project):
    return project.history.entries(size=1).items[0]


def test_a_corrected_file_replaces_its_records_under_any_name_and_a_new_batch_under_its_name_does_not(
    project, tmp_path
):
    add(project, table(tmp_path / "a.csv", ROWS))
    assert add(project, table(tmp_path / "other" / "a (1).csv", FIXED)) == ExampleCounts(4, updated=1, known=3)
    assert held(project) == FIXED
    assert add(project, table(tmp_path / "other" / "a (1).csv", NEXT)) == ExampleCounts(2, added=2)
    assert held(project) == sorted(FIXED + NEXT)


def test_a_page_that_moves_to_another_folder_takes_its_example_along(project, tmp_path):
    for name, text, label in FIXED:
        (folder := tmp_path / "help" / label).mkdir(parents=True, exist_ok=True)
        (folder / f"page-{name}.txt").write_text(text)
    add(project, tmp_path / "help")
    (tmp_path / "help/Kitchen/page-2.txt").rename(tmp_path / "help/Garden/page-2.txt")
    assert add(project, (tmp_path / "help").rename(tmp_path / "manual")) == ExampleCounts(4, updated=1, known=3)
    assert sorted(each[1:] for each in held(project)) == sorted(
        [*(e[1:] for e in FIXED if e[0] != "2"), (FIXED[1][1], "Garden")]
    )


def test_a_blanked_label_drops_its_example_which_is_reported_and_can_be_undone(project, tmp_path):
    add(project, table(tmp_path / "a.csv", ROWS))
    blanked = table(tmp_path / "b.csv", [(*ROWS[0][:2], ""), *ROWS[1:]])
    assert add(project, blanked) == ExampleCounts(4, known=3, skipped=1, dropped=1)
    assert (held(project), latest(project).summary) == (ROWS[1:], "Read examples: 1 dropped")
    project.history.undo(latest(project).id)
    assert held(project) == ROWS


def test_an_index_takes_away_only_the_labels_that_it_gave(project, client, unique):
    add(project, records(ROWS[:2]))
    index, documents = unique("shop"), [*({"id": n, "text": text} for n, text, _ in ROWS[:2]), *records(ROWS[2:])]
    for each in documents:
        client.index(index=index, id=each["id"], document=each, refresh=True)
    assert add(project, index=index) == ExampleCounts(4, added=2, skipped=2)
    client.index(index=index, id="3", document={"text": ROWS[2][1]})
    client.index(index=index, id="4", document={"text": "Quite another text", "categories": "Garden"}, refresh=True)
    assert add(project, index=index) == ExampleCounts(4, updated=1, skipped=3, dropped=1)
    assert held(project) == [*ROWS[:2], ("4", "Quite another text", "Garden")]


def test_a_file_of_attributes_and_one_of_concepts_add_up(project, tmp_path):
    add(project, concepts := table(tmp_path / "a.csv", ROWS))
    aspects = [(name, text, "repair" if name < "3" else "") for name, text, _ in ROWS]
    add(project, table(tmp_path / "b.csv", aspects, "id,text,attribute"))
    add(project, concepts)
    assert (held(project), project.examples.by_attribute()) == (ROWS, {"repair": 2})
    add(project, records(ROWS[:1])[0] | {"attribute": None})
    assert project.examples.by_attribute() == {"repair": 1}


def test_rows_without_any_text_are_skipped_and_make_no_concept(project):
    empty = records([("5", " \t", "Attic"), ("6", "<p>&nbsp;</p>", "Attic"), ("7", "", "Attic")])
    assert add(project, records(ROWS) + empty) == ExampleCounts(7, added=4, skipped=3)
    assert "attic" not in project.concepts.taxonomy()
    with pytest.raises(InputError, match="no example has any text"):
        add(project, empty)


def test_a_replacement_is_refused_if_most_rows_are_bad_and_otherwise_reported_and_undoable(
    project, cli, tmp_path, monkeypatch
):
    monkeypatch.setattr(journal, "_PART_BYTES", 100)
    add(project, records(ROWS), calibrate=records([("9", "Raking leaves", "Garden")]))
    before = held(project)
    with pytest.raises(InputError, match="only 1 of the 100 records"):
        add(project, records(NEXT[:1]) + [{"text": f"Row {n}"} for n in range(99)], replace_all=True)
    assert held(project) == before
    told = cli(project, "train", "--replace", write_lines(tmp_path / "next.jsonl", records(NEXT))).stdout
    assert "Dropped 4 earlier examples" in told
    assert held(project) == [*NEXT, ("9", "Raking leaves", "Garden")]
    project.history.undo(project.history.entries(words="dropped").items[0].id)
    assert held(project) == before


def test_calibrating_on_the_examples_themselves_is_refused(project):
    with pytest.raises(InputError, match="4 of the 4 examples to train on"):
        project.train(records(ROWS), calibrate=records(ROWS))
    assert (held(project), project.workspace.models.publication()) == ([], None)
    add(project, records(ROWS))
    with pytest.raises(InputError, match="4 of the 4 examples to train on"):
        project.train(calibrate=records(ROWS))
    add(project, calibrate=records(ROWS[:1]))
    assert sorted(each.origin for each in project.examples.all()) == ["calibration", "data", "data", "data"]


def test_undoing_an_upload_takes_its_concepts_and_its_examples_together(project):
    add(project, records(ROWS))
    project.history.undo(latest(project).id)
    assert (len(project.concepts.taxonomy()), project.examples.given()) == (0, {})


def test_a_concept_that_has_been_put_to_use_is_not_undone(project):
    project.concepts.add("Garden")
    added = latest(project)
    add(project, records(ROWS[2:]))
    with pytest.raises(ConflictError, match='remove "Garden", and leave 2 of the examples'):
        project.history.undo(added.id)
    project.history.undo(latest(project).id)
    project.rules.add("lawn", concept="Garden")
    with pytest.raises(ConflictError, match="1 of the rules"):
        project.history.undo(added.id)
    project.history.undo(latest(project).id)
    project.history.undo(added.id)
    assert len(project.concepts.taxonomy()) == 0


def test_a_file_that_is_read_again_after_a_merge_changes_nothing_so_the_merge_can_be_undone(project):
    add(project, records(ROWS))
    project.concepts.merge("Garden", "Kitchen")
    merge = project.history.entries().items[0]
    assert add(project, records(ROWS)) == ExampleCounts(read=4, known=4)
    project.history.undo(merge.id)
    assert held(project) == ROWS
