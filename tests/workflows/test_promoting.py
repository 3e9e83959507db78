"""Moving a model from staging to production by a file, and classifying by that file alone."""

import gzip
import json
import pickle
import runpy
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from rubricator import Classifier, Fields, sample
from rubricator.cli import main
from rubricator.errors import InputError, NotAllowedError, WorseModelError
from rubricator.formats.model_files import read_model_file, write_model_file
from rubricator.project import Project
from rubricator.store import mappings
from rubricator.store.collection import plain_kind
from rubricator.workflows import teachers
from support.projects import json_lines, write_lines

EXAMPLES = json_lines(sample.EXAMPLES.read_text())
FEW = EXAMPLES[::12]
OF_MODELS = {"models", "parts", "centroids", "publication", "drift", "assets", "locks", "history"}


@pytest.fixture(scope="module")
def file(trained, tmp_path_factory):
    trained.models.export(path := tmp_path_factory.mktemp("export") / "help.model")
    return path


def rubrics(classifier):
    return list(classifier.classify(sample.ARTICLES))


def all_but_models(project):
    kinds = mappings.homes().keys() - OF_MODELS
    return {kind: dict(project.workspace.collection(plain_kind(kind)).items()) for kind in kinds}


def with_a_correction(project, index, concept):
    project.ingest([{"id": "1", "text": "It hums"}], index)
    project.review(index).answer([{"id": "1", "categories": [list(project.taxonomy().labels(concept.id))]}])


def filed(project, index):
    project.indices.reannotate(index, ["1"])
    rubric = project.client.get(index=index, id="1")["_source"]["rubric"]
    return rubric["status"], rubric.get("concept")


def test_an_import_changes_nothing_but_the_models_and_can_be_rolled_back(trained, file, project, unique, cli):
    project.concepts.import_file(sample.CONCEPTS)
    own = project.train(FEW, error_rate=0.2).model
    project.accounts.add("ann", "editor")
    with_a_correction(project, index := unique("articles"), ovens := project.concepts.edit("Ovens", label="Cookers"))
    before = all_but_models(project)
    history = set(project.workspace.collection(plain_kind("history")).keys())

    result = cli(project, "models", "import", file)
    assert f"Published the model {trained.model().id}" in result.stdout and "1 renamed" in result.stderr
    assert all_but_models(project) == before
    assert history < set(project.workspace.collection(plain_kind("history")).keys())
    assert rubrics(project) == rubrics(trained)
    assert project.evaluate(FEW).measures == trained.evaluate(FEW).measures
    assert filed(project, index) == ("editor", ovens.id)

    with pytest.raises(WorseModelError, match=rf'imported from "{trained.name}".* without \d+ of its examples'):
        project.train()
    assert project.models.roll_back() == own


def test_a_model_that_would_void_corrections_is_published_only_by_force(file, project, unique):
    project.concepts.import_file(sample.CONCEPTS)
    kettles = project.concepts.add("Whistling kettles", "Kitchen")
    own = project.train(FEW).model
    with_a_correction(project, index := unique("articles"), kettles)
    with pytest.raises(WorseModelError, match=r"Whistling kettles.*filed 1 document"):
        project.models.import_file(file)
    assert project.model().id == own
    assert project.models.import_file(file, force=True).published
    project.models.roll_back()
    assert filed(project, index) == ("editor", kettles.id)


def test_a_model_that_gives_the_same_concept_another_id_is_held_back(trained, file, project, tmp_path):
    path = trained.taxonomy().labels(trained.taxonomy().find("Ovens").id)
    project.concepts.import_file(write_lines(tmp_path / "own.jsonl", [{"id": "C7", "path": path}]))
    with pytest.raises(WorseModelError, match='the one here has "C7"'):
        project.models.import_file(file)
    with pytest.raises(NotAllowedError):
        project.acting_as("ann", "editor").models.import_file(file)


def test_the_encoder_travels_with_the_model_and_no_example_is_quoted(
    project, default_encoder, unique, tmp_path, monkeypatch
):
    fields = Fields(text=("body",))
    examples = [{"id": n, "body": each["text"], "categories": each["categories"]} for n, each in enumerate(FEW)]
    project.train(examples, fields=fields)
    asked = [{"id": "1", "body": "my cooker stays cold"}]
    (staged,) = project.classify(asked, explain=True)
    opening = staged.explanation.concept.meaning.examples[0].opening
    project.models.export(path := tmp_path / "help.model")
    assert opening[:40].encode() not in gzip.decompress(path.read_bytes())

    monkeypatch.delattr(teachers, "fetch")
    production = Project(project.client, unique("production"))
    production.models.import_file(path)
    for elsewhere in (production, Classifier(path)):
        (found,) = elsewhere.classify(asked, explain=True)
        assert found.rubric == staged.rubric
        assert found.explanation.concept.meaning == replace(staged.explanation.concept.meaning, examples=())


def test_a_file_classifies_as_its_project_does_with_no_engine(trained, file, cli, tmp_path):
    nowhere = {"RUBRICATOR_URL": "not a url"}
    alone = CliRunner().invoke(main, ["classify", str(sample.ARTICLES), "--model-file", str(file)], env=nowhere)
    assert (alone.exit_code, alone.stdout) == (0, cli(trained, "classify", sample.ARTICLES).stdout)
    assert cli(trained, "models", "export", "-").stdout_bytes == file.read_bytes()


def test_a_pickled_classifier_needs_no_file_and_is_loaded_once_in_a_process(trained, file):
    pickled = pickle.dumps(Classifier(file.read_bytes()))
    assert pickle.loads(pickled) is pickle.loads(pickled)
    assert rubrics(pickle.loads(pickled)) == rubrics(trained)


def test_excerpts_that_a_models_id_covers_stay_out_of_its_file(file, project, tmp_path):
    content = read_model_file(file)
    packed = replace(content.packed, parts={**content.packed.parts, "neighbours": b'[{"opening": "Dear Ann"}]'})
    stored = project.workspace.models.save(packed, content.snapshot, content.lexicon, (), "ann")
    exported = project.models.export(path := tmp_path / "help.model", stored.id)
    assert b"Dear Ann" not in gzip.decompress(path.read_bytes())
    assert Classifier(path).model().id == exported


def test_the_spark_recipe_leaves_bad_lines_and_a_users_own_field_as_they_came(file):
    recipe = runpy.run_path(Path(__file__).parents[2] / "deploy" / "backfill_spark.py")
    lines = ['{"text": "It will not drain", "price": 1.10}', '{"text": "An essay", "rubric": "Grade it"}', "{"]
    first, *others = recipe["filed"](Classifier(file), lines)
    assert others == lines[1:]
    assert "1.10" in first and json.loads(first)["rubric"]["status"]


def with_header(data, **changes):
    header, _, body = gzip.decompress(data).partition(b"\n")
    return gzip.compress(json.dumps(json.loads(header) | changes).encode() + b"\n" + body, 0)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: b"", "not a model file"),
        (lambda data: b'{"id": 1}\n', "not a model file"),
        (lambda data: gzip.compress(b'{"rubricator_format": 2}\n'), "not a model file"),
        (lambda data: data[: len(data) // 2], "damaged or cut short"),
        (lambda data: data[:-3], "damaged or cut short"),
        (lambda data: data[:-900] + bytes([data[-900] ^ 1]) + data[-899:], "damaged or cut short"),
        (lambda data: with_header(data, model="0" * 12), "damaged or cut short"),
        (lambda data: with_header(data, rubricator_model=99), "upgrade Rubricator"),
        (lambda data: with_header(data, release="99.0.0"), "newer release 99.0.0"),
        (lambda data: with_header(data, size=2**40), "more than the 8 GB"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_and_stores_nothing(file, project, tmp_path, spoil, message):
    (bad := tmp_path / "bad.model").write_bytes(spoil(file.read_bytes()))
    with pytest.raises(InputError, match=message):
        project.models.import_file(bad)
    assert not project.workspace.indices.existing()


def test_an_export_replaces_only_a_model_file(file, tmp_path):
    content = read_model_file(file)
    data = write_lines(tmp_path / "examples.jsonl", FEW)
    with pytest.raises(InputError, match="is not a model file"):
        write_model_file(data, content)
    write_model_file(file, content)
    assert json_lines(data.read_text()) == FEW
