"""An editor's word on what a query is after."""

import unicodedata
from dataclasses import dataclass

from rubricator.core.documents import digest

_PUNCTUATION = str.maketrans(dict.fromkeys('"“”„«»,;:!?¿¡？', " "))


@dataclass(frozen=True, slots=True)
class QueryPin:
    """`query` is in its `plain_query` form, and `concept` is an id."""

    query: str
    concept: str


def plain_query(query: str) -> str:
    """Without letter case, spacing or a sentence's punctuation. Other signs stay: "C#" is not "C++"."""
    return " ".join(unicodedata.normalize("NFKC", query).lower().translate(_PUNCTUATION).split()).rstrip(". ")


def pin_key(query: str) -> str:
    return digest(plain_query(query).casefold())
