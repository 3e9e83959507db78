"""Finding documents to judge: those of an index in a random order, and any by its id."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from rubricator.core.documents import Document
from rubricator.core.paging import Page
from rubricator.store.documents import shown_fields
from rubricator.store.queries import MAX_WINDOW, Query, shuffled, with_ids
from rubricator.workflows.examples import Examples
from rubricator.workflows.reading import hit_document
from rubricator.workflows.workspace import Workspace

EXAMPLE = "example:"
"""With an example's key, the id by which the queue offers it. It need not be in any index."""
_IDS_AT_ONCE = 500


@dataclass(frozen=True, slots=True)
class Subject:
    """What an answer's `id` stands for: a document of an `index`, or without one an example that is so `labelled`."""

    id: str
    document: Document
    index: str
    labelled: tuple[str, ...] | None = None


@dataclass(frozen=True, slots=True)
class Shuffled:
    """The same seed gives the same order, but for documents that were written in between."""

    workspace: Workspace
    index: str
    seed: str
    query: Query | None = None

    def page(self, size: int, offset: int = 0) -> Page[Document]:
        """A document's `source` has its rubric."""
        fields = self.workspace.fields(self.index)
        order = shuffled(self.query, self.seed)
        index = self.workspace.index(self.index)
        source = [*shown_fields(fields, index.rubric), *self.workspace.tried_paths()]
        hits = index.page(order, source, size=size, offset=offset)
        return Page(hits.total, tuple(hit_document(hit, fields) for hit in hits.items))


def find_subjects(workspace: Workspace, index: str, ids: Sequence[str]) -> dict[str, list[Subject]]:
    """By id, those that exist. The indices behind an alias may each have a document with the same id."""
    found = defaultdict(list)
    for start in range(0, len(ids), _IDS_AT_ONCE):
        some = ids[start : start + _IDS_AT_ONCE]
        for document in Shuffled(workspace, index, "", with_ids(some)).page(min(20 * len(some), MAX_WINDOW)).items:
            found[document.id].append(Subject(document.id, document, index))
    if wanted := {each for each in ids if each.startswith(EXAMPLE) and each not in found}:
        for example in Examples(workspace).all():
            if (name := EXAMPLE + example.key) in wanted:
                found[name].append(Subject(name, example.document, "", example.concepts))
    return dict(found)
