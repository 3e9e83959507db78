"""Searching `semantic_text` fields, which only a `match` query reaches. Queries over several fields pass them by."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from elasticsearch import Elasticsearch

from rubricator.store import mappings
from rubricator.store.connection import engine_errors, is_opensearch
from rubricator.store.queries import Query, all_of, any_of, field_is, none_of

SemanticFields = Mapping[str, Sequence[str]]
"""Each field's path, with those indices behind the name in which it is plain text."""

_KEPT_SECONDS = 30
_NAMES_KEPT = 1000
_known: WeakKeyDictionary[object, dict[str, tuple[float, SemanticFields]]] = WeakKeyDictionary()
"""By pool of connections and name."""


def semantic_fields(client: Elasticsearch, name: str) -> SemanticFields:
    """As they were at most half a minute ago. A user who may not read the mapping finds none."""
    known = _known.setdefault(client.transport.node_pool, {})
    until, fields = known.get(name, (0.0, {}))
    if time.monotonic() >= until:
        with engine_errors(client):
            reply = client.options(ignore_status=(400, 403, 404)).indices.get_mapping(index=name)
        # OpenSearch's type `semantic` indexes the words too.
        types = ("semantic_text",) if is_opensearch(client) else ("semantic_text", "semantic")
        fields = _of_types(reply.body, types) if reply.meta.status == 200 else {}
        if len(known) >= _NAMES_KEPT:
            known.clear()
        known[name] = time.monotonic() + _KEPT_SECONDS * (reply.meta.status != 404), fields
    return fields


def reaching(query: Any, fields: Callable[[], SemanticFields]) -> Any:
    """The query with a `match` beside each search for words in a semantic field. Few queries need to ask for `fields`.

    A test for one very word is named or has a constant score. It stays as it is: meaning always matches a little.
    """
    match query:
        case {"constant_score": _} | {"_name": _}:
            return query
        case {"multi_match": {"fields": [*_]} as words} | {"simple_query_string": {"fields": [*_]} as words}:
            weighted = (each.partition("^") for each in words["fields"])
            matches = [
                _match(path, words["query"], float(weight or 1), fields()[path])
                for path, _, weight in weighted
                if words["query"] and path in fields()
            ]
            return any_of(query, *matches) if matches else query
        case dict():
            return {key: reaching(value, fields) for key, value in query.items()}
        case [dict(), *_]:
            return [reaching(each, fields) for each in query]
    return query


def _match(path: str, text: str, weight: float, plain_in: Sequence[str]) -> Query:
    """In plain text, any one word would match."""
    by_meaning = {"match": {path: {"query": text, "boost": weight}}}
    return all_of(none_of(field_is("_index", plain_in)), ranked_by=by_meaning) if plain_in else by_meaning


def _of_types(indices: Mapping[str, Any], types: Sequence[str]) -> SemanticFields:
    semantic = {
        index: {path for path, field in mappings.fields_in(about["mappings"]) if field.get("type") in types}
        for index, about in indices.items()
    }
    paths = {path for own in semantic.values() for path in own}
    return {path: [index for index, own in semantic.items() if path not in own] for path in paths}
