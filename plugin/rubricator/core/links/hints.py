"""A prefilter: which documents may name an EU act. Every document passes through it, and most name none."""

from collections.abc import Sequence

import numpy as np
import re2

from rubricator.core.arrays.compiled import I64, U8, kernel
from rubricator.core.documents import Document
from rubricator.core.links.link import CITATION_HINT

NAMES_AN_ACT = re2.compile(rf"{CITATION_HINT}|[0-9]/[0-9]{{1,4}}/(?i:[CEJ])".encode())
"""A citation, or the number that heads an old act, as in 75/364/EEC."""

_MARGIN = 10
"""The shape of a number is told from so many bytes."""


def naming_eu_acts(documents: Sequence[Document]) -> list[int]:
    """Their positions. The pattern reads only texts with a number of the right shape, which is far quicker to find."""
    parts = [part.encode(errors="replace") for document in documents for part in (document.title, document.text)]
    joined = b"\n".join([*parts, bytes(_MARGIN)])
    bounds = np.append(0, np.cumsum(np.fromiter(map(len, parts), np.int64, len(parts)) + 1)[1::2])
    numbered = np.empty(len(documents), np.int64)
    count = _with_numbers(np.frombuffer(joined, np.uint8), bounds, numbered)
    return [at for at in numbered[:count].tolist() if NAMES_AN_ACT.search(joined[bounds[at] : bounds[at + 1]])]


@kernel
def _with_numbers(text: U8, bounds: I64, found: I64) -> int:
    """Nothing in the inner loop branches, so the processor tests many bytes at once."""
    count = 0
    for position in range(len(found)):
        has_number = False
        for at in range(np.uint64(bounds[position]), np.uint64(bounds[position + 1])):
            has_number |= _begins_celex(text, np.uint64(at)) | _precedes_slash_or_of(text, np.uint64(at))
        found[count] = position
        count += has_number
    return count


def _begins_celex(text: U8, at: np.uint64) -> bool:
    """Five digits, a letter, and digits again. A few of them tell."""
    digits = _is_digit(text, at, 0) & _is_digit(text, at, 1) & _is_digit(text, at, 4) & _is_digit(text, at, 7)
    return digits & _is_digit(text, at, 9) & bool(np.uint8(_byte(text, at, 5) - ord("A")) < 26)


def _precedes_slash_or_of(text: U8, at: np.uint64) -> bool:
    """A digit, with at most one character between. Beyond one of several bytes, it does not look."""
    follows = _is_slash_or_of(text, at, 1) | _is_slash_or_of(text, at, 2) | (_byte(text, at, 1) > 127)
    return _is_digit(text, at, 0) & follows


def _is_slash_or_of(text: U8, at: np.uint64, ahead: int) -> bool:
    first, second = _byte(text, at, ahead), _byte(text, at, ahead + 1)
    return (first == ord("/")) | (first == ord("o")) & (second == ord("f"))


def _is_digit(text: U8, at: np.uint64, ahead: int) -> bool:
    return bool(np.uint8(_byte(text, at, ahead) - ord("0")) < 10)


def _byte(text: U8, at: np.uint64, ahead: int) -> int:
    byte: int = text[at + np.uint64(ahead)]
    return byte
