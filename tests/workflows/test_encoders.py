"""How a project gets, keeps and gives up its encoder."""

import os
import subprocess
import sys

import pytest

from rubricator import sample
from rubricator.encoders import ENGLISH, MULTILINGUAL, FetchError, fetch
from rubricator.errors import DamagedModelError, InputError
from rubricator.project import Project
from rubricator.store.collection import plain_kind
from rubricator.store.kinds import SETTINGS, SETTINGS_KEY
from rubricator.workflows import teachers
from rubricator.workflows.encoding import CachingEncoder
from support.projects import write_lines
from support.sites import Site

TEXTS = [{"id": n, "text": text} for n, text in enumerate(["my car broke down", "I need a doctor", "will it rain"])]


class Hub:
    """The real encoder behind a line that can be cut."""

    def __init__(self, bundle):
        self.bundle, self.reachable, self.asked = bundle, True, []

    def __call__(self, source):
        self.asked.append(source)
        if not self.reachable:
            raise FetchError(f'the encoder "{source}" cannot be fetched (no route)')
        return self.bundle if source == ENGLISH else fetch(source)


@pytest.fixture
def hub(bundle, default_encoder, monkeypatch):
    monkeypatch.setattr(teachers, "fetch", hub := Hub(bundle))
    return hub


@pytest.fixture
def project(project, hub, tmp_path):
    paths = [{"path": [label]} for label in ("Vehicles", "Medicine", "Weather")]
    project.concepts.import_file(write_lines(tmp_path / "concepts.jsonl", paths))
    return project


def stored(project, kind):
    return project.workspace.collection(plain_kind(kind))


def test_one_fetch_serves_every_later_model_and_a_restored_project(project, hub, encoder, unique, tmp_path):
    first = project.train(unlabelled=TEXTS)
    assert (first.teaching.encoder, first.teaching.unlabelled, first.examples) == (ENGLISH, 3, 0)
    hub.reachable = False
    project.concepts.edit("Weather", definition="Rain, snow and sunshine.")
    second = project.train()
    assert second.model != first.model
    assert second.teaching.unlabelled == 3
    assert stored(project, "assets").count() == 2

    project.backup(tmp_path / "backup")
    restored = Project(project.client, unique("restored"))
    restored.restore(tmp_path / "backup")
    assert restored.workspace.model().encoder.encode(["hail"]).tobytes() == encoder.encode(["hail"]).tobytes()
    assert restored.train().model == second.model
    assert hub.asked == [ENGLISH]


def test_without_the_hub_training_says_so_uses_words_and_tries_again(project, hub, cli):
    hub.reachable = False
    result = cli(project, "train")
    assert result.exit_code == 0
    assert "uses words alone" in result.stderr
    assert project.workspace.model().encoder is None
    editor = Site(project).signed_in("editor")
    assert "could not be fetched" in cli(project, "status").stdout
    assert "could not be fetched" in editor.get("/publish/").text
    hub.reachable = True
    assert project.train(error_rate=0.1).teaching.encoder == ENGLISH
    assert not project.indices.status().lacks_encoder
    assert "could not be fetched" not in editor.get("/publish/").text
    assert project.workspace.model().encoder.info == hub.bundle.info


def test_a_project_never_loses_its_encoder_unasked(project, hub):
    model = project.train().model
    hub.reachable = False
    with pytest.raises(FetchError, match="nothing was trained"):
        project.train(language="de")
    assert hub.asked[-1] == MULTILINGUAL
    assert (project.settings.language, project.workspace.published_id()) == ("en", model)

    parts = stored(project, "parts")
    parts.delete(next(key for key in parts.keys() if ":graph:" in key))  # noqa: SIM118
    with pytest.raises(DamagedModelError, match="stored encoder"):
        Project(project.client, project.name).workspace.model().encoder.encode(["hail"])
    with pytest.raises(FetchError):
        project.train()
    hub.reachable = True
    assert project.train().model == model
    assert Project(project.client, project.name).workspace.model().encoder.encode(["hail"]).any()


def test_an_encoder_that_no_kept_model_uses_is_pruned(project, monkeypatch):
    monkeypatch.setattr("rubricator.store.models.KEPT_MODELS", 1)
    project.train(unlabelled=TEXTS)
    model = project.train(encoder="none", unlabelled="none", force=True).model
    assert project.settings.encoder == "none"
    assert stored(project, "assets").count() == stored(project, "vectors").count() == 0
    assert set(stored(project, "parts").tally("model")) == {model}


def test_a_project_trained_before_there_were_encoders_keeps_to_words(project, hub):
    project.train(encoder="none")
    settings = project.workspace.collection(SETTINGS)
    old = {name: value for name, value in stored(project, "settings").get(SETTINGS_KEY).items() if name != "encoder"}
    stored(project, "settings").write([(SETTINGS_KEY, old)])
    assert project.settings.encoder == "none"
    settings.delete(SETTINGS_KEY)
    assert project.train().teaching.encoder is None
    assert hub.asked == []


def test_a_misnamed_encoder_or_a_file_without_text_changes_nothing(project, tmp_path):
    with pytest.raises(InputError, match="neither a folder nor"):
        project.train(sample.EXAMPLES, encoder=tmp_path / "absent")
    with pytest.raises(InputError, match="no unlabelled document has any text"):
        project.train(sample.EXAMPLES, unlabelled=[{"id": 1, "price": 5}])
    assert (project.settings.encoder, len(project.concepts.taxonomy())) == ("auto", 3)


def test_the_attached_indices_teach_by_default_and_a_lost_one_is_named(project, unique):
    project.train()
    kept, lost = unique("kept"), unique("lost")
    project.ingest(TEXTS, kept)
    project.ingest([{"id": "x", "text": "a flat tyre"}], lost)
    project.client.indices.delete(index=lost)
    report = project.train()
    assert (report.teaching.unlabelled, report.examples) == (3, 0)
    assert lost in report.teaching.notices[0]
    assert project.train(unlabelled="none").teaching.unlabelled == 0


def test_only_new_texts_are_encoded_and_cached_vectors_equal_fresh_ones(project, encoder):
    def run(texts):
        shares = []
        caching = CachingEncoder(encoder, project.workspace.models.vectors, lambda step, share: shares.append(share))
        assert caching.encode(texts).tobytes() == encoder.encode(texts).tobytes()
        caching.settle()
        return caching.encoded, shares

    assert run(["rain", "snow", "rain"]) == (2, [0])
    assert run(["snow", "hail", "rain"]) == (1, [0])
    assert run(["hail"]) == (0, [])


def test_importing_rubricator_loads_none_of_the_encoders_libraries():
    heavy = {"huggingface_hub", "onnx", "onnxruntime", "tokenizers", "torch"}
    code = f"import sys, rubricator.cli, rubricator.project; print(sorted({heavy} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", code], env=os.environ, text=True) == "[]\n"
