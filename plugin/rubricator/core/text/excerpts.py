"""Highlighting: the part of a text that best shows some terms, with the terms marked."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from rubricator.core.text import Analyzer, Span, plain_text

_SEARCHED_CHARACTERS = 30_000
_LEAD_IN = 40
_LONGEST_WORD = 40


@dataclass(frozen=True, slots=True)
class Excerpt:
    """Plain text, and the start and end of each stretch to highlight. It never holds markup of ours."""

    text: str
    marks: tuple[tuple[int, int], ...] = ()

    def pieces(self) -> Iterator[tuple[str, bool]]:
        """The text in order, each piece with whether it is highlighted."""
        position = 0
        for start, end in self.marks:
            yield self.text[position:start], False
            yield self.text[start:end], True
            position = end
        yield self.text[position:], False


def marked(analyzer: Analyzer, text: str, terms: Collection[str]) -> Excerpt:
    """All of a text."""
    marks: list[tuple[int, int]] = []
    for span in _found(analyzer, text, terms):
        start = marks.pop()[0] if marks and span.start <= marks[-1][1] else span.start
        marks.append((start, span.end))
    return Excerpt(text, tuple(marks))


def excerpt(analyzer: Analyzer, text: str, terms: Collection[str], length: int = 240) -> Excerpt:
    """The stretch of about `length` characters that holds the most of the terms, or else the opening."""
    text = " ".join(plain_text(text)[:_SEARCHED_CHARACTERS].split())
    start = 0
    if len(text) > length and (found := _found(analyzer, text, terms)):
        start = _word_start(text, max(0, _densest(found, length - _LEAD_IN) - _LEAD_IN))
    end = start + length
    if end < len(text):
        end = start + len(text[start : _word_start(text, end)].rstrip())
    return marked(analyzer, ("… " if start else "") + text[start:end] + (" …" if end < len(text) else ""), terms)


def shorten(text: str, length: int) -> str:
    """Text with a mark where it was cut: between words, unless there is no space near."""
    if len(text) <= length:
        return text
    space = text.rfind(" ", max(length // 2, length - _LONGEST_WORD), length)
    return text[: space if space > 0 else length - 1] + "…"


def _word_start(text: str, at: int) -> int:
    """Where the word at a place begins. Text without spaces can be cut anywhere."""
    start = text.rfind(" ", 0, at) + 1
    return start if at - start <= _LONGEST_WORD else at


def _found(analyzer: Analyzer, text: str, terms: Collection[str]) -> list[Span]:
    """Finding where words stand is slow, so it is done only in the distinct chunks that hold a term."""
    chunks = list(set(text.split())) if terms else []
    if not chunks:
        return []
    tokens = analyzer.texts(chunks)
    holding = tokens.documents[tokens.lookup(dict.fromkeys(terms, 0))[tokens.ids] == 0]
    inside = {chunks[at]: [s for s in analyzer.spans(chunks[at]) if s.term in terms] for at in set(holding.tolist())}
    return [
        Span(term=span.term, start=chunk.start() + span.start, end=chunk.start() + span.end)
        for chunk in re.finditer(r"\S+", text)
        for span in inside.get(chunk[0], ())
    ]


def _densest(spans: Sequence[Span], width: int) -> int:
    """Where the first window with the most distinct terms starts."""
    inside: Counter[str] = Counter()
    best, most, first = 0, 0, 0
    for span in spans:
        inside[span.term] += 1
        while spans[first] is not span and span.end - spans[first].start > width:
            inside -= Counter([spans[first].term])
            first += 1
        if len(inside) > most:
            best, most = spans[first].start, len(inside)
    return best
