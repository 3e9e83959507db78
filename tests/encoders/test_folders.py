import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import snapshot_download

from rubricator.encoders import ENGLISH, OnnxEncoder, fetch
from rubricator.encoders.fetching import REVISIONS
from rubricator.errors import InputError


@pytest.fixture
def folder(bundle, tmp_path):
    """The default encoder's files, with the weights linked and not copied."""
    source = snapshot_download(ENGLISH, revision=REVISIONS[ENGLISH], allow_patterns="*.json", local_files_only=True)
    copy = shutil.copytree(source, tmp_path / "my encoder", ignore=shutil.ignore_patterns("*.safetensors", "onnx"))
    (copy / "model.safetensors").symlink_to(Path(source, "model.safetensors").resolve())
    return copy


def test_a_folder_gives_the_same_encoder_as_the_hub(folder, bundle):
    assert fetch(str(folder)).info.digest == bundle.info.digest


def test_a_folder_of_onnx_is_run_with_its_own_pooling_prefix_and_length(folder, bundle, encoder):
    (folder / "model.safetensors").unlink()
    (folder / "model.onnx").write_bytes(bundle.parts["graph"])
    (folder / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": 5}))
    (folder / "config_sentence_transformers.json").write_text(json.dumps({"prompts": {"query": "about "}}))
    short = OnnxEncoder(fetch(str(folder)))
    assert np.array_equal(short.encode(["heavy rain and snow"]), encoder.encode(["about heavy rain"]))

    (folder / "1_Pooling/config.json").write_text(json.dumps({"pooling_mode_cls_token": True}))
    first_token = OnnxEncoder(fetch(str(folder)))
    assert not np.allclose(first_token.encode(["rain"]), short.encode(["rain"]), atol=0.01)
    assert len({first_token.info.digest, short.info.digest, bundle.info.digest}) == 3


@pytest.mark.parametrize(
    ("gone", "written", "cause"),
    [
        ("model.safetensors", "pytorch_model.bin", "pickled ones are not safe"),
        ("model.safetensors", "model.safetensors", "cannot be run"),
        ("model.safetensors", "model.onnx", "cannot be run"),
        ("tokenizer.json", "vocab.txt", "no tokenizer.json"),
        ("config.json", "config.json", "config.json cannot be read"),
    ],
)
def test_a_folder_that_cannot_be_used_is_refused_with_the_cause(folder, gone, written, cause):
    (folder / gone).unlink()
    (folder / written).write_text("version 1 of a pointer to a large file")
    with pytest.raises(InputError, match=cause):
        fetch(str(folder))
