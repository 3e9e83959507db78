"""Classifying without writing anything."""

from collections.abc import Iterator
from itertools import repeat
from operator import attrgetter

from msgspec import Struct

from rubricator.core.documents import Document, Fields
from rubricator.core.model import Explanation
from rubricator.core.rubric import Rubric
from rubricator.parallel import ordered_map
from rubricator.workflows.annotating import ModelAnnotator
from rubricator.workflows.reading import Input, Tally, batches, read


class Classified(Struct, frozen=True):
    id: str
    rubric: Rubric
    explanation: Explanation | None = None


def classify(
    annotator: ModelAnnotator, inputs: Input, fields: Fields, tally: Tally, *, explain: bool, index: str | None = None
) -> Iterator[Classified]:
    def classified(batch: list[Document]) -> list[Classified]:
        explanations = annotator.explanations(batch) if explain else repeat(None)
        return list(map(Classified, [each.id for each in batch], annotator.rubrics(batch, index), explanations))

    documents = map(attrgetter("document"), read(inputs, fields, tally))
    for _, results in ordered_map(classified, batches(documents, lambda document: document), annotator.threads):
        yield from results
    tally.note_fields(annotator.model.value_paths)
