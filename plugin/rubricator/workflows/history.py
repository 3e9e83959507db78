"""Reading the history, and undoing a change all the way to the documents."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from rubricator.core.paging import Page
from rubricator.errors import ConflictError, RubricatorError
from rubricator.store.attachments import ATTACHMENTS, CORRECTIONS
from rubricator.store.scrolling import Json
from rubricator.workflows.journal import HISTORY, Entry, Journal
from rubricator.workflows.worker import Indices
from rubricator.workflows.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Undone:
    """`delayed` says why a corrected document has not followed yet."""

    summary: str
    delayed: str | None = None


class History:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._entries = workspace.collection(HISTORY)

    def entries(self, *, author: str | None = None, words: str = "", size: int = 50, offset: int = 0) -> Page[Entry]:
        """The latest first."""
        filters: list[Json] = [{"term": {"author": author}}] if author is not None else []
        if words.strip():
            filters.append({"match": {"summary": {"query": words[:1000], "operator": "and"}}})
        latest = [{field: {"order": "desc", "unmapped_type": "long"}} for field in ("at", "_seq_no")]
        return self._entries.page({"bool": {"filter": filters}}, sort=latest, size=size, offset=offset)

    def get(self, entry_id: str) -> Entry | None:
        return self._entries.get(entry_id) if entry_id else None

    def authors(self) -> list[str]:
        return sorted(filter(None, self._entries.tally("author")))

    def undo(self, entry_id: str) -> Undone:
        entry = self.get(entry_id)
        if entry and entry.undone:
            raise ConflictError(f"this has been undone already: {entry.summary}")
        touched = defaultdict(set)
        for edit in Journal(self._workspace).undo(entry_id):
            if edit.kind == CORRECTIONS.name:
                correction = edit.after or edit.before
                touched[correction["index"]].add(correction["id"])
        attached = self._workspace.collection(ATTACHMENTS).get_many(list(touched))
        delays = [refile(self._workspace, index, touched[index]) for index in attached]
        return Undone(entry.summary if entry else "", next(filter(None, delays), None))


def refile(workspace: Workspace, index: str, ids: Iterable[str]) -> str | None:
    """Bring stored corrections to their documents now, or say why not. A worker does it later in any case."""
    try:
        counts = Indices(workspace).reannotate(index, ids)
    except RubricatorError as error:
        return error.plain
    if counts.left_alone or counts.failed:
        return "it cannot be rewritten safely, and the project's status says why"
    return "another program keeps changing it" if counts.overtaken else None
