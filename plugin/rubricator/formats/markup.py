"""The limit on nesting in HTML and XML, whose parsers take time that grows with the square of the depth."""

import re

from rubricator.core.limits import MAX_OPEN_TAGS
from rubricator.errors import InputError

_NEEDS_NO_END = "a|area|w?br|hr|col|d[dt]|embed|img|input|li|link|meta|option|p|param|source|t[dhr]|tbody|track"
_TAG = re.compile(rf"<(/?)(?!(?:{_NEEDS_NO_END})[\s>])[a-z][\w:.-]*+(?:\s[^<>]*+)?(?<!/)>", re.IGNORECASE)


def check_nesting(markup: str, name: str) -> None:
    depth = 0
    for tag in _TAG.finditer(markup):
        depth = max(depth - 1, 0) if tag[1] else depth + 1
        if depth > MAX_OPEN_TAGS:
            raise InputError(f"{name} is nested deeper than the limit of {MAX_OPEN_TAGS:,} elements: close its tags")
