"""The paragraph of a document that answers a question."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from math import log

from rubricator.core.text import Analyzer, plain_text
from rubricator.core.text.excerpts import Excerpt, excerpt, marked

_LONGEST = 700
_FULL_PARAGRAPH = 15
_CHARACTERS_READ = 300_000
# A single line break ends a paragraph too, unless the line is only wrapped.
_BREAK = re.compile(r"(\n\s*\n|\n(?![a-z]))")


@dataclass(frozen=True, slots=True)
class Paragraph:
    """A plain text in three parts, of which the middle one is the answer and has the question's words marked."""

    before: str
    answer: Excerpt
    after: str


def paragraph_of(analyzer: Analyzer, text: str, weights: Mapping[str, float], marks: set[str]) -> Paragraph:
    """The paragraph whose terms weigh most. A heading counts for less, and so does a term that many paragraphs have.

    The earlier of equals wins.
    """
    text = plain_text(text)
    pieces = _BREAK.split(text[:_CHARACTERS_READ])
    tokens = analyzer.texts(pieces[::2])
    paragraphs = [tokens.of(number) for number in range(len(tokens))]
    held = [sorted(weights.keys() & terms) for terms in paragraphs]
    holders = Counter(term for terms in held for term in terms)

    def score(number: int) -> float:
        weight = sum(weights[term] * (1 - log(holders[term]) / log(2 * len(held))) for term in held[number])
        return (weight + 0.01) * min(len(paragraphs[number]) / _FULL_PARAGRAPH, 1)

    best = 2 * max(range(len(paragraphs)), key=score)
    start = sum(map(len, pieces[:best]))
    return Paragraph(text[:start], marked(analyzer, pieces[best], marks), text[start + len(pieces[best]) :])


def answering_paragraph(analyzer: Analyzer, text: str, weights: Mapping[str, float], marks: set[str]) -> Excerpt:
    """That paragraph, cut to the length of a snippet."""
    return excerpt(analyzer, paragraph_of(analyzer, text, weights, set()).answer.text, marks, _LONGEST)
