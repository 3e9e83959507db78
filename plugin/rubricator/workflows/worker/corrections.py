"""Bringing editors' corrections and link edits, and the undoing of them, to their documents without a new model."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from rubricator.core.documents import digest
from rubricator.store.hits import HitReader
from rubricator.store.kinds import JUDGEMENTS
from rubricator.store.links import LINK_EDITS
from rubricator.store.progress import APPLIED, Applied, Counts
from rubricator.store.queries import field_is
from rubricator.store.targets import Target
from rubricator.workflows.journal import revision
from rubricator.workflows.worker.applying import in_batches, reannotate
from rubricator.workflows.worker.layout import Layout
from rubricator.workflows.worker.revising import Reviser
from rubricator.workflows.workspace import Workspace

_UNSETTLED = "unsettled"
"""Noted for a correction that has not reached every index. It differs from any revision, and from none."""


def locate(workspace: Workspace, index: str, targets: Sequence[Target], ids: Sequence[str]) -> dict[str, list[str]]:
    """The ids that each concrete index holds."""
    reader, found = HitReader(workspace.client), defaultdict(list)
    for batch in in_batches(ids) if targets else ():
        for hit in reader.by_ids(index, targets, batch):
            found[hit.index].append(hit.id)
    return found


class CorrectionWatch:
    """Every worker applies every correction: only then does it come after any write that the worker had under way."""

    def __init__(self, workspace: Workspace, index: str) -> None:
        self._workspace = workspace
        self._index = index
        self._ledger = workspace.collection(APPLIED)
        self._applied: dict[str, str] = {}
        self._stamp: Hashable = None

    def catch_up(self, reviser: Reviser, layout: Layout) -> Counts:
        judgements = self._workspace.collection(JUDGEMENTS)
        link_edits = self._workspace.collection(LINK_EDITS)
        stamp = judgements.stamp(), link_edits.stamp(), tuple(target.uuid for target in layout.usable)
        if stamp == self._stamp:
            return Counts()
        if self._stamp is None:
            self._applied = {each.id: each.revision for each in self._ledger.scan(field_is("index", self._index))}
        revisions = defaultdict(list)
        for each in judgements.scan(without=("title", "text")):
            if each.filed_under is not None or each.filed_as:
                revisions[each.id].append(revision((each.key, each.index, each.filed_under, each.filed_as, each.at)))
        for edit in link_edits.scan():
            revisions[edit.source].append(revision(edit))
        wanted = {document: digest(*sorted(each)) for document, each in revisions.items()}
        changed = {document for document, _ in wanted.items() ^ self._applied.items()}
        # A closed index does not tell which documents it holds, so all are looked for again once it is open.
        waiting = set(changed) if any(target.is_closed for target in layout.targets) else set()
        counts, usable = Counts(), {target.name: target for target in layout.usable}
        for name, ids in locate(self._workspace, self._index, layout.targets, sorted(changed)).items():
            if name in usable:
                counts += reannotate(self._workspace, reviser, usable[name], ids)
            else:
                waiting.update(ids)
        self._record({document: _UNSETTLED if document in waiting else wanted.get(document) for document in changed})
        self._stamp = stamp
        return counts

    def _record(self, revisions: dict[str, str | None]) -> None:
        entries = [Applied(self._index, document, each or "") for document, each in revisions.items()]
        self._ledger.write((APPLIED.key(entry), entry if entry.revision else None) for entry in entries)
        self._applied = {document: each for document, each in (self._applied | revisions).items() if each}
