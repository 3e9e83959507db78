"""The concepts' vectorizer: counts of words, character n-grams, and bigrams near the start of a document."""

from collections.abc import Sequence

import msgspec
import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from rubricator.core.arrays import Floats, Ints, ranges
from rubricator.core.arrays.hash_table import KeyTable
from rubricator.core.learning.features.char_ngrams import char_ngrams
from rubricator.core.text import TermTable, Tokens

WORD, PAIR, CHARS, CONSTANT = range(4)
_MOST_OF_A_KIND = 500_000


class NgramOptions(msgspec.Struct, frozen=True, rename={"chars": "letters"}):
    """The weight of a title, the opening tokens in which pairs count, and whether character n-grams do."""

    title_weight: int = 1
    pairs_within: int = 0
    chars: bool = False


class NgramVectorizer:
    """Features are numbered in the order words, pairs, character n-grams, and a constant that all documents have."""

    def __init__(self, options: NgramOptions, words: Sequence[str], pairs: Ints, chars: Ints) -> None:
        self.options, self.words, self.pairs, self.chars = options, words, pairs, chars
        self.kinds = np.repeat(np.arange(4, dtype=np.int8), [len(words), len(pairs), len(chars), 1])
        self._pair_table, self._char_table = KeyTable(pairs), KeyTable(chars)
        self._word_table = TermTable(words)

    @classmethod
    def fit(cls, tokens: Tokens, options: NgramOptions) -> "NgramVectorizer":
        """All the words, and the pairs and chars that occur more than once."""
        occurrences = np.bincount(tokens.ids, minlength=len(tokens.terms))
        words = sorted(tokens.terms[term] for term in _commonest(occurrences, at_least=1).tolist())
        nothing = np.zeros(0, np.int64)
        numbers = cls(options, words, nothing, nothing)._word_table.numbers(tokens)
        pairs, repeats = np.unique(_pairs(tokens, numbers, options.pairs_within)[1], return_counts=True)
        pairs = pairs[_commonest(repeats, at_least=2)]
        if not options.chars:
            return cls(options, words, pairs, nothing)
        whole = tokens.unstemmed
        owners, hashes = char_ngrams(whole.terms)
        chars, run_numbers = np.unique(hashes, return_inverse=True)
        run_repeats = np.bincount(run_numbers, np.bincount(whole.ids, minlength=len(whole.terms))[owners])
        return cls(options, words, pairs, chars[_commonest(run_repeats.astype(np.int64), at_least=2)])

    def __len__(self) -> int:
        return len(self.kinds)

    def spell(self, feature: int) -> str:
        """A word or a pair as text."""
        if self.kinds[feature] == WORD:
            return self.words[feature]
        return " ".join(self.words[word] for word in divmod(int(self.pairs[feature - len(self.words)]), 2**32))

    def words_in(self, tokens: Tokens) -> Ints:
        """The features of those terms that are known words."""
        numbers = self._word_table.numbers(tokens)
        return np.sort(numbers[numbers >= 0])

    def char_ngrams_of(self, words: Sequence[str]) -> tuple[Ints, Ints]:
        """The known character n-grams in some whole words: the word's number and the run's feature."""
        owners, hashes = char_ngrams(words)
        found = self._char_table.places(hashes)
        return owners[found >= 0], (found[found >= 0] + len(self.words) + len(self.pairs)).astype(np.int32)

    def count(self, tokens: Tokens) -> csr_array:
        """Documents by features. A row's order follows its own text, so it sums alike whatever else is in the batch."""
        numbers = self._word_table.numbers(tokens)
        at, pairs = _pairs(tokens, numbers, self.options.pairs_within)
        pairs = self._pair_table.places(pairs)
        at, pairs = at[pairs >= 0], pairs[pairs >= 0] + len(self.words)
        weights = np.where(tokens.in_title, np.float32(self.options.title_weight), np.float32(1))

        # Documents by what occurs in them, times what occurs by its features: the product adds up the repeats.
        known = np.concatenate([[0], np.cumsum(numbers >= 0)])
        factors = [
            (_rows(tokens.ids, tokens.offsets, len(numbers), weights), _rows(numbers[numbers >= 0], known, len(self))),
            (
                _rows(np.arange(len(at)), np.searchsorted(at, tokens.offsets), len(at), weights[at]),
                _rows(pairs, np.arange(len(at) + 1), len(self)),
            ),
            (
                _rows(np.zeros(len(tokens), np.int32), np.arange(len(tokens) + 1), 1),
                _rows(np.array([len(self) - 1]), np.arange(2), len(self)),
            ),
        ]
        if len(self.chars):
            whole = tokens.unstemmed
            owners, chars = self.char_ngrams_of(whole.terms)
            spelled = _rows(chars, np.searchsorted(owners, np.arange(len(whole.terms) + 1)), len(self))
            factors.append((_rows(whole.ids, whole.offsets, len(whole.terms), weights), spelled))
        occurrences, features = zip(*factors, strict=True)
        return csr_array(hstack(occurrences, format="csr") @ vstack(features, format="csr"))


def _rows(columns: Ints, starts: Ints, width: int, weights: Floats | None = None) -> csr_array:
    data = np.ones(len(columns), np.float32) if weights is None else weights
    parts = data, columns.astype(np.int32, copy=False), starts.astype(np.int32)
    return csr_array(parts, shape=(len(starts) - 1, width))


def _pairs(tokens: Tokens, numbers: Ints, within: int) -> tuple[Ints, Ints]:
    """Where pairs of known words begin, and each pair as one number."""
    at = ranges(tokens.offsets[:-1], np.minimum(tokens.lengths, within))
    at = at[tokens.continues[at]]
    first, second = numbers.take(tokens.ids.take(at)), numbers.take(tokens.ids.take(at + 1))
    known = (first >= 0) & (second >= 0)
    return at[known], (first[known].astype(np.int64) << 32) + second[known]


def _commonest(occurrences: Ints, at_least: int) -> Ints:
    ranked = np.argsort(-occurrences, kind="stable")[:_MOST_OF_A_KIND]
    return np.sort(ranked[occurrences[ranked] >= at_least])
