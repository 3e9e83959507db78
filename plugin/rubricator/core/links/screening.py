"""Ruling out, a batch at a time, the many documents that have nothing to do with EU acts."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

import re2

from rubricator.core.documents import Document
from rubricator.core.links.eu import CELEX, LAST_WORDS

_HINT = re2.compile(rf"(?i:{LAST_WORDS})|{CELEX}".encode())


def naming_eu_acts(documents: Sequence[Document]) -> set[int]:
    """The positions of those that name a kind of act or a CELEX number. No other cites an act or is headed as one."""
    texts = [f"{document.title}\n{document.text}\n".encode(errors="replace") for document in documents]
    starts, batch = [0, *accumulate(map(len, texts))], b"".join(texts)
    found, following = set(), 0
    while hint := _HINT.search(batch, starts[following]):
        following = bisect_right(starts, hint.start())
        found.add(following - 1)
    return found
