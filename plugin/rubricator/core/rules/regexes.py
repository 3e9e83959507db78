"""Regular expressions, run by RE2 in time linear in the text."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np
import re2

from rubricator.core.arrays import Ints

MAX_REGEX_SIZE = 1000
MAX_REGEX_TEXT = 100_000

_SMALL = 100
_SET_SIZE = 100_000
_MOST_SPANS = 50
# RE2's \b knows ASCII only, and \pL would add a thousand instructions. These are the scripts with spaces.
_LETTERS = "\u00c0-\u0dff\u1e00-\u1fff"
_EDGE = rf"[^0-9a-z{_LETTERS}]"


def _options(memory: int) -> Any:
    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    options.max_mem = memory
    return options


_ALONE = _options(2**20)
_TOGETHER = _options(2**26)


def _whole_words(regex: str) -> str:
    """A match neither begins nor ends inside a word. Punctuation at its ends may touch one, as the % of 50% does."""
    if re.search(rf"[{_LETTERS}]|\\[pPx]", regex):
        return f"(?:^|{_EDGE})({regex})(?:$|{_EDGE})"
    # If letter case were ignored here, the long ſ would bring the ASCII s with it.
    other = f"(?-i:[{_LETTERS}])"
    before, after = rf"[0-9a-z]\b|{other}\B", rf"\b[0-9a-z]|\B{other}"
    return f"(?:^|{_EDGE}|{before})({regex})(?:$|{_EDGE}|{after})"


@lru_cache(maxsize=20_000)
def regex_size(regex: str) -> int:
    """Its number of instructions, which bounds the work for each character."""
    return int(re2.compile(regex, _ALONE).programsize)


def _readable(text: str) -> bytes:
    return text[:MAX_REGEX_TEXT].encode(errors="replace")


def regex_fault(regex: str) -> str | None:
    """Why a regular expression cannot be used, if it cannot."""
    try:
        if regex_size(regex) > MAX_REGEX_SIZE:
            return "the regular expression is too large: shorten its repeats and classes, or split it"
        if re2.compile(_whole_words(regex), _ALONE).search(""):
            return "the regular expression matches empty text: make it ask for at least one character"
    except re2.error as error:
        reason = error.args[0].decode(errors="replace")[:80]
        return f"the regular expression is not valid RE2, which has no look-around or back-references ({reason})"
    return None


def regex_spans(regex: str, text: str) -> Iterator[tuple[int, int]]:
    """The characters of the first matches in one text."""
    compiled, readable, end = re2.compile(_whole_words(regex), _ALONE), _readable(text).decode(), 0
    for _ in range(_MOST_SPANS):
        if not (found := compiled.search(readable, end)) or found.end(1) == end:
            return
        start, end = found.span(1)
        yield start, end


class RegexFinder:
    """One pass over a text names the regular expressions that may match it, and only those are run.

    The pass ignores the edges of words, which would make each of its steps cost as much as there are expressions.
    Large ones have long repeats, which do the same, so of those it looks only for the literal text.
    """

    def __init__(self, regexes: Sequence[str]) -> None:
        self._regexes = regexes
        small = [number for number, regex in enumerate(regexes) if regex_size(regex) <= _SMALL]
        large = [number for number, regex in enumerate(regexes) if regex_size(regex) > _SMALL]
        self._sieves: list[tuple[list[int], Callable[[bytes], list[int] | None]]] = []
        for numbers in _batches(small, _SET_SIZE // _SMALL):
            together = re2.Set.SearchSet(_TOGETHER)
            for number in numbers:
                together.Add(regexes[number])
            together.Compile()
            self._sieves.append((numbers, together.Match))
        for numbers in _batches(large, _SET_SIZE // MAX_REGEX_SIZE):
            literals = re2.Filter()
            for number in numbers:
                literals.Add(regexes[number], _ALONE)
            literals.Compile()
            self._sieves.append((numbers, partial(literals.Match, potential=True)))

    def find(self, texts: Sequence[str]) -> tuple[Ints, Ints]:
        """The numbers of a text and of a regular expression, for each pair that matches."""
        readable = list(map(_readable, texts))
        pairs = [
            (row, numbers[at])
            for numbers, sieve in self._sieves
            for row, found in enumerate(map(sieve, readable))
            if found
            for at in found
            if _alone(self._regexes[numbers[at]]).Match(readable[row])
        ]
        rows, found = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
        return rows, found


@lru_cache(maxsize=2_000)
def _alone(regex: str) -> Any:
    """A set of one, because a set does not spend time on where its match is."""
    alone = re2.Set.SearchSet(_ALONE)
    alone.Add(_whole_words(regex))
    alone.Compile()
    return alone


def _batches(numbers: list[int], size: int) -> Iterator[list[int]]:
    return (numbers[start : start + size] for start in range(0, len(numbers), size))
