"""Measuring a model on labelled documents."""

from rubricator.core.documents import Fields
from rubricator.core.evaluation.judge import Evaluation, Judge, LabelledDocument
from rubricator.core.taxonomy.concepts import fold_label
from rubricator.errors import Hint, InputError
from rubricator.workflows.editing.renames import AttributeNames, renamed_attributes
from rubricator.workflows.examples import Examples
from rubricator.workflows.reading import Input, Tally, batches, read
from rubricator.workflows.uploads import labelled
from rubricator.workflows.workspace import Workspace


def evaluate(workspace: Workspace, judge: Judge, inputs: Input, fields: Fields, tally: Tally) -> Evaluation:
    trained_on = workspace.models.snapshot(judge.model.id).examples
    found = labelled(read(inputs, fields, tally), fields, judge.model.taxonomy, tally, judge.model.value_paths)
    known = {fold_label(name): name for name in judge.model.attributes.attributes}
    in_model = AttributeNames.of(workspace, judge.model).in_model
    former = renamed_attributes(workspace)
    today = {fold_label(name): name for name in former.values()} | former
    names = known | {old: name for old, new in today.items() if (name := in_model(new) or "") in known.values()}
    cases = seen = 0
    for batch in batches(found, lambda item: item.example.document):
        attributes = (name and names.get(fold_label(name), name) for name in (item.example.attribute for item in batch))
        judge.add(
            [
                LabelledDocument(item.example.document, item.paths, name)
                for item, name in zip(batch, attributes, strict=True)
            ]
        )
        cases += len(batch)
        seen += sum(item.example.key in trained_on for item in batch)
    if not cases and tally.rejected:
        raise InputError("no record could be used, so nothing was measured")
    if not cases:
        raise InputError(
            f'no record has a label in "{fields.categories}"', Hint("name the field", options=("category-field",))
        )
    if workspace.models.info(judge.model.id).imported_from:
        return judge.evaluation((each.concept for each in judge.model.filer.record.concepts), seen)
    return judge.evaluation(Examples(workspace).by_concept(), seen)
