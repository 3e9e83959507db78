import subprocess
import sys

import numpy as np

from rubricator.core.documents import Document
from rubricator.core.encoder import text_of

TEXTS = ["", "a", "The dishwasher leaks.", "Grüße aus 東京 🙂", "half a pair \ud83d", "\x00", "so many words " * 5000]


def test_a_text_has_the_same_vector_alone_as_in_any_batch(encoder):
    batch = TEXTS + [f"request {n} " + "and more " * n for n in range(40)]
    alone = np.vstack([encoder.encode([text]) for text in batch])
    assert encoder.encode(batch).tobytes() == alone.tobytes()
    assert encoder.encode(batch[::-1])[::-1].tobytes() == alone.tobytes()


def test_any_text_gets_a_vector_of_unit_length(encoder):
    assert np.allclose(np.linalg.norm(encoder.encode(TEXTS), axis=1), 1, atol=1e-3)
    assert encoder.encode([]).shape == (0, 384)


def test_texts_that_mean_the_same_are_near_without_a_word_in_common(encoder):
    concepts = encoder.encode(["physician", "automobile repair", "weather forecast"])
    texts = encoder.encode(["I need a doctor", "my car broke down", "will it rain tomorrow"])
    assert (texts @ concepts.T).argmax(axis=1).tolist() == [0, 1, 2]


def test_the_encoder_reads_the_title_and_the_text_without_markup():
    page = f"<style>{'p {margin: 0} ' * 1000}</style><p>Salt &amp; pepper</p>"
    assert text_of(Document("1", " Mills ", page)) == "Mills\nSalt & pepper"


def test_the_runtime_starts_with_its_telemetry_off(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    code = "import os, sys, rubricator.encoders\n"
    code += "print(os.getenv('ORT_DISABLE_TELEMETRY'), 'onnxruntime' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "1 False\n"
