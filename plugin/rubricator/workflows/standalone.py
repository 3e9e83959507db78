"""Classifying by a model file, with no engine."""

import os
from collections.abc import Iterator
from typing import Any

from rubricator.core.documents import Fields
from rubricator.core.model import Model
from rubricator.core.rubric import Rubric
from rubricator.formats.model_files import ModelFile, model_file_bytes, read_model_file
from rubricator.workflows.annotating import ModelAnnotator
from rubricator.workflows.classifying import Classified, classify
from rubricator.workflows.encoding import StoredEncoder
from rubricator.workflows.reading import Input, Tally

_received: dict[str, "Classifier"] = {}
"""The last one that was unpickled in this process, by its model's id."""


def unpacked(content: ModelFile) -> Model:
    info = content.packed.encoder
    return Model.unpack(content.packed, StoredEncoder({info.digest: content.encoder}, info) if info else None)


class Classifier:
    """The model of a file that `models export` wrote, given by its path or as bytes. Threads may share it.

    It is pickled with all of the model, and a process that receives it again and again loads it once.
    """

    def __init__(self, source: str | os.PathLike[str] | bytes) -> None:
        self._content = read_model_file(source)
        self._model = unpacked(self._content)

    def __reduce__(self) -> tuple[Any, ...]:
        return _receive, (self._model.id, model_file_bytes(self._content))

    def model(self) -> Model:
        return self._model

    def fields(self) -> Fields:
        """Where the model's examples kept their parts."""
        return self._model.settings.fields

    def classify(
        self,
        inputs: Input,
        *,
        fields: Fields | None = None,
        strategy: str | None = None,
        error_rate: float | None = None,
        explain: bool = False,
        tally: Tally | None = None,
    ) -> Iterator[Classified]:
        """Each document's rubric, in order, as `Project.classify` gives it."""
        annotator = ModelAnnotator(self._model, strategy=strategy, error_rate=error_rate)
        return classify(annotator, inputs, fields or self.fields(), tally or Tally.strict(), explain=explain)

    def classify_text(self, text: str, title: str = "") -> Rubric:
        return next(self.classify([{"title": title, "text": text}], fields=Fields())).rubric


def _receive(model_id: str, data: bytes) -> Classifier:
    if (classifier := _received.get(model_id)) is None:
        _received.clear()
        classifier = _received[model_id] = Classifier(data)
    return classifier
