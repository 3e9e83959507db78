"""The features that a learner counts: words, and near the start of a document word pairs and runs of letters."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, vstack

from rubricator.core.arrays import Flags, Ints, places, ranges
from rubricator.core.filing.letters import letter_runs
from rubricator.core.text import Tokens

WORD, PAIR, LETTERS, CONSTANT = range(4)
_MOST_OF_A_KIND = 500_000
_TOKENS_AT_ONCE = 500_000
_DOCUMENTS_AT_ONCE = 1024


@dataclass(frozen=True, slots=True)
class Reading:
    """How many times a title counts, and in how many opening tokens pairs and runs of letters are looked for."""

    title_weight: int = 1
    pairs_within: int = 0
    letters_within: int = 0


class Vocabulary:
    """Features are numbered in the order words, pairs, runs of letters, and last a constant that every document has."""

    def __init__(self, reading: Reading, words: Sequence[str], pairs: Ints, runs: Ints) -> None:
        self.reading, self.words, self.pairs, self.runs = reading, words, pairs, runs
        self.kinds = np.repeat(np.arange(4, dtype=np.int8), [len(words), len(pairs), len(runs), 1])
        self._numbers = {word: number for number, word in enumerate(words)}

    @classmethod
    def gather(cls, tokens: Tokens, reading: Reading) -> "Vocabulary":
        """All the words, and the pairs and runs that occur more than once."""
        occurrences = np.bincount(tokens.ids, minlength=len(tokens.terms))
        words = sorted(tokens.terms[term] for term in _commonest(occurrences, at_least=1).tolist())
        nothing = np.zeros(0, np.int64)
        numbers = tokens.lookup(cls(reading, words, nothing, nothing)._numbers)
        pairs, repeats = np.unique(_pairs(tokens, numbers, reading.pairs_within)[1], return_counts=True)
        owners, hashes = letter_runs(tokens.terms if reading.letters_within else [])
        runs, run_numbers = np.unique(hashes, return_inverse=True)
        run_repeats = np.bincount(run_numbers, occurrences[owners]).astype(np.int64)
        return cls(reading, words, pairs[_commonest(repeats, at_least=2)], runs[_commonest(run_repeats, at_least=2)])

    def __len__(self) -> int:
        return len(self.kinds)

    def spell(self, feature: int) -> str:
        """A word or a pair as text."""
        if self.kinds[feature] == WORD:
            return self.words[feature]
        return " ".join(self.words[word] for word in divmod(int(self.pairs[feature - len(self.words)]), 2**32))

    def runs_of(self, terms: Sequence[str]) -> tuple[Ints, Ints]:
        """The known runs of letters in some terms: the term's number and the run's feature."""
        owners, hashes = letter_runs(terms if len(self.runs) else [])
        found = places(self.runs, hashes)
        return owners[found >= 0], (found[found >= 0] + len(self.words) + len(self.pairs)).astype(np.int32)

    def count(self, tokens: Tokens) -> csr_array:
        """Documents by features. A row is the same, to the last bit, whatever else is in the batch."""
        numbers = tokens.lookup(self._numbers)
        owners, runs = self.runs_of(tokens.terms)
        run_starts = np.searchsorted(owners, np.arange(len(tokens.terms) + 1 if len(runs) else 0))
        pieces = tokens.offsets[:-1] // _TOKENS_AT_ONCE + np.arange(len(tokens)) // _DOCUMENTS_AT_ONCE
        cuts = [0, *(np.flatnonzero(np.diff(pieces)) + 1), len(tokens)]
        if len(cuts) == 2:
            return self._count(tokens, numbers, run_starts, runs)
        parts = [self._count(tokens.take(np.arange(*cut)), numbers, run_starts, runs) for cut in pairwise(cuts)]
        return csr_array(vstack(parts, format="csr"))

    def _count(self, tokens: Tokens, numbers: Ints, run_starts: Ints, runs: Ints) -> csr_array:
        # An occurrence is one 32-bit number, its row's offset plus its feature, so one sort brings equal ones together.
        offsets = np.arange(len(tokens) + 1, dtype=np.int32) * len(self)
        rows = np.repeat(offsets[:-1], tokens.lengths)
        words = numbers.take(tokens.ids)
        found: list[tuple[Ints, Ints | slice, Flags]] = [(rows + words, slice(None), words >= 0)]
        at, pairs = _pairs(tokens, numbers, self.reading.pairs_within)
        pairs = places(self.pairs, pairs)
        found.append((rows[at] + pairs.astype(np.int32) + len(self.words), at, pairs >= 0))
        if len(runs):
            at = _opening(tokens, self.reading.letters_within)
            starts = run_starts[tokens.ids[at]]
            sizes = run_starts[tokens.ids[at] + 1] - starts
            at = np.repeat(at, sizes)
            found.append((rows[at] + runs[ranges(starts, sizes)], at, np.ones(len(at), dtype=bool)))

        keys = [offsets[1:] - 1]
        for occurrences, where, known in found:
            again = [occurrences[known & tokens.in_title[where]]] * (self.reading.title_weight - 1)
            keys += [occurrences[known], *again]
        distinct, counts = np.unique(np.concatenate(keys), return_counts=True)
        starts = np.searchsorted(distinct, offsets).astype(np.int32)
        features = distinct - np.repeat(offsets[:-1], np.diff(starts))
        return csr_array((counts.astype(np.float32), features, starts), shape=(len(tokens), len(self)))


def _opening(tokens: Tokens, within: int) -> Ints:
    return ranges(tokens.offsets[:-1], np.minimum(tokens.lengths, within))


def _pairs(tokens: Tokens, numbers: Ints, within: int) -> tuple[Ints, Ints]:
    """Where pairs of known words begin, and each pair as one number."""
    at = _opening(tokens, within)
    at = at[tokens.continues[at]]
    first, second = numbers.take(tokens.ids.take(at)), numbers.take(tokens.ids.take(at + 1))
    known = (first >= 0) & (second >= 0)
    return at[known], (first[known].astype(np.int64) << 32) + second[known]


def _commonest(occurrences: Ints, at_least: int) -> Ints:
    ranked = np.argsort(-occurrences, kind="stable")[:_MOST_OF_A_KIND]
    return np.sort(ranked[occurrences[ranked] >= at_least])
