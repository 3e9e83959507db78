"""Markdown, read as the HTML that it stands for."""

import re

from rubricator.core.limits import MAX_RECORD_BYTES
from rubricator.formats import html
from rubricator.formats.files import Input
from rubricator.formats.pages import ExtractedPage

_FRONT_MATTER = re.compile(r"(---|\+\+\+) *\n(?=[\w-]+ *[:=])(.*?\n)\1 *(\n|\Z)", re.DOTALL)
_TITLE = re.compile(r"^title *[:=](.*)", re.MULTILINE)


def read(file: Input) -> ExtractedPage:
    from markdown_it import MarkdownIt  # slow to import, and seldom needed

    text, title = file.whole_text(MAX_RECORD_BYTES).replace("\xa0", " ").replace("\0", ""), ""
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        title = found[1].strip(" \"'>|") if (found := _TITLE.search(front[2])) else ""
    markup = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
    return ExtractedPage(html.parse(markup, file.name).blocks, title)
