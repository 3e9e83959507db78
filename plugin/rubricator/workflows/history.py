"""Reading the history, and undoing a change all the way to the documents."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from rubricator.core.paging import Page
from rubricator.errors import ConflictError, RubricatorError
from rubricator.store.attachments import ATTACHMENTS
from rubricator.store.kinds import JUDGEMENTS
from rubricator.store.queries import all_of, field_is, latest_first, words_in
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
        query = all_of(
            None if author is None else field_is("author", author),
            words_in("summary", words) if words.strip() else None,
        )
        return self._entries.page(query, sort=latest_first("at", "_seq_no"), size=size, offset=offset)

    def get(self, entry_id: str) -> Entry | None:
        return self._entries.get(entry_id) if entry_id else None

    def authors(self) -> list[str]:
        return sorted(filter(None, self._entries.tally("author")))

    def undo(self, entry_id: str) -> Undone:
        entry = self.get(entry_id)
        if entry and entry.undone:
            raise ConflictError(f"this has been undone already: {entry.summary}")
        edits = [edit for edit in Journal(self._workspace).undo(entry_id) if edit.kind == JUDGEMENTS.name]
        judged = [(each["index"], each["id"]) for edit in edits for each in (edit.before, edit.after) if each]
        return Undone(entry.summary if entry else "", refile_judged(self._workspace, judged))


def refile_judged(workspace: Workspace, judged: Iterable[tuple[str, str]]) -> str | None:
    """`refile` for pairs of an index and an id. An example has no index, and may be a document of any."""
    ids = defaultdict(set)
    for index, document in judged:
        ids[index].add(document)
    attached = [each.index for each in workspace.collection(ATTACHMENTS).scan()] if ids else []
    delays = [refile(workspace, index, own) for index in attached if (own := ids[index] | ids[""])]
    return next(filter(None, delays), None)


def refile(workspace: Workspace, index: str, ids: Iterable[str]) -> str | None:
    """Bring stored corrections to their documents now, or say why not. A worker does it later in any case."""
    try:
        counts = Indices(workspace).reannotate(index, ids)
    except RubricatorError as error:
        return error.plain
    if counts.left_alone or counts.failed:
        return "it cannot be rewritten safely, and the project's status says why"
    return "another program keeps changing it" if counts.overtaken else None
