"""The sentences that hold citations, found without reading the rest of the text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rubricator.core.links.link import MAX_SENTENCE_LENGTH, Citation

_REACH = 600
_LONGEST = 3000
_WRAPPED_AFTER = (" of", " to", " and", " the", " in", " by", " from", " No", ",", "Council", "Commission")
_BOUNDARY = re.compile(
    r"[.;:](?<!\bNo\.)(?<!\bArt\.)(?<!\bp\.)[’'\"”]?(?:\s{0,3}(?=[A-Z‘“]|\(?\w{1,3}[.)]\s|[-–—]\s)|\s{0,3}\n)"
    # A line break ends a heading, but in text from a PDF it also falls inside sentences.
    + r"|\n"
    + r"(?:(?=[-–—]\s|\([a-z]\)\s)|"
    + "".join(rf"(?<!{ending}\n)" for ending in _WRAPPED_AFTER)
    + r"(?![a-z]{2}|\(E[CUE]|[0-9]{1,4}/[0-9]|[0-9]{4}\b))"
)
_RUN_TOGETHER = re.compile(r"[CDJR](?<=[a-z0-9].)(?=ouncil|ommission|irective|ecision|oint Action|egulation|epeal)")


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    start: int
    end: int
    citations: Sequence[Citation]

    def quote(self, citation: Citation) -> str:
        """The sentence, or as much of it around a citation as a link may hold."""
        if self.end - self.start <= MAX_SENTENCE_LENGTH:
            return " ".join(self.text[self.start : self.end].split())
        room = MAX_SENTENCE_LENGTH - 4
        start = max(self.start, min(citation.start - room // 3, self.end - room))
        words = self.text[start : start + room].split()
        if start > self.start:
            words[:1] = ["…"]
        if start + room < self.end:
            words[-1:] = ["…"]
        return " ".join(words)


def tidy(text: str) -> str:
    """Plain spaces and line ends, and those that old EUR-Lex pages lost: "Article 9RepealDirective 88/166/EEC"."""
    return _RUN_TOGETHER.sub(r"\n\g<0>", text.replace("\r\n", "\n").replace("\xa0", " "))


def citing_sentences(text: str, citations: Sequence[Citation]) -> Iterator[Sentence]:
    """`citations` come in order and do not overlap."""
    first = end = 0
    while first < len(citations):
        start = max(end, citations[first].start - _REACH)
        for boundary in _BOUNDARY.finditer(text, start, citations[first].start + 5):
            if boundary.end() <= citations[first].start:
                start = boundary.end()
        last = first
        end = _end_after(text, citations[last])
        while last + 1 < len(citations) and citations[last + 1].start < end:
            if citations[last + 1].start - start > _LONGEST:
                end = citations[last + 1].start
                break
            last += 1
            if citations[last].end + _REACH // 2 > end:
                end = _end_after(text, citations[last])
        yield Sentence(text, start, end, citations[first : last + 1])
        first = last + 1


def _end_after(text: str, citation: Citation) -> int:
    boundary = _BOUNDARY.search(text, citation.end, citation.end + _REACH)
    return boundary.start() + 1 if boundary else min(len(text), citation.end + _REACH)
