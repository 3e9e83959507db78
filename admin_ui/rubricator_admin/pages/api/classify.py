from typing import Annotated

from msgspec import Meta

from rubricator.core.documents import values_at
from rubricator.core.model import STRATEGIES
from rubricator.errors import InputError
from rubricator.workflows import classifying
from rubricator.workflows.annotating import Annotator
from rubricator.workflows.classifying import Classified
from rubricator.workflows.reading import Tally
from rubricator_admin.access import project, workspace
from rubricator_admin.pages.api.routing import Resource
from rubricator_admin.pages.api.shapes import MAX_BATCH_BYTES, Given, Name, Rate, Record, check_nesting, editors_only

routes = Resource("Classifying", "Rubrics for documents that you index yourself.")

_MOST_DOCUMENTS = 1000
Batch = Annotated[list[Record], Meta(max_length=_MOST_DOCUMENTS)]


class ClassifyOptions(Given, kw_only=True):
    index: Annotated[Name, Meta(description="The attached index that the documents are bound for.")] | None = None
    strategy: Annotated[Name, Meta(examples=list(STRATEGIES))] | None = None
    error_rate: Rate | None = None
    explain: bool = False
    model: Annotated[Name, Meta(description="A kept model, in place of the published one.")] | None = None


@routes.post("/classify", "reader", max_bytes=MAX_BATCH_BYTES)
def classify(query: ClassifyOptions, body: Record | Batch) -> Classified | list[Classified]:
    """Give a document, or each of a list, its rubric.

    Nothing is written. With an `index`, its field names and its editors' corrections apply.
    `explain` and `model` are for editors.
    """
    if query.explain or query.model:
        editors_only("`explain`" if query.explain else "`model`")
    records = body if isinstance(body, list) else [body]
    fields = project().fields(query.index)
    check_nesting(records)
    names = (fields.title, *fields.text)
    if records and not any(True for record in records for name in names for _ in values_at(record, name)):
        listed = " or ".join(f'"{name}"' for name in names)
        raise InputError(f"no document has {listed}: send one document as an object, or several as a list")
    annotator = Annotator(
        workspace(), workspace().model(query.model), strategy=query.strategy, error_rate=query.error_rate
    )
    results = list(
        classifying.classify(annotator, records, fields, Tally.strict(), explain=query.explain, index=query.index)
    )
    return results if isinstance(body, list) else results[0]
