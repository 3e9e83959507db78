"""The phrases that results share: the inner nodes of their generalised suffix tree."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.clustering.wordstream import WordStream

MAX_PHRASE_WORDS = 8


@dataclass(frozen=True, eq=False)
class SuffixTree:
    """One entry for each run of words that two or more results hold.

    A phrase `branches` if it goes on in more than one way, which makes it a node of the compact tree. It is
    `complete` (Osiński, 2003) if what comes before it varies too. `places` has the first word of each occurrence.
    """

    lengths: Ints
    branches: Flags
    complete: Flags
    places: csr_array
    members: csr_array

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def firsts(self) -> Ints:
        first: Ints = self.places.indices[self.places.indptr[:-1]]
        return first

    @property
    def sizes(self) -> Ints:
        return np.diff(self.members.indptr)

    def sum_over_words(self, values: Flags | Floats) -> Floats:
        """For each phrase, given a value for each word of the results."""
        before = np.concatenate([[0.0], np.cumsum(values)])
        sums: Floats = np.round(before[self.firsts + self.lengths] - before[self.firsts], 6)
        return sums


def build_suffix_tree(words: WordStream) -> SuffixTree:
    """All suffixes go down the tree together, a word at a time; those that one result has to itself drop out."""
    # Where a phrase ends, each suffix meets a terminator of its own.
    terminators = -1 - np.arange(len(words.ids))
    following = np.where(words.joined, np.roll(words.ids, -1), terminators)
    preceding = np.where(np.roll(words.joined, 1), np.roll(words.ids, 1), terminators)

    starts, keys = np.arange(len(words.ids)), words.ids
    levels = []
    total = 0
    for length in range(1, MAX_PHRASE_WORDS + 1):
        nodes = np.unique(keys, return_inverse=True)[1]
        shared = _varies(nodes, words.documents[starts])
        starts, nodes = starts[shared[nodes]], (np.cumsum(shared) - 1)[nodes[shared[nodes]]]
        after = following[starts + length - 1]
        branches = _varies(nodes, after)
        complete = branches & _varies(nodes, preceding[starts])
        levels.append((np.full(len(branches), length), branches, complete, nodes + total, starts))
        total += len(branches)
        starts, keys = starts[after >= 0], (nodes * len(words.terms) + after)[after >= 0]

    lengths, branches, complete, nodes, starts = map(np.concatenate, zip(*levels, strict=True))
    ones = np.ones(len(nodes), dtype=np.float32)
    places = csr_array((ones, (nodes, starts)), shape=(total, len(words.ids)))
    members = csr_array((ones, (nodes, words.documents[starts])), shape=(total, words.size))
    members.data[:] = 1
    return SuffixTree(lengths, branches | (lengths == MAX_PHRASE_WORDS), complete, places, members)


def _varies(nodes: Ints, values: Ints) -> Flags:
    """For each node, whether its suffixes have more than one value."""
    some = np.zeros(nodes.max(initial=-1) + 1, dtype=values.dtype)
    some[nodes] = values
    varies: Flags = np.bincount(nodes[values != some[nodes]], minlength=len(some)) > 0
    return varies
