from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from rubricator.core.documents import Origin
from rubricator.core.paging import Page
from rubricator.workflows.editing.configuring import add_examples
from rubricator.workflows.reading import Tally
from rubricator.workflows.uploads import ExampleCounts
from rubricator_admin.access import project, workspace
from rubricator_admin.pages.api.routing import Resource
from rubricator_admin.pages.api.shapes import MAX_BATCH_BYTES, ConceptName, Given, Paged, Record, check_nesting, shown

routes = Resource("Examples", "The labelled documents that models learn from.")

MAX_EXAMPLES_AT_ONCE = 10_000


class ExampleOptions(Paged, kw_only=True):
    concept: ConceptName | None = None


class NewExamples(Given, kw_only=True):
    """Each is a document with `categories`, a list of paths of labels, and perhaps an `attribute`."""

    examples: Annotated[list[Record], Meta(min_length=1, max_length=MAX_EXAMPLES_AT_ONCE)]


@dataclass(frozen=True, slots=True)
class ShownExample:
    """Two examples may have one `id`, but not one `key`."""

    key: str
    id: str
    title: str
    text: str
    concepts: tuple[str, ...]
    attribute: str | None
    origin: Origin


@routes.get("/examples", "editor")
def list_examples(query: ExampleOptions) -> Page[ShownExample]:
    """All examples, or those at one concept."""
    if query.concept:
        page = project().examples.of(query.concept, **query.window())
    else:
        page = query.cut(project().examples.all())
    return Page(page.total, tuple(shown(ShownExample, each) for each in page.items))


@routes.post("/examples", "editor", max_bytes=MAX_BATCH_BYTES)
def add_labelled_documents(body: NewExamples) -> ExampleCounts:
    """Add examples, and any concepts that they name.

    If one record is bad, none is stored.
    """
    check_nesting(body.examples)
    return add_examples(workspace(), project().fields(), Tally.strict(), inputs=body.examples)


@routes.delete("/examples/<key>", "editor")
def remove_example(key: str) -> None:
    """Remove an example."""
    project().examples.remove(key)
