"""The signs that terms lose, though they tell names apart: C, C++ and C#, or Net and .NET."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from rubricator.core.arrays import Ints
from rubricator.core.text.analyzer import Analyzer

# The dot of "ASP.NET" counts; that of "example.net" does not. Nor does the plus of "Dolce+Gabbana".
_DOT = re.compile(r"\.(?:(?<![\w.]\.)(?=[A-Za-z])|(?=[A-Z]{2}))")
_ENDING = re.compile(r"[+#](?<=[A-Za-z].)[+#]*(?![A-Za-z+#])")
_LONGEST_CODE = 3

Signs = tuple[str | None, ...]
"""What each word of a name must carry, or None where anything will do."""


def _has_signs(text: str) -> bool:
    return bool(_DOT.search(text) or _ENDING.search(text))


def signs_at(text: str, start: int, end: int) -> str:
    """The dot before a word and the pluses or sharps after it."""
    ending = _ENDING.match(text, end)
    return ("." if start and _DOT.match(text, start - 1) else "") + (ending[0] if ending else "")


def signed_words(text: str, analyzer: Analyzer, wanted: Ints) -> dict[int, str]:
    """The signs of those `wanted` words of a plain text that have any, by their number. A sign always ends a chunk."""
    chunks, bounds = analyzer.chunks(text)
    wanted = wanted[wanted < bounds[-1]]
    own = np.searchsorted(bounds, wanted, side="right") - 1
    starts, ends = chunks.starts[own].view(np.int64), chunks.ends[own].view(np.int64)
    data = np.frombuffer(text.encode(errors="replace") + b" ", np.uint8)
    after_dot = (wanted == bounds[own]) & (data[starts - 1] == ord("."))
    before_sign = (wanted + 1 == bounds[own + 1]) & np.isin(data[ends], list(b"+#"))
    # The patterns count characters, of which the further bytes are 0b10xxxxxx.
    further = np.flatnonzero(data & 0xC0 == 0x80)
    signed: dict[int, str] = {}
    for pattern, chosen, places in (_DOT, after_dot, starts - 1), (_ENDING, before_sign, ends):
        characters = places[chosen] - np.searchsorted(further, places[chosen])
        for word, at in zip(wanted[chosen].tolist(), characters.tolist(), strict=True):
            if sign := pattern.match(text, at):
                signed[word] = signed.get(word, "") + sign[0]
    return signed


def required_signs(names: Sequence[str], terms: Sequence[Sequence[str]], analyzer: Analyzer) -> dict[int, Signs]:
    """By the number of each name that would be mistaken without its signs, or with some. `terms` are each name's.

    That is a lone letter, a short word with signs, or one of names that differ only in signs: "LGBTQ+" is none.
    """
    alike = defaultdict(list)
    for number, phrase in enumerate(terms):
        alike[tuple(phrase)].append(number)
    required = {}
    for shared, numbers in alike.items():
        is_letter = len(shared) == 1 and len(shared[0]) == 1 and shared[0].isascii()
        if is_letter or any(_has_signs(names[number]) for number in numbers):
            signs = {number: _of_name(names[number], analyzer) for number in numbers}
            rivals = len({tuple(sign or "" for sign in own) for own in signs.values()}) > 1
            for number, own in signs.items():
                is_code = any(sign and len(term) <= _LONGEST_CODE for sign, term in zip(own, shared, strict=False))
                if is_letter or rivals or is_code:
                    required[number] = own
    return required


def signs_agree(required: Signs, found: Sequence[str]) -> bool:
    return all(wanted in (None, signs) for wanted, signs in zip(required, found, strict=False))


def _of_name(name: str, analyzer: Analyzer) -> Signs:
    """After "ASP", the word "NET" needs no dot to be known."""
    found = (signs_at(name, span.start, span.end) for span in analyzer.spans(name))
    return tuple(None if at and signs == "." else signs for at, signs in enumerate(found))
