"""Plain text."""

import re

from rubricator.core.limits import MAX_RECORD_BYTES
from rubricator.formats.files import Input
from rubricator.formats.pages import ExtractedPage, TextBlock

_WRAPPED_WIDTHS = range(55, 101)
_LIST_ITEM = re.compile(r"([-*•>]|\(?\w{1,3}[.)])\s")


def read(file: Input) -> ExtractedPage:
    return ExtractedPage(paragraphs(file.whole_text(MAX_RECORD_BYTES)))


def paragraphs(text: str) -> list[TextBlock]:
    """A line is a paragraph, unless it stops only because the next word would not fit the width of the text."""
    lines = [line.strip() for line in text.splitlines()]
    width = max(map(len, lines), default=0)
    groups: list[list[str]] = []
    for before, line in zip(["", *lines], lines, strict=False):
        full = width in _WRAPPED_WIDTHS and len(before) + len(line.partition(" ")[0]) >= 0.85 * width
        if before and line and full and not _LIST_ITEM.match(line):
            groups[-1].append(line)
        else:
            groups.append([line])
    return [TextBlock(" ".join(group)) for group in groups]
