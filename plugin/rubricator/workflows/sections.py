"""The sections that a rubric names, as a reader meets them: where a hit opens, and the parts of a document's page."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from rubricator.core.documents import Document
from rubricator.core.rubric import Rubric, Section
from rubricator.core.text import Analyzer, plain_text


@dataclass(frozen=True, slots=True)
class TextPart:
    """A stretch of a plain text. It has `concepts` if it is a section."""

    start: int
    text: str
    concepts: tuple[str, ...] = ()


def current_sections(document: Document, rubric: Rubric) -> list[Section]:
    """None, if the text has changed since it was filed."""
    if not rubric.get("sections") or rubric["fingerprint"] != document.fingerprint:
        return []
    return [Section(each["concept"], each["start"], each["end"]) for each in rubric["sections"]]


def opening_section(
    analyzer: Analyzer, document: Document, rubric: Rubric, terms: Collection[str], wanted: Collection[str]
) -> Section | None:
    """Of the sections about a `wanted` concept, the one with the most of the terms. Without those, any with a term."""
    sections = current_sections(document, rubric)
    if not (sections := [each for each in sections if each.concept in wanted] if wanted else sections):
        return None
    text = plain_text(document.text)
    tokens = analyzer.plain_texts(text[each.start : each.end] for each in sections)
    numbers = tokens.lookup({term: number for number, term in enumerate(terms)})[tokens.ids]
    found = [numbers[(tokens.documents == row) & (numbers >= 0)].tolist() for row in range(len(sections))]
    section, matches = max(zip(sections, found, strict=True), key=lambda each: (len(set(each[1])), len(each[1])))
    return section if matches or wanted else None


def text_parts(text: str, sections: Sequence[Section]) -> Iterator[TextPart]:
    """All of a text, or of its beginning, in order."""
    position = 0
    for start, end in sorted({(each.start, each.end) for each in sections}):
        if position <= start < len(text):
            yield TextPart(position, text[position:start])
            yield TextPart(start, text[start:end], tuple(each.concept for each in sections if each.start == start))
            position = end
    yield TextPart(position, text[position:])
