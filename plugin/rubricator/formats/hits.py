"""The engine's own exports: hits, a search's response, and the body of a bulk request."""

from collections.abc import Iterable, Iterator

from rubricator.core.documents import Fields, Source
from rubricator.formats.records import Record, Rejection

METADATA = frozenset(
    {"_id", "_index", "_type", "_score", "_version", "_seq_no", "_primary_term", "_routing", "_ignored", "_source"}
)
"""The engine refuses these inside a document."""


def documents_of(records: Iterable[Record | Rejection], fields: Fields) -> Iterator[Record | Rejection]:
    action: Source = {}
    for record in records:
        if isinstance(record, Rejection):
            yield record
        elif found := _bulk_action(record.source):
            action = found
            continue
        elif isinstance(hits := record.source.get("hits"), dict) and isinstance(hits.get("hits"), list):
            yield from (as_document(Record(hit, record.location), fields) for hit in hits["hits"] if type(hit) is dict)
        else:
            yield as_document(Record({**action, **record.source}, record.location) if action else record, fields)
        action = {}


def as_document(record: Record, fields: Fields) -> Record:
    """A hit's source under its `_id`, unless the user has named another field for the id."""
    hit = record.source
    if METADATA.isdisjoint(hit):
        return record
    inner = hit.get("_source", hit.get("fields") if "_index" in hit else None)
    source = inner if isinstance(inner, dict) else {name: hit[name] for name in hit if name not in METADATA}
    # MongoDB writes {"$oid": "…"}.
    given = hit["_id"].get("$oid") if isinstance(hit.get("_id"), dict) else hit.get("_id")
    usable = fields.id in ("id", "_id") and type(given) in (str, int) and given != ""
    return Record(source, record.location, str(given) if usable else None, record.fields)


def _bulk_action(source: Source) -> Source | None:
    inner = source.get("index", source.get("create")) if len(source) == 1 else None
    if isinstance(inner, dict) and (not inner or not METADATA.isdisjoint(inner)):
        return {"_id": inner.get("_id")}
    return None
