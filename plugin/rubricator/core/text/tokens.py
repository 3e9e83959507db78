"""The terms of a batch of documents, in flat arrays."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints, ranges
from rubricator.core.arrays.compiled import I32, I64, U32
from rubricator.core.arrays.strings import Strings, StringTable


class Numbered(NamedTuple):
    """Tokens as kernels read them: token `t` is number `numbers[ids[t]]` of some vocabulary, or -1."""

    numbers: I32
    ids: U32
    offsets: I64
    title_ends: I64


@dataclass(frozen=True, eq=False)
class Tokens:
    """Document `d` is `ids[offsets[d]:offsets[d + 1]]`; its title comes first and ends at `title_ends[d]`.

    An id is a place in `terms`, the batch's distinct terms, so it means nothing in another batch. `strings` are
    the same terms as compiled code reads them.
    """

    strings: Strings
    ids: NDArray[np.int32]
    offsets: Ints
    title_ends: Ints
    _unstem: Callable[[], "Tokens"] | None = None

    def __len__(self) -> int:
        return len(self.title_ends)

    @cached_property
    def terms(self) -> Sequence[str]:
        return self.strings.tolist()

    @cached_property
    def unstemmed(self) -> "Tokens":
        """The same tokens, place for place, as folded but whole words."""
        return self._unstem() if self._unstem else self

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @cached_property
    def documents(self) -> NDArray[np.int32]:
        """The document of each token."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    @cached_property
    def in_title(self) -> NDArray[np.bool_]:
        """For each token, whether it stands in a title."""
        found = np.zeros(len(self.ids), dtype=bool)
        found[ranges(self.offsets[:-1], self.title_ends - self.offsets[:-1])] = True
        return found

    @cached_property
    def continues(self) -> NDArray[np.bool_]:
        """For each token, whether the next one belongs to the same title or text."""
        found = np.ones(len(self.ids) + 1, dtype=bool)
        found[self.offsets] = found[self.title_ends] = False
        return found[1:]

    def of(self, document: int) -> list[str]:
        """One document's terms, in order."""
        return [self.terms[term] for term in self.ids[self.offsets[document] : self.offsets[document + 1]].tolist()]

    def spellings(self) -> dict[int, str]:
        """The commonest whole word behind each id that occurs; of equals, the last to appear."""
        words = self.unstemmed
        _, firsts, counts = np.unique(words.ids, return_index=True, return_counts=True)
        commonest_last = firsts[np.lexsort((firsts, counts))]
        return {int(self.ids[at]): words.terms[words.ids[at]] for at in commonest_last.tolist()}

    def lookup(self, vocabulary: Mapping[str, int]) -> NDArray[np.int32]:
        """For each of `terms`, its number in a vocabulary, or -1. Index it with `ids` to number the tokens."""
        return np.fromiter(map(vocabulary.get, self.terms, repeat(-1)), np.int32, len(self.terms))

    def take(self, documents: Ints) -> "Tokens":
        """Some of the documents, with the same `terms`."""
        starts, lengths = self.offsets[documents], self.lengths[documents]
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        title_ends = offsets[:-1] + self.title_ends[documents] - starts
        ids = self.ids[ranges(starts, lengths)]
        return Tokens(self.strings, ids, offsets, title_ends, lambda: self.unstemmed.take(documents))

    def stretches(self, starts: Ints, length: int) -> "Tokens":
        """So many tokens from each of some places in `ids`, as documents without a title."""
        offsets, ids = np.arange(len(starts) + 1) * length, self.ids[(starts[:, None] + np.arange(length)).ravel()]
        return Tokens(self.strings, ids, offsets, offsets[:-1], lambda: self.unstemmed.stretches(starts, length))

    def joined(self, firsts: Ints) -> "Tokens":
        """Runs of the documents as one each, under the title of their first. `firsts` rise from 0."""
        offsets = np.append(self.offsets[firsts], self.offsets[-1])
        return Tokens(self.strings, self.ids, offsets, self.title_ends[firsts], lambda: self.unstemmed.joined(firsts))

    def followed_by(self, other: "Tokens") -> "Tokens":
        """These documents and then another batch's."""
        table = StringTable(self.strings.size + other.strings.size)
        table.add(self.strings)
        ids = np.concatenate([self.ids, table.add(other.strings).take(other.ids)])
        offsets = np.concatenate([self.offsets, other.offsets[1:] + len(self.ids)])
        title_ends = np.concatenate([self.title_ends, other.title_ends + len(self.ids)])
        return Tokens(table.strings, ids, offsets, title_ends, lambda: self.unstemmed.followed_by(other.unstemmed))

    def counts(self, weights: Floats | None = None) -> csr_array:
        """Documents by `terms`: how often each occurs, or the sum of its tokens' weights."""
        data = np.ones(len(self.ids), np.float32) if weights is None else weights.astype(np.float32)
        # Going through columns sorts in linear time.
        by_term = csr_array((data, self.ids, self.offsets), shape=(len(self), self.strings.size)).tocsc()
        by_term.sum_duplicates()
        return by_term.tocsr()


class TermTable:
    """A vocabulary of distinct terms, numbered in order, that batch after batch is looked up in."""

    def __init__(self, terms: Collection[str]) -> None:
        self._table = StringTable(len(terms))
        self._table.add(Strings.of(terms))

    def numbers(self, tokens: Tokens) -> NDArray[np.int32]:
        """For each of the batch's `terms`, its number, or -1."""
        return self._table.find(tokens.strings)

    def numbered(self, tokens: Tokens) -> Numbered:
        offsets, title_ends = (np.ascontiguousarray(part, np.int64) for part in (tokens.offsets, tokens.title_ends))
        return Numbered(self.numbers(tokens), tokens.ids.view(np.uint32), offsets, title_ends)
