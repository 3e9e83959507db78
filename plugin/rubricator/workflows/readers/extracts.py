"""Reading documents by their ids, for dossiers and links."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import islice

from rubricator.core.documents import Document
from rubricator.core.dossiers.extracts import Extract, extract
from rubricator.core.dossiers.references import stored_links
from rubricator.errors import InputError, NotFoundError
from rubricator.store.scrolling import Json
from rubricator.workflows.search import MAX_WINDOW, hit_document
from rubricator.workflows.workspace import Workspace

_KEPT = 5000
_BATCH = 50

STAMPED: Json = {
    "_source": False,
    "seq_no_primary_term": True,
    "docvalue_fields": ["rubric.fingerprint", "rubric.model"],
}
"""Asks for no more of each hit than its `stamp`."""


def stamp(hit: Json) -> Hashable:
    """Changes whenever the document does. The rubric tells apart an index that was made again under its old name."""
    return hit["_index"], hit["_id"], hit["_seq_no"], hit["_primary_term"], repr(sorted(hit.get("fields", {}).items()))


class Shelf:
    """The documents of one index. An extract takes the whole text to make, so it is kept until the document changes."""

    def __init__(self, workspace: Workspace, index: str) -> None:
        self._workspace = workspace
        self._index = workspace.index(index)
        self.fields = workspace.fields(index)
        self._kept: dict[Hashable, Extract] = workspace.cached("extracts", None, dict)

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
        return self.matching(_by_id(ids))

    def matching(self, query: Json) -> dict[str, Extract]:
        found, unread = {}, []
        for hit in self._all(query, STAMPED):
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
                links = stored_links(document.source.get("rubric") or {})
                found[document.id] = extract(document, self.fields.date_of(document.source), links, analyzer)
                self._kept[stamp(hit), self.fields] = found[document.id]
        return found

    def resolve(self, targets: Iterable[str]) -> dict[str, str]:
        """The id of each target that the index holds, under that id or as an act with that CELEX number."""
        wanted = iter(set(targets))
        by_id: dict[str, str] = {}
        by_celex: dict[str, str] = {}
        while batch := list(islice(wanted, MAX_WINDOW // 4)):
            query = {"bool": {"should": [_by_id(batch), {"terms": {"rubric.celex": batch}}]}}
            hits = self._all(query, {"_source": False, "docvalue_fields": ["rubric.celex"]})
            for hit in sorted(hits, key=lambda hit: str(hit["_id"]), reverse=True):
                by_id[hit["_id"]] = hit["_id"]
                by_celex.update(dict.fromkeys(hit.get("fields", {}).get("rubric.celex", ()), hit["_id"]))
        return by_celex | by_id

    def _whole(self, ids: Sequence[str], more_fields: Sequence[str] = ()) -> list[Json]:
        source = [self.fields.title, *self.fields.text, self.fields.date, "rubric", *more_fields]
        return self._all(_by_id(ids), STAMPED | {"_source": source})

    def _all(self, query: Json, options: Json) -> list[Json]:
        body = {"query": query, "size": MAX_WINDOW, "track_total_hits": MAX_WINDOW + 1, **options}
        hits = self._index.search(body)["hits"]
        if hits["total"]["value"] > MAX_WINDOW:
            raise InputError(f"more than {MAX_WINDOW:,} documents are linked to these: take fewer at a time")
        return list(hits["hits"])


def _by_id(ids: Iterable[str]) -> Json:
    """The engine refuses to look for an empty id."""
    return {"ids": {"values": [each for each in ids if each]}}
