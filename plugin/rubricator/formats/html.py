"""HTML: what a reader of the page sees, without the site around it."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from rubricator.formats.files import Input
from rubricator.formats.markup import check_nesting
from rubricator.formats.pages import ExtractedPage, TextBlock

# Hidden elements stay: help pages fold their answers away.
_SURROUNDINGS = (
    "script, style, noscript, template, svg, iframe, select, nav, body > footer, #banner, "
    "[role=navigation], [role=banner], [role=contentinfo]"
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCK_TAGS = re.compile(
    "address|article|aside|blockquote|br|button|caption|d[dlt]|details|div|fieldset|figcaption|figure|footer|form|h[1-6r]|"
    "header|legend|li|main|[ou]l|p|pre|section|summary|table|t[dhr]"
)


def read(file: Input) -> ExtractedPage:
    return parse(file.whole_text(), file.name)


def parse(markup: str, name: str) -> ExtractedPage:
    check_nesting(markup, name)
    tree = LexborHTMLParser(markup)
    title = tree.css_first("head > title")
    # Inner nodes go first, so that none is touched after its parent has gone.
    for node in reversed(list({node.mem_id: node for node in tree.css(_SURROUNDINGS)}.values())):
        node.decompose(recursive=False)
    content = tree.css_first("main, [role=main]") or tree.body
    return ExtractedPage(list(_blocks(content)) if content else [], title.text() if title else "")


def _blocks(root: LexborNode) -> Iterator[TextBlock]:
    pieces: list[str] = []
    level = 0
    # None marks the end of a block. The flags say whether a node lies inside a heading, and inside <pre>.
    waiting: list[tuple[LexborNode | None, int, bool]] = [(None, 0, False), (root, 0, False)]
    while waiting:
        node, heading, verbatim = waiting.pop()
        tag = (node.tag or "") if node else "p"
        is_block = _BLOCK_TAGS.fullmatch(tag) is not None
        if is_block and heading:
            pieces.append(" ")
        elif is_block and pieces:
            yield from (TextBlock(line, level) for line in "".join(pieces).split("\n"))
            pieces = []
        if node and tag == "-text":
            text = node.text_content or ""
            pieces.append(text if verbatim else text.replace("\n", " "))
            level = heading
        elif node:
            waiting += [(None, heading, verbatim)] * is_block
            inside = heading or _HEADINGS.get(tag, 0), verbatim or tag == "pre"
            waiting += [(child, *inside) for child in reversed(list(node.iter(include_text=True)))]
