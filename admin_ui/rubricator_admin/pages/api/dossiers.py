import datetime
from dataclasses import dataclass
from typing import Annotated

from werkzeug import Response

from rubricator.core.dossiers.consolidation import Consolidation
from rubricator.core.dossiers.dossier import Dossier, Folder, Query
from rubricator.core.dossiers.notes import Sharing
from rubricator.core.paging import Page
from rubricator.formats.dossiers import FORMATS
from rubricator.workflows.readers.dossiers import Opened, heading_revision
from rubricator_admin.access import attached_indices
from rubricator_admin.pages.api.routing import Resource
from rubricator_admin.pages.api.shapes import Given, InIndex, Name, Paged, Revision, Text, one_of, shown
from rubricator_admin.reading import desk, dossier_download, find_dossier

routes = Resource("Dossiers", "Your files of documents, and those shared with you.")


class DossierOptions(Paged, kw_only=True):
    index: Name | None = None


class NewDossier(InIndex, kw_only=True):
    title: Name
    description: Text = ""


class DossierHeading(Given, kw_only=True):
    title: Name | None = None
    description: Text | None = None
    revision: Revision


class Shared(Given, kw_only=True):
    sharing: Sharing
    team: Name | None = None


class DossierFormat(Given, kw_only=True):
    format: Annotated[str, one_of(FORMATS)] = "html"


@dataclass(frozen=True, slots=True)
class ListedDossier:
    """`revision` is that of the title and the description."""

    id: str
    title: str
    description: str
    index: str
    owner: str
    sharing: Sharing
    team: str | None
    changed: datetime.datetime
    size: int
    revision: str


@dataclass(frozen=True, slots=True, kw_only=True)
class RememberedSearch(Query):
    id: str


@dataclass(frozen=True, slots=True)
class ShownDossier(ListedDossier):
    folders: tuple[Folder, ...]
    searches: tuple[RememberedSearch, ...]


@routes.get("/dossiers", "reader")
def list_dossiers(query: DossierOptions) -> Page[ListedDossier]:
    """The dossiers that you may read, the latest changed first."""
    found = (each for each in desk().dossiers.all(query.index) if each.index in attached_indices())
    return query.cut([shown(ListedDossier, each, revision=heading_revision(each)) for each in found])


@routes.post("/dossiers", "reader", status=201)
def create_dossier(body: NewDossier) -> ShownDossier:
    """Start a private dossier."""
    return show(desk().dossiers.create(body.title, body.attached(), body.description))


@routes.get("/dossiers/<dossier>", "reader")
def get_dossier(dossier: str) -> ShownDossier:
    """A dossier as it is arranged."""
    return show(find_dossier(dossier))


@routes.patch("/dossiers/<dossier>", "reader")
def describe_dossier(dossier: str, body: DossierHeading) -> ShownDossier:
    """Change the title or the description."""
    return show(desk().dossiers.describe(find_dossier(dossier).id, **body.values("revision"), seen=body.revision))


@routes.delete("/dossiers/<dossier>", "reader")
def delete_dossier(dossier: str) -> None:
    """Delete a dossier of your own."""
    desk().dossiers.delete(find_dossier(dossier).id)


@routes.put("/dossiers/<dossier>/sharing", "reader")
def share_dossier(dossier: str, body: Shared) -> ShownDossier:
    """Share a dossier of your own, or make it private.

    The team may change it. Shared with everyone, the others may only read it.
    """
    return show(desk().dossiers.share(find_dossier(dossier).id, body.sharing, body.team))


@routes.get("/dossiers/<dossier>/view", "reader")
def consolidate_dossier(dossier: str) -> Consolidation:
    """Each document with what amends, corrects or repeals it."""
    return desk().dossiers.consolidate(find_dossier(dossier).id)


@routes.post("/dossiers/<dossier>/visit", "reader")
def visit_dossier(dossier: str) -> Opened:
    """The consolidated view, with the notes and what is new since your last visit."""
    return desk().dossiers.open(find_dossier(dossier).id)


@routes.post("/dossiers/<dossier>/seen", "reader")
def mark_dossier_seen(dossier: str) -> None:
    """Clear the news that your last visit showed."""
    desk().dossiers.mark_seen(find_dossier(dossier).id)


@routes.get("/dossiers/<dossier>/export", "reader", media=[each.media_type for each in FORMATS.values()])
def export_dossier(dossier: str, query: DossierFormat) -> Response:
    """The consolidated view as a file, without notes."""
    return dossier_download(dossier, query.format)


def show(dossier: Dossier) -> ShownDossier:
    searches = tuple(shown(RememberedSearch, each, id=each.key) for each in dossier.queries)
    return shown(ShownDossier, dossier, revision=heading_revision(dossier), searches=searches)
