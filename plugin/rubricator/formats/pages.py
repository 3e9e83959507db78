"""A document that is a file of its own: its title, headings and paragraphs."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

MAX_TITLE_LENGTH = 200

# Control characters, soft hyphens, and the marks (►M1, ▼B, ◄) by which consolidated acts show their sources.
_NOISE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\ufeff\ud800-\udfff]|[►▼][ABCM]\d*\b|◄")
_ITEM_NUMBER = re.compile(r"\(?(\d{1,3}[a-z]?|[a-z]{1,2}|[ivxl]{1,6})\)|\d{1,3}\.|[—–•]")
_NUMBER = r"(\d+[a-z]?|[IVXLC]+)"
_DIVISIONS = {
    2: re.compile(rf"(PART|TITLE|CHAPTER|Chapter) {_NUMBER}|(ANNEX|APPENDIX)( {_NUMBER})?"),
    3: re.compile(rf"(SECTION|Section) {_NUMBER}"),
    4: re.compile(rf"(Article|ARTICLE|Artikel|Artículo|Articolo|Artigo|§) {_NUMBER}"),
}
_DATE_LINE = re.compile(r"[a-z]{2,4} \d{1,2}(\.|er)? (de )?\w+ (de )?\d{4},?")
_MADE_UP_TITLE = re.compile(r"(?i)untitled.*|(word )?document ?\d*|microsoft word - .*|\S+\.[a-z]{3,4}|\S*\d{4}\S*")


@dataclass(frozen=True, slots=True)
class TextBlock:
    """A paragraph, or with a `level` from 1 a heading."""

    text: str
    level: int = 0


@dataclass(frozen=True, slots=True)
class ExtractedPage:
    """`title` is what the file declares; `unread` says which part of it could not be read, and why."""

    blocks: Sequence[TextBlock]
    title: str = ""
    unread: str | None = None


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _NOISE.sub("", text)).split())


def clean_blocks(blocks: Iterable[TextBlock]) -> list[TextBlock]:
    """Tidy each block, join an item's number to its text, and mark the divisions of a legal text as headings."""
    cleaned: list[TextBlock] = []
    for block in blocks:
        if text := tidy(block.text):
            if cleaned and _ITEM_NUMBER.fullmatch(cleaned[-1].text):
                text = f"{cleaned.pop().text} {text}"
            division = next((level for level, pattern in _DIVISIONS.items() if pattern.fullmatch(text)), 0)
            cleaned.append(TextBlock(text, division or block.level))
    return cleaned


def outline(blocks: Sequence[TextBlock]) -> list[dict[str, Any]]:
    """The same three keys for every heading, so that an index's mapping does not grow with its documents."""
    return [{"heading": b.text, "level": b.level, "paragraph": at} for at, b in enumerate(blocks) if b.level]


def choose_title(blocks: Sequence[TextBlock], declared: str, file_stem: str) -> str:
    declared = tidy(declared)[:1000]
    if _MADE_UP_TITLE.fullmatch(declared):
        declared = ""
    heading = next((block.text for block in blocks[:40] if block.level == 1), "")
    # A site adds its own name to a page's title: "Descaling | Acme help".
    if (
        heading
        and declared.casefold().startswith(heading.casefold())
        and not declared[len(heading) :][:2].strip().isalnum()
    ):
        declared = heading
    first = blocks[0]
    looks_like_title = len(first.text) <= MAX_TITLE_LENGTH and len(blocks) > 1 and first.text[-1] not in ".,;:"
    opening = first.text if first.level or looks_like_title else ""
    return _act_title(blocks[:40]) or declared or heading or opening or tidy(re.sub("[_-]+", " ", file_stem))


def _act_title(blocks: Sequence[TextBlock]) -> str:
    """An act is headed by its name, its date and its subject, each on a line, whatever the file calls itself."""
    for name, date, subject in zip(blocks, blocks[1:], blocks[2:], strict=False):
        if _DATE_LINE.fullmatch(date.text) and len(name.text) <= MAX_TITLE_LENGTH and subject.text[0].islower():
            return f"{name.text} {date.text} {subject.text}"
    return ""
