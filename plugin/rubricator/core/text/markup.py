"""HTML reduced to the text that a reader sees."""

import re
from html import unescape

from selectolax.lexbor import LexborHTMLParser

# Plain text has angle brackets too, as in <ACME> or <ann@example.org>, so only these count as signs of HTML.
_HTML = re.compile(r"<(?:/[a-z][a-z0-9]*|br ?/?|p|li|!doctype html|[a-z][a-z0-9]* [a-z-]+=[^<>]*)>", re.IGNORECASE)
_BLOCK = re.compile(
    r"</?(?:address|article|aside|blockquote|br|button|caption|d[dlt]|div|figcaption|figure|footer|h[1-6r]|header"
    r"|label|li|main|nav|[ou]l|option|p|pre|section|summary|table|t[dhr])(?:[\s/][^<>]*)?>",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&#?\w{1,32};")
_BLANK_LINES = re.compile(r"\n\s*\n")


def plain_text(text: str) -> str:
    """Text without its tags, scripts and styles, and with a blank line between blocks. Other text stays as it is."""
    if "<" in text and _HTML.search(text, text.index("<"), text.rfind(">") + 1):
        page = LexborHTMLParser(_BLOCK.sub("\n\n", text).replace("</title>", "\n\n</title>").encode(errors="replace"))
        page.strip_tags(["script", "style", "template", "noscript"])
        return _BLANK_LINES.sub("\n\n", page.root.text() if page.root else "").strip()
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text) if "&" in text else text
