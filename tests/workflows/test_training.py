import gzip
from dataclasses import replace

import pytest

from rubricator import sample
from rubricator.core.documents import Fields
from rubricator.core.taxonomy.concepts import Concept
from rubricator.errors import ConflictError, EngineError, InputError, NotFoundError
from rubricator.project import Project
from rubricator.store.collection import plain_kind
from rubricator.store.connection import Connection, connect
from rubricator.store.kinds import CONCEPTS
from rubricator.store.locks import LOCKS
from rubricator.store.models import KEPT_MODELS
from rubricator.workflows.editing.configuring import change_settings
from rubricator.workflows.reading import Tally
from rubricator.workflows.uploads import ExampleCounts
from support.projects import write_lines

RECORDS = [
    {"id": 1, "text": "The dishwasher leaves plates dirty", "categories": [["Kitchen", "Dishwashers"]]},
    {"id": 2, "text": "The oven bakes bread unevenly", "categories": [["Kitchen", "Ovens"]]},
    {"id": 3, "text": "Planning a kitchen", "categories": [["Kitchen"]]},
    {"id": 4, "text": "Mowing a wet lawn", "categories": [["Garden"], ["Safety"]]},
]


def labels(project):
    taxonomy = project.concepts.taxonomy()
    return sorted((e.id, e.text, [taxonomy[c].label for c in e.concepts]) for e in project.examples.all())


def test_training_twice_on_one_file_adds_nothing_and_gives_the_same_model(project, tmp_path):
    plain = write_lines(tmp_path / "examples.jsonl", RECORDS)
    (tmp_path / "copy.jsonl.gz").write_bytes(gzip.compress(plain.read_bytes()))
    first, second = project.train(plain), project.train(tmp_path / "copy.jsonl.gz")
    assert (first.records, second.records) == (ExampleCounts(4, added=4), ExampleCounts(4, known=4))
    assert (second.model, second.concepts, second.examples, second.changes) == (first.model, 5, 4, ())


def test_a_table_gives_the_same_examples(project, tmp_path):
    (tmp_path / "examples.csv").write_text(
        "id,text,categories\n1,Dirty plates,Kitchen > Dishwashers\n2,Wet lawn,Garden\n"
    )
    project.train(tmp_path / "examples.csv")
    assert labels(project) == [("1", "Dirty plates", ["Dishwashers"]), ("2", "Wet lawn", ["Garden"])]


def test_a_document_listed_once_for_each_label_gets_them_all(project):
    project.train([RECORDS[0], RECORDS[0] | {"categories": [["Safety"]]}])
    assert labels(project)[0][2] == ["Dishwashers", "Safety"]


def test_bad_records_are_reported_and_the_counts_add_up(project, tmp_path):
    file = write_lines(
        tmp_path / "x.jsonl", [*RECORDS, "{oops", {"text": "No label"}, {"text": "x", "categories": [[""]]}]
    )
    rejections = []
    report = project.train(file, tally=Tally(rejections.append))
    assert report.records == ExampleCounts(7, added=4, skipped=1, rejected=2)
    assert [rejection.location.line for rejection in rejections] == [5, 7]


def test_labelled_documents_of_an_index_become_examples_and_the_fields_are_remembered(project, client, unique):
    index = unique("shop")
    for number, (name, path) in enumerate([("Kettle", "Kitchen > Small"), ("Rake", "Garden"), ("Unlabelled", None)]):
        client.index(index=index, id=str(number), document={"about": {"name": name, "shelf": path}}, refresh=True)
    fields = Fields(text=("about.name",), categories="about.shelf")
    assert project.train(index=index, fields=fields).records == ExampleCounts(3, added=2, skipped=1)
    assert labels(project) == [("0", "Kettle", ["Small"]), ("1", "Rake", ["Garden"])]
    assert Project(client, project.name).settings.fields == fields


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"language": "klingon"}, "no stemmer"),
        ({"learner": "oracle"}, "no learner"),
        ({"error_rate": 5}, "between 0 and 1"),
        ({"fields": Fields(categories="topic")}, "--category-field"),
        ({"fields": Fields(text=("body",))}, "--fields"),
        ({"fields": Fields(categories="rubric.lvl1")}, "predictions"),
    ],
)
def test_a_wrong_option_is_named_and_nothing_is_stored(project, options, message):
    with pytest.raises(InputError, match=message):
        project.train(RECORDS, **options)
    assert project.workspace.indices.existing() == []


def test_an_unpublished_model_waits_and_earlier_ones_can_be_restored(project):
    with pytest.raises(NotFoundError, match="no published model"):
        project.classify_text("oven")
    first = project.train(RECORDS[:2]).model
    second = project.train(RECORDS, publish=False)
    assert {each.what: each.count for each in second.changes} == {"concepts added": 2, "examples added": 2}
    assert project.classify_text("oven")["model"] == first
    project.models.publish(second.model)
    assert project.classify_text("oven")["model"] == second.model
    with pytest.raises(ConflictError, match=f"published the model {second.model}"):
        project.models.roll_back(seen=first)
    assert project.models.roll_back() == project.classify_text("oven")["model"] == first


def test_old_models_are_pruned_with_their_centroids_but_never_the_published_one(project, client):
    published = project.train(RECORDS).model
    drafts = [project.train(error_rate=(20 + n) / 100, publish=False).model for n in range(KEPT_MODELS + 1)]
    kept = {published, *drafts[1:]}
    assert {each.info.id for each in project.models.all()} == kept
    for kind in ("centroids", "parts"):
        assert set(project.workspace.collection(plain_kind(kind)).tally("model")) == kept


def test_a_damaged_model_is_never_loaded_and_training_mends_it(project, client):
    model = project.train(RECORDS).model
    centroids = project.workspace.collection(plain_kind("centroids"))
    centroids.delete(centroids.keys()[0])
    with pytest.raises(EngineError, match=f'"{model}" is damaged'):
        Project(client, project.name).classify_text("oven")
    assert project.train().model == Project(client, project.name).classify_text("oven")["model"] == model
    parts = project.workspace.collection(plain_kind("parts"))
    parts.delete(*parts.keys())
    assert project.train().model == Project(client, project.name).classify_text("oven")["model"] == model
    centroids.delete(centroids.keys()[0])
    assert Project(client, project.name).train(error_rate=0.2).published


def test_a_model_is_written_under_the_lock_that_a_backup_takes(project, proxy):
    leases, held = project.workspace.collection(LOCKS), []

    def note(request):
        if b'"parts/' in request.body:
            held.append(bool(lease := leases.get("models")) and lease.until > 0)
        return proxy.forward(request)

    proxy.intercept(note, times=None, path="_bulk")
    Project(connect(Connection(proxy.url)), project.name).train(RECORDS)
    assert set(held) == {True}


def test_settings_that_are_saved_during_a_training_stay(project):
    def meanwhile(step, share):
        if step == "Storing the model":
            change_settings(project.workspace, error_rate=0.2)

    project.train(RECORDS, max_concepts=2, tally=Tally(on_progress=meanwhile))
    assert (project.settings.error_rate, project.settings.max_concepts) == (0.2, 2)


def test_nothing_is_remembered_of_a_deleted_project(project):
    project.concepts.add("Old")
    assert "old" in project.concepts.taxonomy()
    project.delete()
    project.workspace.collection(CONCEPTS).put(Concept("new", "New"))
    assert [each.id for each in project.concepts.taxonomy()] == ["new"]


def test_an_index_is_read_by_its_own_fields_and_the_projects_labels(project, cli, unique):
    project.train([{"text": "Rake", "shelf": "Garden"}], fields=Fields(categories="shelf"))
    project.ingest(
        [{"id": "k", "body": "Kettle", "shelf": "Kitchen"}], index := unique(), fields=Fields(text=("body",))
    )
    assert cli(project, "train", "--index", index).exit_code == 0
    assert ("k", "Kettle", ["Kitchen"]) in labels(project)


def test_a_centroid_is_one_document_with_readable_terms(trained, client):
    query = {"bool": {"filter": [{"term": {"target": "dishwashers"}}, {"term": {"kind": "concept"}}]}}
    (hit,) = client.search(index=f"rubricator.{trained.name}.centroids", query=query)["hits"]["hits"]
    assert any(each["term"].startswith("dishwash") for each in hit["_source"]["top_terms"][:10])


def test_a_new_error_rate_keeps_the_centroids(project):
    project.train(sample.EXAMPLES)
    before = project.workspace.model().pack().centroids
    steps = []
    report = project.train(error_rate=0.2, tally=Tally(on_progress=lambda step, share: steps.append(step)))
    assert report.settings == replace(project.settings, error_rate=0.2)
    assert project.workspace.model().pack().centroids == before
    assert steps == ["Storing the examples", "Storing the model"]


def test_a_first_model_gives_several_concepts_if_most_examples_have_them(project):
    assert project.train(RECORDS[3:]).settings.max_concepts == project.settings.max_concepts == 2
    assert project.train(max_concepts=1).proposed_max_concepts == 2
    assert project.train().settings.max_concepts == 1
    assert project.train(RECORDS).proposed_max_concepts is None


def test_an_index_of_a_newer_format_is_refused(project, client):
    client.indices.create(index=f"rubricator.{project.name}.concepts", mappings={"_meta": {"format": 99}})
    with pytest.raises(EngineError, match="format 99"):
        Project(client, project.name)
