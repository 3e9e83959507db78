"""Answers as records: reading them, and exporting the judgements as examples."""

from collections.abc import Iterator
from typing import Any

from rubricator.core.documents import Fields, Source
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.concepts import format_path
from rubricator.core.taxonomy.reshaping import union
from rubricator.errors import Hint, InputError
from rubricator.formats.labels import Labels
from rubricator.formats.records import Rejection
from rubricator.store.kinds import JUDGEMENTS
from rubricator.workflows.editing.answering import ReviewAnswer
from rubricator.workflows.editing.attributes import Attributes
from rubricator.workflows.editing.drawing import find_subjects
from rubricator.workflows.examples import Examples
from rubricator.workflows.labelling import is_model_labelled, read_labelled, says_nowhere
from rubricator.workflows.reading import Found, Input, Tally, read
from rubricator.workflows.workspace import Workspace

MAX_ANSWERS = 50_000


def read_answers(
    workspace: Workspace, index: str, inputs: Input, tally: Tally, *, model_labelled: bool
) -> list[ReviewAnswer]:
    """An answer never makes a concept. Of two for one document, the later counts."""
    taxonomy, spellings = workspace.taxonomy(), Attributes(workspace).spellings()
    fields = Fields(text=("id", "text"))  # An answer need not repeat its document's text.
    records: list[tuple[Found, Labels]] = []
    for record in read_labelled(read(inputs, fields, tally), fields, taxonomy, tally):
        records.append(record)
        if len(records) > MAX_ANSWERS:
            raise InputError(f"there are more than {MAX_ANSWERS:,} answers", Hint("train on them", command="train"))
    subjects = find_subjects(workspace, index, union(found.document.id for found, _ in records))
    answers: dict[str, ReviewAnswer] = {}
    for found, labels in records:
        name, source = found.document.id, found.document.source
        try:
            if not found.has_id:
                raise InputError('an answer needs the "id" of its document')
            if name not in subjects:
                raise InputError(f'the index "{index}" has no document "{name}"')
            concepts = _concepts(taxonomy, labels, source, (found.fields or fields).categories)
            attribute = labels.attribute and spellings.spell(labels.attribute)
        except InputError as error:
            tally.reject(Rejection(found.location, error.plain))
            continue
        by_model = model_labelled or is_model_labelled(source)
        answers[name] = ReviewAnswer(subjects[name][0], concepts, attribute, model_labelled=by_model)
    return list(answers.values())


def exported(workspace: Workspace, index: str | None = None) -> Iterator[dict[str, Any]]:
    """The judgements that say where a document belongs or name its attribute, the oldest first.

    A model's label for one of your own examples is left out, as it would replace yours.
    """
    taxonomy = workspace.taxonomy()
    judgements = sorted(workspace.collection(JUDGEMENTS).scan(), key=lambda each: (each.at, each.id))
    for each, given in zip(judgements, Examples(workspace).given_for([e.document for e in judgements]), strict=True):
        if index not in (None, each.index) or (each.concepts is None and not each.attribute):
            continue
        if each.model_labelled and given and given.origin != "model":
            continue
        paths = [*map(taxonomy.labels, union(filter(None, map(taxonomy.current, each.concepts or ()))))]
        yield {
            "id": each.id,
            "title": each.title,
            "text": each.text,
            "categories": [list(path) for path in paths] if paths or each.concepts == () else None,
            **({"attribute": each.attribute} if each.attribute else {}),
            "chosen": "random" if each.verdict is not None else each.chosen,
            "model_labelled": each.model_labelled,
            "author": each.author,
            "at": each.at.isoformat(),
        }


def _concepts(taxonomy: Taxonomy, labels: Labels, source: Source, field: str) -> tuple[str, ...] | None:
    if labels.paths:
        if unknown := [path for path in labels.paths if not taxonomy.at(path)]:
            raise InputError(f'there is no concept "{format_path(unknown[0])[:200]}"')
        return union(filter(None, map(taxonomy.at, labels.paths)))
    if source.get(field, "") is None:
        return None
    if says_nowhere(source, field):
        return ()
    raise InputError(f'"{field}" names no concept: write [] if it belongs nowhere, or null if you cannot tell')
