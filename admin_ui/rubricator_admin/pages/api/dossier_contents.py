from typing import Annotated

from msgspec import Meta

from rubricator.core.dossiers.arranging import ORDERS
from rubricator.core.dossiers.dossier import MAX_ENTRIES, MAX_RANK, TOP, Comment
from rubricator.workflows.readers.dossiers import DEFAULT_HITS
from rubricator_admin.pages.api.clusters import Clustered
from rubricator_admin.pages.api.dossiers import ShownDossier, show
from rubricator_admin.pages.api.routing import Resource
from rubricator_admin.pages.api.shapes import (
    MAX_NAME_LENGTH,
    Given,
    Name,
    Names,
    Searched,
    Text,
    one_of,
)
from rubricator_admin.reading import desk, find_dossier

routes = Resource("Dossier contents", "Filling and arranging a dossier. Positions count from 1.")

FolderName = Annotated[str, Meta(max_length=MAX_NAME_LENGTH, description="An empty name means no folder.")]
Position = Annotated[int, Meta(ge=1, le=MAX_ENTRIES)]


class AddedDocuments(Given, kw_only=True):
    documents: Names
    folder: FolderName = TOP


class AddedSearch(Given, kw_only=True):
    query: Searched
    size: Annotated[int, Meta(ge=0, le=MAX_ENTRIES)] = DEFAULT_HITS
    folder: FolderName = TOP


class AddedClusters(Clustered, kw_only=True):
    labels: Names = ()


class OneEntry(Given, kw_only=True):
    document: Name


class MovedEntry(OneEntry, kw_only=True):
    folder: FolderName | None = None
    position: Position | None = None


class RankedEntry(OneEntry, kw_only=True):
    rank: Annotated[int, Meta(ge=0, le=MAX_RANK)]


class NewComment(OneEntry, kw_only=True):
    text: Text


class Order(Given, kw_only=True):
    order: Annotated[str, one_of(ORDERS)]
    folder: FolderName | None = None


class OneFolder(Given, kw_only=True):
    name: Name


class RenamedFolder(OneFolder, kw_only=True):
    new_name: Name


class MovedFolder(OneFolder, kw_only=True):
    position: Position


@routes.post("/dossiers/<dossier>/documents", "reader")
def add_documents(dossier: str, body: AddedDocuments) -> ShownDossier:
    """Add documents."""
    return show(desk().dossiers.add(find_dossier(dossier).id, body.documents, body.folder))


@routes.delete("/dossiers/<dossier>/documents", "reader")
def remove_document(dossier: str, query: OneEntry) -> ShownDossier:
    """Take a document out.

    Adding it again brings back its rank and comments.
    """
    return show(desk().dossiers.remove(find_dossier(dossier).id, query.document))


@routes.post("/dossiers/<dossier>/documents/move", "reader")
def move_document(dossier: str, body: MovedEntry) -> ShownDossier:
    """Move a document to another folder or position."""
    return show(desk().dossiers.move(find_dossier(dossier).id, body.document, body.folder, body.position))


@routes.post("/dossiers/<dossier>/documents/rank", "reader")
def rank_document(dossier: str, body: RankedEntry) -> ShownDossier:
    """Rank a document, or with 0 take its rank away."""
    return show(desk().dossiers.rank(find_dossier(dossier).id, body.document, body.rank))


@routes.post("/dossiers/<dossier>/documents/sort", "reader")
def sort_documents(dossier: str, body: Order) -> ShownDossier:
    """Sort one folder, or all."""
    return show(desk().dossiers.sort(find_dossier(dossier).id, body.order, body.folder))


@routes.post("/dossiers/<dossier>/searches", "reader")
def add_search(dossier: str, body: AddedSearch) -> ShownDossier:
    """Add the best hits of a search, and watch it for news."""
    return show(
        desk().dossiers.add_search(find_dossier(dossier).id, body.query.query(), size=body.size, folder=body.folder)
    )


@routes.delete("/dossiers/<dossier>/searches/<search>", "reader")
def forget_search(dossier: str, search: str) -> ShownDossier:
    """Stop watching a search."""
    return show(desk().dossiers.forget_search(find_dossier(dossier).id, search))


@routes.post("/dossiers/<dossier>/clusters", "reader")
def add_clusters(dossier: str, body: AddedClusters) -> ShownDossier:
    """Add the clusters of a search, each as a folder, and watch it for news.

    Send the request that made the clusters, with the `labels` of those that you want if not all.
    """
    found = find_dossier(dossier)
    return show(desk().dossiers.add_clusters(found.id, body.viewpoint(found.index), body.labels))


@routes.post("/dossiers/<dossier>/comments", "reader", status=201)
def add_comment(dossier: str, body: NewComment) -> Comment:
    """Comment on a document."""
    return desk().dossiers.comment(find_dossier(dossier).id, body.document, body.text)


@routes.delete("/dossiers/<dossier>/comments/<comment>", "reader")
def delete_comment(dossier: str, comment: str, query: OneEntry) -> ShownDossier:
    """Delete a comment."""
    return show(desk().dossiers.delete_comment(find_dossier(dossier).id, query.document, comment))


@routes.post("/dossiers/<dossier>/folders", "reader")
def add_folder(dossier: str, body: OneFolder) -> ShownDossier:
    """Add a folder."""
    return show(desk().dossiers.add_folder(find_dossier(dossier).id, body.name))


@routes.delete("/dossiers/<dossier>/folders", "reader")
def remove_folder(dossier: str, query: OneFolder) -> ShownDossier:
    """Remove a folder, but not its documents."""
    return show(desk().dossiers.remove_folder(find_dossier(dossier).id, query.name))


@routes.post("/dossiers/<dossier>/folders/rename", "reader")
def rename_folder(dossier: str, body: RenamedFolder) -> ShownDossier:
    """Rename a folder."""
    return show(desk().dossiers.rename_folder(find_dossier(dossier).id, body.name, body.new_name))


@routes.post("/dossiers/<dossier>/folders/move", "reader")
def move_folder(dossier: str, body: MovedFolder) -> ShownDossier:
    """Move a folder."""
    return show(desk().dossiers.move_folder(find_dossier(dossier).id, body.name, body.position))
