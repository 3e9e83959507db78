from rubricator.core.paging import Page
from rubricator.workflows.history import Undone
from rubricator.workflows.journal import Entry
from rubricator_admin.access import project
from rubricator_admin.pages.api.routing import Resource
from rubricator_admin.pages.api.shapes import Name, Paged, Words

routes = Resource("History", "Who changed what.")


class HistoryOptions(Paged, kw_only=True):
    q: Words = ""
    author: Name | None = None


@routes.get("/history", "editor")
def list_history(query: HistoryOptions) -> Page[Entry]:
    """The editors' changes, the latest first."""
    return project().history.entries(author=query.author, words=query.q, **query.window())


@routes.post("/history/<entry>/undo", "editor")
def undo(entry: str) -> Undone:
    """Undo a change.

    If a later change builds on it, you get 409.
    """
    return project().history.undo(entry)
