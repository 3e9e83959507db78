"""Regular expressions, run by RE2 in time linear in the text."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import re2

from rubricator.core.arrays import Ints

MAX_REGEX_SIZE = 1000
MAX_REGEX_TEXT = 100_000

_SET_SIZE = 40_000
_MOST_SPANS = 50
# RE2's \b knows ASCII only, and \pL would add a thousand instructions. These are the scripts with spaces.
_EDGE = r"[^0-9a-z\x{C0}-\x{DFF}\x{1E00}-\x{1FFF}]"


def _options(memory: int) -> Any:
    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    options.max_mem = memory
    return options


_ALONE = _options(2**20)
_TOGETHER = _options(2**26)


def _whole_words(regex: str) -> str:
    return f"(?:^|{_EDGE})({regex})(?:$|{_EDGE})"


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
    except UnicodeError:
        return "the regular expression is not valid Unicode"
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
    """Looks for many regular expressions in one pass over each text."""

    def __init__(self, regexes: Sequence[str]) -> None:
        self._sets: list[tuple[int, Any]] = []
        room = 0
        for number, regex in enumerate(regexes):
            if room <= 0:
                self._sets.append((number, re2.Set.SearchSet(_TOGETHER)))
                room = _SET_SIZE
            self._sets[-1][1].Add(_whole_words(regex))
            room -= regex_size(regex) + regex_size(_whole_words("x"))
        for _, together in self._sets:
            together.Compile()

    def find(self, texts: Sequence[str]) -> tuple[Ints, Ints]:
        """The numbers of a text and of a regular expression, for each pair that matches."""
        readable = list(map(_readable, texts))
        pairs = [
            (row, first + number)
            for first, together in self._sets
            for row, found in enumerate(map(together.Match, readable))
            for number in found or ()
        ]
        rows, numbers = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
        return rows, numbers
