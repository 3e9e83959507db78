"""Reading documents by their ids, for dossiers and links."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import islice

from rubricator.core.documents import Document, values_at
from rubricator.core.dossiers.extracts import Extract, extract
from rubricator.core.links.stored import stored_links
from rubricator.core.rubric import RubricField
from rubricator.errors import InputError, NotFoundError
from rubricator.store.documents import shown_fields, stamp
from rubricator.store.queries import (
    MAX_WINDOW,
    any_of,
    rubric_is,
    with_ids,
)
from rubricator.store.scrolling import Json
from rubricator.workflows.reading import hit_document
from rubricator.workflows.workspace import Workspace

_KEPT = 5000
_BATCH = 50


class Shelf:
    """The documents of one index. An extract takes the whole text to make, so it is kept until the document changes."""

    def __init__(self, workspace: Workspace, index: str) -> None:
        self._workspace = workspace
        self._index = workspace.index(index)
        self.fields = workspace.fields(index)
        self._kept: dict[Hashable, Extract] = workspace.cached("extracts", None, dict)

    @property
    def rubric(self) -> RubricField:
        return self._index.rubric

    def document(self, document_id: str) -> Document:
        if found := self.documents([document_id]):
            return found[0]
        raise NotFoundError(f'the index "{self._index.name}" has no document "{document_id}"')

    def documents(self, ids: Sequence[str], *more_fields: str) -> list[Document]:
        """Those that exist, in this order."""
        found = {hit["_id"]: hit_document(hit, self.fields) for hit in self._whole(ids, more_fields)}
        return [found[each] for each in ids if each in found]

    def require(self, ids: Sequence[str]) -> list[Extract]:
        found = self.extracts(ids)
        if missing := [each for each in ids if each not in found]:
            raise NotFoundError(f'the index "{self._index.name}" has no document "{missing[0]}"')
        return [found[each] for each in ids]

    def extracts(self, ids: Iterable[str]) -> dict[str, Extract]:
        return self.matching(with_ids(ids))

    def matching(self, query: Json) -> dict[str, Extract]:
        found, unread = {}, []
        for hit in self._all(query):
            if kept := self._kept.get((stamp(hit), self.fields)):
                found[kept.id] = kept
            else:
                unread.append(hit["_id"])
        if len(self._kept) + len(unread) > _KEPT:
            self._kept.clear()
        analyzer, waiting = self._workspace.analyzer(), iter(unread)
        while batch := list(islice(waiting, _BATCH)):
            for hit in self._whole(batch):
                document = hit_document(hit, self.fields)
                links = stored_links(self.rubric.read(document.source))
                found[document.id] = extract(document, self.fields.date_of(document.source), links, analyzer)
                self._kept[stamp(hit), self.fields] = found[document.id]
        return found

    def resolve(self, targets: Iterable[str]) -> dict[str, str]:
        """The id of each target that the index holds, under that id or as an act with that CELEX number."""
        wanted = iter(set(targets))
        by_id: dict[str, str] = {}
        by_celex: dict[str, str] = {}
        while batch := list(islice(wanted, MAX_WINDOW // 4)):
            hits = self._all(
                any_of(with_ids(batch), rubric_is(self.rubric, "celex", batch)), [self.rubric.part("celex")]
            )
            for hit in sorted(hits, key=lambda hit: str(hit["_id"]), reverse=True):
                by_id[hit["_id"]] = hit["_id"]
                by_celex.update(dict.fromkeys(values_at(hit.get("_source", {}), self.rubric.part("celex")), hit["_id"]))
        return by_celex | by_id

    def _whole(self, ids: Sequence[str], more_fields: Sequence[str] = ()) -> list[Json]:
        return self._all(with_ids(ids), [*shown_fields(self.fields, self.rubric), *more_fields])

    def _all(self, query: Json, source: Sequence[str] = ()) -> list[Json]:
        hits = self._index.stamped(query, source)
        if hits.total > MAX_WINDOW:
            raise InputError(f"more than {MAX_WINDOW:,} documents are linked to these: take fewer at a time")
        return list(hits.items)
