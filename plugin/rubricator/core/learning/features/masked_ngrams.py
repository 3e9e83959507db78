"""The attributes' vectorizer: unigrams and bigrams with the concept masked, and those of the opening once more."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats, Ints, places
from rubricator.core.text import Tokens

# No term has angle brackets, so these stand for no word.
PLACEHOLDERS = ("<start>", "<concept>", "<number>")
_START, _CONCEPT, _NUMBER = range(3)
_OPENING_WORDS = 20
_OPENING_WEIGHT = 0.7
_MOST_FEATURES = 300_000


@dataclass(frozen=True, slots=True, eq=False)
class Occurrences:
    """Parallel arrays: a feature, and the places of its first and last token."""

    features: Ints
    firsts: Ints
    lasts: Ints


@dataclass(frozen=True, eq=False)
class MaskedVectorizer:
    """A feature's key is made of whether it is in the opening, the term before it if it is a pair, and its term."""

    terms: Sequence[str]
    keys: Ints
    idf: Floats
    word_order: bool

    @classmethod
    def fit(cls, tokens: Tokens, masked: Flags, word_order: bool) -> Self:
        used = (tokens.terms[term] for term in np.unique(tokens.ids[~masked]).tolist())
        terms = [*PLACEHOLDERS, *sorted(term for term in used if not term[0].isdigit())]
        found = cls(terms, np.arange(0), np.zeros(0), word_order)._keyed(tokens, masked)
        keys, columns = np.unique(found.features, return_inverse=True)
        frequencies = np.bincount(_counts(tokens, columns, found.lasts, len(keys)).indices, minlength=len(keys))
        kept = np.flatnonzero((frequencies > 1) | (keys < len(terms)))
        kept = np.sort(kept[np.argsort(-frequencies[kept], kind="stable")[:_MOST_FEATURES]])
        # The root of the inverse document frequency: everyday words tell more about attributes than about subjects.
        idf = np.sqrt(1 + np.log(len(tokens) / frequencies[kept]))
        return cls(terms, keys[kept], idf.astype(np.float32), word_order)

    def __len__(self) -> int:
        return len(self.keys)

    def occurrences(self, tokens: Tokens, masked: Flags) -> Occurrences:
        found = self._keyed(tokens, masked)
        columns = places(self.keys, found.features)
        return Occurrences(columns[columns >= 0], found.firsts[columns >= 0], found.lasts[columns >= 0])

    def matrix(self, tokens: Tokens, masked: Flags) -> csr_array:
        """Documents by features. The whole text and the opening each have a fixed length."""
        found = self.occurrences(tokens, masked)
        matrix = _counts(tokens, found.features, found.lasts, len(self))
        values = np.log1p(matrix.data) * self.idf[matrix.indices]
        opening = self.keys[matrix.indices] >= self._opening
        blocks = 2 * np.repeat(np.arange(len(tokens)), np.diff(matrix.indptr)) + opening
        lengths = np.sqrt(np.bincount(blocks, values**2))
        matrix.data = (values / lengths[blocks] * np.where(opening, _OPENING_WEIGHT, 1)).astype(np.float32)
        return matrix

    def familiarity(self, tokens: Tokens, masked: Flags) -> Floats:
        """The share of each document's words that are known, leaving aside numbers and its concept's markers."""
        numbers = self._numbers(tokens, masked)
        known = np.bincount(tokens.documents[numbers >= len(PLACEHOLDERS)], minlength=len(tokens))
        unknown = np.bincount(tokens.documents[numbers < 0], minlength=len(tokens))
        return np.asarray(known / np.maximum(known + unknown, 1))

    def spell(self, feature: int) -> tuple[str, ...]:
        """The one or two terms of a feature."""
        before, term = divmod(int(self.keys[feature]) % self._opening, len(self.terms))
        return (self.terms[before - 1], self.terms[term]) if before else (self.terms[term],)

    @cached_property
    def _vocabulary(self) -> dict[str, int]:
        return {term: number for number, term in enumerate(self.terms)}

    @property
    def _opening(self) -> int:
        return len(self.terms) * (len(self.terms) + 1)

    def _numbers(self, tokens: Tokens, masked: Flags) -> Ints:
        numbers = tokens.lookup(self._vocabulary).astype(np.int64)
        numbers[[at for at in np.flatnonzero(numbers < 0).tolist() if tokens.terms[at][0].isdigit()]] = _NUMBER
        return np.where(masked, _CONCEPT, numbers[tokens.ids])

    def _keyed(self, tokens: Tokens, masked: Flags) -> Occurrences:
        numbers = self._numbers(tokens, masked)
        if not self.word_order:
            words = np.flatnonzero(numbers >= len(PLACEHOLDERS))
            return Occurrences(numbers[words], words, words)
        begins = ~np.roll(tokens.continues, 1)
        at = np.flatnonzero(begins | ~(masked & np.roll(masked, 1)))
        numbers, begins, order = numbers[at], begins[at], np.arange(len(at))
        before = np.where(begins, _START, np.roll(numbers, 1))
        early = order - np.maximum.accumulate(order * begins) < _OPENING_WORDS

        words, pairs = np.flatnonzero(numbers >= 0), np.flatnonzero((numbers >= 0) & (before >= 0))
        keys = np.concatenate([numbers[words], (before[pairs] + 1) * len(self.terms) + numbers[pairs]])
        firsts, lasts = np.concatenate([words, pairs - ~begins[pairs]]), np.concatenate([words, pairs])
        again = early[lasts]
        return Occurrences(
            np.concatenate([keys, keys[again] + self._opening]),
            at[np.concatenate([firsts, firsts[again]])],
            at[np.concatenate([lasts, lasts[again]])],
        )


def _counts(tokens: Tokens, columns: Ints, at: Ints, width: int) -> csr_array:
    return csr_array((np.ones(len(at), np.float32), (tokens.documents[at], columns)), shape=(len(tokens), width))
