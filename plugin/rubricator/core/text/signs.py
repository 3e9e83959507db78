"""The signs that terms lose, though they tell names apart: C, C++ and C#, or Net and .NET."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, pairwise

import numpy as np

from rubricator.core.text.analyzer import Analyzer
from rubricator.core.text.tokens import TermTable

# The dot of "ASP.NET" counts; that of "example.net" does not. Nor does the plus of "Dolce+Gabbana".
_DOT = re.compile(r"\.(?:(?<![\w.]\.)(?=[A-Za-z])|(?=[A-Z]{2}))")
_AFTER_SIGN = r"(?<=[A-Za-z].)[+#]*(?![A-Za-z+#])"
_ENDING = re.compile(f"[+#]{_AFTER_SIGN}")
# A search for one character is many times faster than for either of two.
_SEARCHES = {".": _DOT, "+": re.compile(rf"\+{_AFTER_SIGN}"), "#": re.compile(f"#{_AFTER_SIGN}")}
_LONGEST_CODE = 3

Signs = tuple[str | None, ...]
"""What each word of a name must carry, or None where anything will do."""


def _has_signs(text: str) -> bool:
    return bool(_DOT.search(text) or _ENDING.search(text))


def signs_at(text: str, start: int, end: int) -> str:
    """The dot before a word and the pluses or sharps after it."""
    ending = _ENDING.match(text, end)
    return ("." if start and _DOT.match(text, start - 1) else "") + (ending[0] if ending else "")


def signed_words(texts: Sequence[str], analyzer: Analyzer, wanted: TermTable) -> list[dict[int, str]]:
    """For each plain text, the signs of its `wanted` words, by their number. Words are counted between signs."""
    found = [sorted(_signs_in(text), key=re.Match.start) for text in texts]
    beside = analyzer.plain_texts(
        word for text, signs in zip(texts, found, strict=True) for word in _beside(text, signs)
    )
    matters = iter(np.bincount(beside.documents, wanted.numbers(beside)[beside.ids] >= 0, len(beside)).tolist())
    found = [[sign for sign in signs if next(matters)] for signs in found]
    cuts = ([0, *map(re.Match.start, signs)] for signs in found)
    pieces = (text[start:end] for text, at in zip(texts, cuts, strict=True) for start, end in pairwise(at))
    lengths = iter(analyzer.plain_texts(pieces).lengths.tolist())
    signed: list[dict[int, str]] = [{} for _ in texts]
    for words, signs in zip(signed, found, strict=True):
        for sign, before in zip(signs, accumulate(islice(lengths, len(signs))), strict=True):
            number = before if sign[0] == "." else before - 1
            words[number] = words.get(number, "") + sign[0]
    return signed


def _signs_in(text: str) -> list[re.Match[str]]:
    return [found for sign, pattern in _SEARCHES.items() if sign in text for found in pattern.finditer(text)]


def _beside(text: str, signs: Sequence[re.Match[str]]) -> Iterator[str]:
    """For each sign, a piece of the text that holds the word which carries it."""
    cuts = [0, *map(re.Match.start, signs), len(text)]
    for before, at, after in zip(cuts, cuts[1:], cuts[2:], strict=False):
        if text[at] == ".":
            yield text[at : space if (space := text.find(" ", at, after)) >= 0 else after]
        else:
            yield text[max(text.rfind(" ", before, at), before) : at]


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
