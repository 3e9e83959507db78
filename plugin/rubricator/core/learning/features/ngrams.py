"""The concepts' vectorizer: counts of words, character n-grams, and bigrams near the start of a document."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Ints, ranges
from rubricator.core.arrays.compiled import F32, U32, kernel, prefetch
from rubricator.core.arrays.hash_table import KeyTable, expect, expect_key, place_of
from rubricator.core.arrays.sparse import Rows
from rubricator.core.learning.features.char_ngrams import char_ngrams
from rubricator.core.text import TermTable, Tokens
from rubricator.core.text.tokens import Numbered

WORD, PAIR, CHARS, CONSTANT = range(4)
_MOST_OF_A_KIND = 500_000


class NgramOptions(msgspec.Struct, frozen=True, rename={"chars": "letters"}):
    """The weight of a title, the opening tokens in which pairs count, and whether character n-grams do."""

    title_weight: int = 1
    pairs_within: int = 0
    chars: bool = False

    def __post_init__(self) -> None:
        if not (0 < self.title_weight < 2**16 and 0 <= self.pairs_within < 2**31):
            raise ValueError("the weight of a title, or the reach of pairs, is out of range")


class NgramVectorizer:
    """Features are numbered in the order words, pairs, character n-grams, and a constant that all documents have."""

    def __init__(self, options: NgramOptions, words: Sequence[str], pairs: Ints, chars: Ints) -> None:
        self.options, self.words, self.pairs, self.chars = options, words, pairs, chars
        self.kinds = np.repeat(np.arange(4, dtype=np.int8), [len(words), len(pairs), len(chars), 1])
        self._pair_table, self._char_table = KeyTable.of(pairs), KeyTable.of(chars)
        self._word_table = TermTable(words)

    @classmethod
    def fit(cls, tokens: Tokens, options: NgramOptions) -> "NgramVectorizer":
        """All the words, and the pairs and chars that occur more than once."""
        occurrences = np.bincount(tokens.ids, minlength=tokens.strings.size)
        words = sorted(tokens.terms[term] for term in _commonest(occurrences, at_least=1).tolist())
        numbers = TermTable(words).numbers(tokens)
        pairs, repeats = np.unique(_pairs(tokens, numbers, options.pairs_within), return_counts=True)
        pairs = pairs[_commonest(repeats, at_least=2)]
        if not options.chars:
            return cls(options, words, pairs, pairs[:0])
        whole = tokens.unstemmed
        owners, hashes = char_ngrams(whole.terms)
        chars, run_numbers = np.unique(hashes, return_inverse=True)
        run_repeats = np.bincount(run_numbers, np.bincount(whole.ids, minlength=len(whole.terms))[owners])
        return cls(options, words, pairs, chars[_commonest(run_repeats.astype(np.int64), at_least=2)])

    def __len__(self) -> int:
        return len(self.kinds)

    def spell(self, feature: int) -> str:
        """A word or a pair as text."""
        if feature < len(self.words):
            return self.words[feature]
        first, second = divmod(int(self.pairs[feature - len(self.words)]), 2**32)
        return f"{self.words[first]} {self.words[second]}"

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
        options, numbered = self.options, self._word_table.numbered(tokens)
        room = len(tokens.ids) + int(np.minimum(tokens.lengths, options.pairs_within).sum()) + len(tokens)
        spelled = _Spelled(*np.zeros((3, 0), np.uint32))
        if len(self.chars):
            whole = tokens.unstemmed
            assert len(whole.ids) == len(tokens.ids)
            owners, chars = self.char_ngrams_of(whole.terms)
            starts = np.searchsorted(owners, np.arange(whole.strings.size + 1)).astype(np.uint32)
            spelled = _Spelled(whole.ids.view(np.uint32), starts, chars.view(np.uint32))
            room += int(np.diff(starts).take(whole.ids).sum())
        counts, tally = Rows.empty(len(tokens), room + 1), np.zeros(len(self) + 1, np.float32)
        pairs = _Pairs(self._pair_table, len(self.words), options.pairs_within)
        _count(numbered, pairs, spelled, options.title_weight, tally, counts)
        return counts.matrix(len(self))


class _Pairs(NamedTuple):
    table: KeyTable
    first_feature: int
    within: int


class _Spelled(NamedTuple):
    """Token `t` has the character n-grams `features[starts[ids[t]]:starts[ids[t] + 1]]`."""

    ids: U32
    starts: U32
    features: U32


@kernel
def _count(tokens: Numbered, pairs: _Pairs, spelled: _Spelled, title_weight: int, tally: F32, counts: Rows) -> int:
    """`tally` has a zero for each feature. Its extra last place takes the unknown ones, and is never listed."""
    tally[-1], end, unknown = 1, 0, np.uint32(len(tally) - 1)
    for document in range(len(tokens.title_ends)):
        first, last = max(tokens.offsets[document], 0), tokens.offsets[document + 1]
        title_end = tokens.title_ends[document]
        ids, in_title = tokens.ids[first:last], title_end - first
        paired = max(min(pairs.within, len(ids) - 1), 0)
        for at in range(paired):
            expect(pairs.table, _pair(tokens, first + at))
        features = counts.columns[end:][: len(ids)]
        for at in range(len(ids)):
            features[at] = min(np.uint32(tokens.numbers[ids[at]]), unknown)
        end = _tally_all(features, in_title, title_weight, tally, counts, end)
        for at in range(paired):
            expect_key(pairs.table, _pair(tokens, first + at))
        features = counts.columns[end:][:paired]
        for at in range(paired):
            place = place_of(pairs.table, _pair(tokens, first + at))
            features[at] = pairs.first_feature + place if (place >= 0) & (at + 1 != in_title) else unknown
        end = _tally_all(features, in_title, title_weight, tally, counts, end)
        for at in range(first, last if len(spelled.ids) else first):
            for run in range(spelled.starts[spelled.ids[at]], spelled.starts[spelled.ids[at] + 1]):
                end = _tally(spelled.features[run], title_weight if at < title_end else 1, tally, counts, end)
        end = counts.starts[document + 1] = _tally(len(tally) - 2, 1, tally, counts, end)
        for entry in range(counts.starts[document], counts.starts[document + 1]):
            counts.values[entry], tally[counts.columns[entry]] = tally[counts.columns[entry]], 0
    return 0


def _pair(tokens: Numbered, at: int) -> int:
    """The key of a token and the next, or -1 unless both are known."""
    key: int = np.int64(tokens.numbers[tokens.ids[at]]) << 32 | tokens.numbers[tokens.ids[at + 1]]
    return max(key, -1)


def _tally_all(features: U32, in_title: int, title_weight: int, tally: F32, counts: Rows, end: int) -> int:
    """The `features` may stand at the `end` of the list, which grows no faster than they are read."""
    for feature in features:
        prefetch(tally, feature)
    for at in range(len(features)):
        end = _tally(features[at], title_weight if at < in_title else 1, tally, counts, end)
    return end


def _tally(feature: int, weight: int, tally: F32, counts: Rows, end: int) -> int:
    """Lists a feature when it first occurs, without a branch. Gives the list's new end."""
    counts.columns[np.uint64(end)] = feature
    end += 1 if tally[feature] == 0 else 0
    tally[feature] += np.float32(weight)
    return end


def _pairs(tokens: Tokens, numbers: Ints, within: int) -> Ints:
    """Each pair of known words near a start, as one number."""
    at = ranges(tokens.offsets[:-1], np.minimum(tokens.lengths, within))
    at = at[tokens.continues[at]]
    first, second = numbers.take(tokens.ids.take(at)), numbers.take(tokens.ids.take(at + 1))
    known = (first >= 0) & (second >= 0)
    return (first[known].astype(np.int64) << 32) + second[known]


def _commonest(occurrences: Ints, at_least: int) -> Ints:
    ranked = np.argsort(-occurrences, kind="stable")[:_MOST_OF_A_KIND]
    return np.sort(ranked[occurrences[ranked] >= at_least])
