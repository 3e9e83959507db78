"""Queries by what they ask for. Workflows combine these, and never spell the engine's query language themselves."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from rubricator.core.documents import Fields, digest
from rubricator.core.rubric import RubricField
from rubricator.errors import InputError

Query = dict[str, Any]
Values = str | Iterable[str]

MAX_QUERY_LENGTH = 1000
MAX_WINDOW = 10_000
"""The engine's default for how far into the results a page may reach."""

_QUOTATION_MARKS = str.maketrans(dict.fromkeys("“”„«»", '"'))


def everything() -> Query:
    return {"match_all": {}}


def field_is(field: str, values: Values) -> Query:
    """A keyword field has this value, or any of these. No document has any of none."""
    return {"term": {field: values}} if isinstance(values, str) else {"terms": {field: list(values)}}


def rubric_is(field: RubricField, part: str, values: Values) -> Query:
    """`field_is` for a part of the rubric, such as "status"; "path" selects subtrees."""
    return field_is(field.part(part), values)


def has(field: str) -> Query:
    return {"exists": {"field": field}}


def with_ids(ids: Iterable[str]) -> Query:
    """An empty id is left out, since the engine refuses to look for one."""
    return {"ids": {"values": [each for each in ids if each]}}


def before(field: str, moment: datetime) -> Query:
    return {"range": {field: {"lt": moment.isoformat()}}}


def all_of(*filters: Query | None, ranked_by: Query | None = None, lifted_by: Sequence[Query] = ()) -> Query:
    """Filters that are None do not count. A hit must also match `ranked_by`, while `lifted_by` only adds to scores."""
    clauses = {"must": ranked_by, "filter": [each for each in filters if each], "should": list(lifted_by)}
    return {"bool": {occurrence: queries for occurrence, queries in clauses.items() if queries}}


def any_of(*queries: Query) -> Query:
    return {"bool": {"should": list(queries)}}


def none_of(*queries: Query) -> Query:
    return {"bool": {"must_not": list(queries)}}


def worth(score: float, query: Query) -> Query:
    """The same score for every match."""
    return {"constant_score": {"filter": query, "boost": score}}


def shuffled(query: Query | None, seed: str) -> Query:
    """The matches in a random order. A seed keeps its order, but for documents that were written in between."""
    chance = {"seed": int(digest(seed)[:7], 16), "field": "_seq_no"}
    return {"function_score": {"query": query or everything(), "random_score": chance, "boost_mode": "replace"}}


def words_in(field: str, words: str) -> Query:
    return {"match": {field: {"query": words[:MAX_QUERY_LENGTH], "operator": "and"}}}


def check_query(text: str) -> None:
    if len(text) > MAX_QUERY_LENGTH:
        raise InputError(f"the query is longer than {MAX_QUERY_LENGTH:,} characters")


def all_words(text: str, fields: Fields) -> Query:
    """All the words, in the title or the text. Quotation marks make a phrase, and no other character is special."""
    check_query(text)
    if not text.strip():
        return everything()
    options = {"flags": "PHRASE|WHITESPACE", "default_operator": "and", "lenient": True}
    return {"simple_query_string": {"query": text.translate(_QUOTATION_MARKS), "fields": weighted(fields), **options}}


def any_words(words: Sequence[str], fields: Fields, *, fuzzy: bool = False) -> Query:
    slips = {"fuzziness": "AUTO:5,9", "prefix_length": 1, "max_expansions": 10} if fuzzy else {}
    return {"multi_match": {"query": " ".join(words), "fields": weighted(fields), "lenient": True, **slips}}


def latest_first(*fields: str) -> list[Query]:
    """A sort order, also for an index that lacks these fields so far."""
    return [{field: {"order": "desc", "unmapped_type": "long"}} for field in fields]


def weighted(fields: Fields) -> list[str]:
    return [f"{fields.title}^2", *fields.text]
