"""The documents of an index in a random order."""

from dataclasses import dataclass

from rubricator.core.documents import Document
from rubricator.core.paging import Page
from rubricator.store.documents import shown_fields
from rubricator.store.queries import Query, shuffled
from rubricator.workflows.search import hit_document
from rubricator.workflows.workspace import Workspace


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
        hits = self.workspace.index(self.index).page(order, shown_fields(fields), size=size, offset=offset)
        return Page(hits.total, tuple(hit_document(hit, fields) for hit in hits.items))
