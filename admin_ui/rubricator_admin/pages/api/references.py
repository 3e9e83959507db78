import datetime

from rubricator.core.links.link import Link, Relation
from rubricator.workflows.readers.references import DocumentLinks
from rubricator_admin.access import project
from rubricator_admin.pages.api.routing import Resource
from rubricator_admin.pages.api.shapes import Name, OneDocument, Text, shown

routes = Resource("References", "What a document cites, amends, repeals or corrects, and what does so to it.")


class OneLink(OneDocument, kw_only=True):
    relation: Relation
    target: Name


class NewLink(OneLink, kw_only=True):
    """`target` is a document's id, or the citation of an EU act."""

    sentence: Text = ""
    partial: bool = False
    effective: datetime.date | None = None
    deferred: bool = False


@routes.get("/references", "reader")
def get_references(query: OneDocument) -> DocumentLinks:
    """The links from and to a document."""
    return project().references.of(query.attached(), query.document)


@routes.put("/references", "editor")
def add_reference(body: NewLink) -> Link:
    """Add a link, or correct the one with this relation and target."""
    return project().references.add(body.attached(), body.document, shown(Link, body))


@routes.delete("/references", "editor")
def reject_reference(query: OneLink) -> None:
    """Reject a link."""
    project().references.reject(query.attached(), query.document, query.relation, query.target)
