"""A prefilter: which documents may name an EU act. Every document passes through it, and most name none."""

from collections.abc import Sequence

import numpy as np
import re2

from rubricator.core.arrays.compiled import I64, U8, kernel
from rubricator.core.documents import Document
from rubricator.core.links.link import CITATION_HINT

NAMES_AN_ACT = re2.compile(rf"{CITATION_HINT}|[0-9]/[0-9]{{1,4}}/(?i:[CEJ])".encode())
"""A citation, or the number that heads an old act, as in 75/364/EEC."""

_ZERO, _NINE, _A, _Z, _SLASH, _O, _F = b"09AZ/of"
_MARGIN = bytes(8)


def naming_eu_acts(documents: Sequence[Document]) -> list[int]:
    """Their positions. The pattern reads only texts with a number of the right shape, which is far quicker to find."""
    texts = [f"{document.title}\n{document.text}\n".encode(errors="replace") for document in documents]
    bounds = np.cumsum([len(_MARGIN), *map(len, texts)], dtype=np.int64)
    numbered = np.empty(len(texts), np.int64)
    count = _with_numbers(np.frombuffer(b"".join([_MARGIN, *texts, _MARGIN]), np.uint8), bounds, numbered)
    return [position for position in numbered[:count].tolist() if NAMES_AN_ACT.search(texts[position])]


@kernel
def _with_numbers(text: U8, bounds: I64, found: I64) -> int:
    count = 0
    for position in range(len(found)):
        for at in range(np.uint64(bounds[position]), np.uint64(bounds[position + 1])):
            if _ZERO <= text[at] <= _NINE and _ends_a_number(text, int(at)):
                found[count] = position
                count += 1
                break
    return count


def _ends_a_number(text: U8, digit: int) -> bool:
    """Whether a digit is the fifth of a CELEX number, or has "/" or "of" after it, at most one character away."""
    if _A <= text[digit + 1] <= _Z and _ZERO <= text[digit - 1] <= _NINE and _ZERO <= text[digit - 4] <= _NINE:
        return True
    beyond = digit + 2
    while text[beyond] & 0xC0 == 0x80:
        beyond += 1
    return _is_slash_or_of(text, digit + 1) or _is_slash_or_of(text, beyond)


def _is_slash_or_of(text: U8, at: int) -> bool:
    return bool(text[at] == _SLASH or (text[at] == _O and text[at + 1] == _F))
