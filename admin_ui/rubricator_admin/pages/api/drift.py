from typing import Annotated

from msgspec import Meta

from rubricator.core.paging import Page
from rubricator.core.taxonomy.concepts import Concept
from rubricator.store.readings import DriftReading
from rubricator.workflows.editing.proposals import Proposals
from rubricator_admin.access import project
from rubricator_admin.pages.api.routing import Resource
from rubricator_admin.pages.api.shapes import InIndex, Name, Names, whole

routes = Resource("Drift", "How an index's filing changes over time, and concepts for its new topics.")


class AcceptedConcept(InIndex, kw_only=True):
    """`examples` are the ids of documents that you have seen and confirm. No other becomes an example."""

    path: Annotated[tuple[Name, ...], Meta(min_length=1)]
    examples: Names = ()


@routes.get("/status/readings", "editor")
def list_readings(query: InIndex) -> Page[DriftReading]:
    """An index's unfiled share and measured error rate over time, ending now."""
    return whole(project().indices.readings(query.attached()))


@routes.get("/proposals", "editor")
def propose_concepts(query: InIndex) -> Proposals:
    """Concepts for the documents that are unfiled or stop at a parent; without a model, a draft of a taxonomy."""
    return project().proposals(query.attached()).find()


@routes.post("/proposals/accept", "editor", status=201)
def accept_concept(body: AcceptedConcept) -> Concept:
    """Add a proposed concept, with any parent that it lacks.

    If there is a concept at that path, you get 409.
    """
    return project().proposals(body.attached()).accept(body.path, body.examples)
