"""Prefix and proximity matching, on a whole batch."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from rubricator.core.arrays import Ints, ranges
from rubricator.core.text import Matches, TermTable, Tokens

_ANCHORS_AT_ONCE = 50_000


class PrefixFinder:
    def __init__(self, prefixes: Sequence[str]) -> None:
        self._numbers: dict[str, list[int]] = {}
        for number, prefix in enumerate(prefixes):
            self._numbers.setdefault(prefix, []).append(number)
        self._lengths = sorted({len(prefix) for prefix in prefixes})
        self._prefixes_of = lru_cache(maxsize=200_000)(self._look_up)

    def find(self, tokens: Tokens) -> Matches:
        # A stem may be shorter than the prefix: `universit*` must find "university", whose stem is "univers".
        words = tokens.unstemmed
        found = list(map(self._prefixes_of, words.terms))
        counts = np.fromiter(map(len, found), np.int64, len(found))
        prefixes = np.fromiter(chain.from_iterable(found), np.int64)
        starts = np.flatnonzero((counts > 0).take(words.ids))
        hit = words.ids[starts]
        starts = np.repeat(starts, counts[hit])
        chosen = ranges((np.cumsum(counts) - counts)[hit], counts[hit])
        return Matches(np.searchsorted(tokens.offsets, starts, side="right") - 1, prefixes[chosen], starts, starts + 1)

    def _look_up(self, word: str) -> tuple[int, ...]:
        return tuple(n for length in self._lengths if length <= len(word) for n in self._numbers.get(word[:length], ()))


class NearFinder:
    """Finds sets of terms, each given with the most other words that may stand among them."""

    def __init__(self, sets: Sequence[tuple[Sequence[str], int]]) -> None:
        self._vocabulary: dict[str, int] = {}
        counted = [Counter(terms) for terms, _ in sets]
        self._sizes = np.array([len(terms) for terms in counted], dtype=np.int64)
        self._firsts = np.cumsum(self._sizes) - self._sizes
        numbers = [self._vocabulary.setdefault(term, len(self._vocabulary)) for terms in counted for term in terms]
        self._table = TermTable(self._vocabulary)
        self._terms = np.array(numbers, dtype=np.int64)
        self._repeats = np.array([repeats for terms in counted for repeats in terms.values()], dtype=np.int64)
        self._widths = np.array([len(terms) + gap for terms, gap in sets], dtype=np.int64)

    def find(self, tokens: Tokens) -> Matches:
        """The first occurrence of each set in each title and each text."""
        numbers = self._table.numbers(tokens)
        places = np.flatnonzero((numbers >= 0).take(tokens.ids))
        terms, stride = numbers.take(tokens.ids.take(places)).astype(np.int64), len(tokens.ids)
        # In the order of term, then place; the last key stands for "no more".
        keys = np.append(np.sort(terms * stride + places), np.iinfo(np.int64).max)
        firsts = np.searchsorted(keys, np.arange(len(self._vocabulary) + 1) * stride)
        counts = np.diff(firsts)
        rarest = np.minimum.reduceat(counts[self._terms] * len(counts) + self._terms, self._firsts) % len(counts)
        bounds = np.append(np.column_stack([tokens.offsets[:-1], tokens.title_ends]), stride)

        found = [np.zeros((3, 0), dtype=np.int64)]
        ends = np.cumsum(counts[rarest])
        for first in range(0, ends[-1], _ANCHORS_AT_ONCE):
            anchors = np.arange(first, min(first + _ANCHORS_AT_ONCE, ends[-1]))
            sets = np.searchsorted(ends, anchors, side="right")
            at = keys[firsts[rarest[sets] + 1] - (ends[sets] - anchors)] % stride
            found.append(self._windows(keys, stride, bounds, sets, at))
        sets, starts, stops = np.concatenate(found, axis=1)
        return Matches(np.searchsorted(tokens.offsets, starts, side="right") - 1, sets, starts, stops)

    def _windows(self, keys: Ints, stride: int, bounds: Ints, sets: Ints, anchors: Ints) -> Ints:
        """The sets, starts and ends of matches around anchors, the places of each set's rarest term.

        A window opens at one of the set's terms within reach before the anchor, and must hold the next of them all.
        """
        fields = np.searchsorted(bounds, anchors, side="right")
        lows = np.maximum(anchors - self._widths[sets] + 1, bounds[fields - 1])
        close = np.flatnonzero(self._reach(keys, stride, sets, lows) < anchors + self._widths[sets])
        owners = np.repeat(close, self._sizes[sets[close]])
        bases = self._terms[self._members(sets[close])] * stride
        firsts = np.searchsorted(keys, bases + lows[owners])
        counts = np.searchsorted(keys, bases + anchors[owners], side="right") - firsts
        # Anchors that are close together share their windows.
        opened = np.repeat(sets[owners], counts) * stride + keys[ranges(firsts, counts)] % stride
        sets, starts = np.divmod(np.unique(opened), stride)

        fields, lasts = np.searchsorted(bounds, starts, side="right"), self._reach(keys, stride, sets, starts)
        hits = np.flatnonzero(lasts < np.minimum(starts + self._widths[sets], bounds[fields]))
        hits = hits[np.unique(sets[hits] * len(bounds) + fields[hits], return_index=True)[1]]
        return np.stack([sets[hits], starts[hits], lasts[hits] + 1])

    def _reach(self, keys: Ints, stride: int, sets: Ints, starts: Ints) -> Ints:
        """The place by which all of a set's terms have occurred, from a start on; past the end if they never do."""
        sizes, members = self._sizes[sets], self._members(sets)
        bases = self._terms[members] * stride
        following = np.searchsorted(keys, bases + np.repeat(starts, sizes)) + self._repeats[members] - 1
        return np.maximum.reduceat(keys[np.minimum(following, len(keys) - 1)] - bases, np.cumsum(sizes) - sizes)

    def _members(self, sets: Ints) -> Ints:
        return ranges(self._firsts[sets], self._sizes[sets])
