"""Near-duplicate detection for a pair of texts: Dice's coefficient of their character 5-grams."""

from rubricator.core.documents import Document

Shingles = frozenset[str]

ALIKE = 0.65
"""From here on, two texts that share an id are taken for versions of one document."""

_WIDTH = 5
_CHARACTERS = 3000


def folded(document: Document) -> str:
    """The title and the text, without what saving them in another format changes: spacing and letter case."""
    return " ".join(f"{document.title} {document.text}".split()).casefold()


def shingles(document: Document) -> Shingles:
    text = folded(Document("", document.title[:_CHARACTERS], document.text[:_CHARACTERS]))
    return frozenset(text[start : start + _WIDTH] for start in range(max(len(text) - _WIDTH + 1, 1)))


def likeness(one: Shingles, other: Shingles) -> float:
    return 2 * len(one & other) / (len(one) + len(other))


def alike(one: Document, other: Document) -> bool:
    return likeness(shingles(one), shingles(other)) >= ALIKE
