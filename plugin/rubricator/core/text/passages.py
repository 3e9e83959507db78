"""Passages: long texts cut at their paragraphs, and tokenized."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rubricator.core.arrays import Ints
from rubricator.core.documents import Document
from rubricator.core.text.analyzer import Analyzer
from rubricator.core.text.markup import plain_text
from rubricator.core.text.tokens import Tokens

_MOST_PASSAGES = 200
_PARAGRAPH = 400
"""In characters. A longer one is cut, so that a change of topic within it can be found."""
_HEADING = 100
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n\s*")
_BETWEEN_WORDS = re.compile(r"[\s。]")


@dataclass(frozen=True, eq=False)
class Passages:
    """Those of a batch's long documents, in order. Each runs from `starts` to `ends` in its owner's plain text.

    A title is a passage of no length. In `tokens` a passage's first line, if it is short, stands as its title.
    """

    owners: Ints
    starts: Ints
    ends: Ints
    titles: Sequence[str]
    texts: Sequence[str]
    tokens: Tokens

    def document(self, owner: Document, first: int, last: int) -> Document:
        """A run of passages, from `first` to before `last`, as the text of their joined tokens."""
        rest = (self.titles[number] + self.texts[number] for number in range(first + 1, last))
        return Document(owner.id, self.titles[first], "".join([self.texts[first], *rest]), owner.source)


def read_passages(analyzer: Analyzer, documents: Sequence[Document], rows: Ints) -> Passages:
    """Of some of the documents. A passage without a word is left out."""
    places, parts = [], list[str]()
    for row in rows.tolist():
        text = plain_text(documents[row].text)
        places.append((row, 0, 0))
        parts += plain_text(documents[row].title), ""
        for start, end in pairwise(_cuts(text)):
            heading = max(text.find("\n", start, min(start + _HEADING, end)), start)
            places.append((row, start, end))
            parts += text[start:heading], text[heading:end]
    tokens = analyzer.plain_parts(parts)
    worded = np.flatnonzero(tokens.lengths)
    owners, starts, ends = np.array(places, np.int64).reshape(-1, 3)[worded].T
    titles, texts = ([parts[at] for at in (2 * worded + part).tolist()] for part in (0, 1))
    return Passages(owners, starts, ends, titles, texts, tokens.take(worded))


def _cuts(text: str) -> list[int]:
    """From 0 to the text's length: after blank lines, or else after a line, a sentence or a word."""
    cuts, least = [0], len(text) // _MOST_PASSAGES
    while (start := cuts[-1]) < len(text):
        limit = start + least + _PARAGRAPH
        if blank := _BLANK_LINE.search(text, start + least, limit):
            cuts.append(blank.end())
        elif limit >= len(text):
            cuts.append(len(text))
        elif (at := text.rfind("\n", limit - _PARAGRAPH // 2, limit)) >= 0:
            cuts.append(at + 1)
        elif (at := text.rfind(". ", limit - _PARAGRAPH // 2, limit)) >= 0:
            cuts.append(at + 2)
        else:
            space = _BETWEEN_WORDS.search(text, limit)
            cuts.append(space.end() if space else len(text))
    return cuts
