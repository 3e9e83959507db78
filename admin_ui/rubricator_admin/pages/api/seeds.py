from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from rubricator.core.attributes.overview import SeedCandidate
from rubricator.core.paging import Page
from rubricator.workflows.editing.attributes import AttributeUse
from rubricator.workflows.editing.seeds import CandidateAttribute, SeedDocument
from rubricator_admin.access import project
from rubricator_admin.pages.api.routing import Resource
from rubricator_admin.pages.api.shapes import ConceptName, Given, Name, Names, Paged, Size, whole

routes = Resource("Seeds and attributes", "The documents are those of the `index`, and without one the examples.")


class Among(Given, kw_only=True):
    index: Name | None = None


class SeedOptions(Among, kw_only=True):
    size: Size = 20


class SeedDocumentOptions(Paged, kw_only=True):
    index: Name | None = None
    concept: ConceptName


class DiscoveryOptions(Among, kw_only=True):
    concept: ConceptName
    count: Annotated[int, Meta(ge=2, le=50)] | None = None


class AttributeLabels(Among, kw_only=True):
    """A null `attribute` takes the label away. Documents that are no example yet become examples of `concept`."""

    attribute: Name | None
    documents: Names
    concept: ConceptName | None = None


class RenamedAttribute(Given, kw_only=True):
    name: Name
    new_name: Name


@dataclass(frozen=True, slots=True)
class LabelledCount:
    labelled: int


@routes.get("/seeds", "editor")
def rank_seeds(query: SeedOptions) -> Page[SeedCandidate]:
    """The concepts to label next, by how many others each would cover."""
    return whole(project().seeds.rank(index=query.index, limit=query.size))


@routes.get("/seeds/documents", "editor")
def list_seed_documents(query: SeedDocumentOptions) -> Page[SeedDocument]:
    """The documents at and under a concept, with their labels."""
    return query.cut(project().seeds.documents(query.concept, index=query.index))


@routes.get("/seeds/attributes", "editor")
def discover_attributes(query: DiscoveryOptions) -> Page[CandidateAttribute]:
    """The attributes that a concept's documents suggest."""
    return whole(project().seeds.discover(query.concept, index=query.index, count=query.count))


@routes.post("/seeds/labels", "editor")
def label_documents(body: AttributeLabels) -> LabelledCount:
    """Give documents an attribute."""
    return LabelledCount(project().seeds.label(body.attribute, body.documents, index=body.index, concept=body.concept))


@routes.get("/attributes", "editor")
def list_attributes() -> Page[AttributeUse]:
    """The attributes, the commonest first."""
    return whole(project().attributes.all())


@routes.post("/attributes/rename", "editor")
def rename_attribute(body: RenamedAttribute) -> None:
    """Rename an attribute wherever it is named.

    If the new name is taken, the two become one.
    """
    project().attributes.rename(body.name, body.new_name)
