"""Classifying without writing anything."""

from collections.abc import Iterator
from dataclasses import dataclass

from rubricator.core.documents import Fields
from rubricator.core.model import Explanation
from rubricator.core.rubric import Rubric
from rubricator.workflows.annotating import Annotator
from rubricator.workflows.reading import Input, Tally, batches, read


@dataclass(frozen=True, slots=True)
class Classified:
    id: str
    rubric: Rubric
    explanation: Explanation | None = None


def classify(
    annotator: Annotator, inputs: Input, fields: Fields, tally: Tally, *, explain: bool, index: str | None = None
) -> Iterator[Classified]:
    for batch in batches((found.document for found in read(inputs, fields, tally)), lambda document: document):
        explanations = annotator.explanations(batch) if explain else [None] * len(batch)
        for document, rubric, explanation in zip(batch, annotator.rubrics(batch, index), explanations, strict=True):
            yield Classified(document.id, rubric, explanation)
