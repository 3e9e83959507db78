"""The paragraph of a document that answers a question."""

import re
from collections.abc import Mapping

from rubricator.core.text import Analyzer, plain_text
from rubricator.core.text.excerpts import Excerpt, excerpt

_LONGEST = 700
_FULL_PARAGRAPH = 15
_PARAGRAPHS_READ = 300
# A single line break ends a paragraph too, unless the line is only wrapped.
_BREAK = re.compile(r"\n\s*\n|\n(?![a-z])")


def answering_paragraph(analyzer: Analyzer, text: str, weights: Mapping[str, float], marks: set[str]) -> Excerpt:
    """The paragraph whose terms weigh most; a heading counts for less, and the earlier of equals wins."""
    paragraphs = [each for each in _BREAK.split(plain_text(text), _PARAGRAPHS_READ) if each.strip()] or [""]
    tokens = analyzer.texts(paragraphs[:_PARAGRAPHS_READ])

    def score(number: int) -> float:
        terms = tokens.of(number)
        weight = sum(weights.get(term, 0) for term in dict.fromkeys(terms))
        return (weight + 0.01) * min(len(terms) / _FULL_PARAGRAPH, 1)

    return excerpt(analyzer, paragraphs[max(range(len(tokens)), key=score)], marks, _LONGEST)
