"""The documents of an index in a random order."""

from dataclasses import dataclass

from rubricator.core.documents import Document, digest
from rubricator.core.paging import Page
from rubricator.store.scrolling import Json
from rubricator.workflows.search import hit_document
from rubricator.workflows.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Shuffled:
    """The same seed gives the same order, but for documents that were written in between."""

    workspace: Workspace
    index: str
    seed: str
    query: Json | None = None

    def page(self, size: int, offset: int = 0) -> Page[Document]:
        """A document's `source` has its rubric."""
        fields = self.workspace.fields(self.index)
        chance = {"seed": int(digest(self.seed)[:7], 16), "field": "_seq_no"}
        scored = {"query": self.query or {"match_all": {}}, "random_score": chance, "boost_mode": "replace"}
        request = {
            "query": {"function_score": scored},
            "size": size,
            "from": offset,
            "track_total_hits": True,
            "_source": [fields.title, *fields.text, "rubric"],
        }
        hits = self.workspace.index(self.index).search(request)["hits"]
        return Page(hits["total"]["value"], tuple(hit_document(hit, fields) for hit in hits["hits"]))
