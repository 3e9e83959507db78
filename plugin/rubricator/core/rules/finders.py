"""Finds prefixes and near words in a whole batch, as PhraseFinder does phrases."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Ints, ranges
from rubricator.core.text import Matches, Tokens

_ANCHORS_AT_ONCE = 200_000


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
        starts = np.flatnonzero((counts > 0)[words.ids])
        hit = words.ids[starts]
        starts = np.repeat(starts, counts[hit])
        chosen = ranges((np.cumsum(counts) - counts)[hit], counts[hit])
        return Matches(tokens.documents[starts], prefixes[chosen], starts, starts + 1)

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
        self._terms = np.array(numbers, dtype=np.int64)
        self._repeats = np.array([repeats for terms in counted for repeats in terms.values()], dtype=np.int64)
        self._widths = np.array([len(terms) + gap for terms, gap in sets], dtype=np.int64)

    def find(self, tokens: Tokens) -> Matches:
        """The first occurrence of each set in each title and each text."""
        numbers = tokens.lookup(self._vocabulary)
        places = np.flatnonzero((numbers >= 0)[tokens.ids])
        terms = numbers[tokens.ids[places]].astype(np.int64)
        bounds = np.append(np.column_stack([tokens.offsets[:-1], tokens.title_ends]), len(tokens.ids))
        fields = np.searchsorted(bounds, places, side="right") - 1
        # In the order of term, then place; the last key stands for "no more".
        keys = np.append(np.sort(terms * len(tokens.ids) + places), np.iinfo(np.int64).max)
        fields, sets = self._candidates(fields, terms, len(bounds) - 1)

        found = [np.zeros((4, 0), dtype=np.int64)]
        most_anchors = np.cumsum(np.diff(bounds)[fields])
        for piece in np.split(np.arange(len(sets)), np.flatnonzero(np.diff(most_anchors // _ANCHORS_AT_ONCE)) + 1):
            at = fields[piece]
            which, starts, ends = self._windows(keys, len(tokens.ids), sets[piece], bounds[at], bounds[at + 1])
            found.append(np.stack([at[which] // 2, sets[piece][which], starts, ends]))
        return Matches(*np.concatenate(found, axis=1))

    def _candidates(self, fields: Ints, terms: Ints, field_count: int) -> tuple[Ints, Ints]:
        """The pairs of a field and a set whose rarest term it has."""
        size = len(self._vocabulary)
        frequencies = np.bincount(terms, minlength=size)
        rarest = np.minimum.reduceat(frequencies[self._terms] * size + self._terms, self._firsts) % size
        sets = np.arange(len(rarest))
        sets_of = csr_array((np.ones(len(sets), bool), (rarest, sets)), shape=(size, len(sets)))
        present = csr_array((np.ones(len(terms), bool), (fields, terms)), shape=(field_count, size))
        pairs = (present @ sets_of).tocoo()
        return pairs.row, pairs.col

    def _windows(self, keys: Ints, stride: int, sets: Ints, begins: Ints, ends: Ints) -> tuple[Ints, Ints, Ints]:
        """A window opens at each occurrence of one of a set's terms, and must hold the next occurrence of them all."""
        owners = np.repeat(np.arange(len(sets)), self._sizes[sets])
        bases = self._terms[ranges(self._firsts[sets], self._sizes[sets])] * stride
        firsts = np.searchsorted(keys, bases + begins[owners])
        counts = np.searchsorted(keys, bases + ends[owners]) - firsts
        counts[np.isin(owners, owners[counts == 0])] = 0
        starts, owners = keys[ranges(firsts, counts)] % stride, np.repeat(owners, counts)

        sizes = self._sizes[sets[owners]]
        members = ranges(self._firsts[sets[owners]], sizes)
        bases = self._terms[members] * stride
        following = np.searchsorted(keys, bases + np.repeat(starts, sizes)) + self._repeats[members] - 1
        lasts = np.maximum.reduceat(keys[np.minimum(following, len(keys) - 1)] - bases, np.cumsum(sizes) - sizes)
        close = np.flatnonzero(lasts < np.minimum(starts + self._widths[sets[owners]], ends[owners]))
        close = close[np.argsort(starts[close], kind="stable")]
        chosen = close[np.unique(owners[close], return_index=True)[1]]
        return owners[chosen], starts[chosen], lasts[chosen] + 1
