"""Phrase matching: many phrases in a whole batch at once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rubricator.core.arrays import Flags, Ints
from rubricator.core.arrays.compiled import I32, I64, kernel
from rubricator.core.arrays.hash_table import KeyTable, place_of
from rubricator.core.text.tokens import Numbered, TermTable, Tokens


@dataclass(frozen=True, slots=True, eq=False)
class Matches:
    """Parallel arrays with one entry for each occurrence. `starts` and `ends` are places in `Tokens.ids`."""

    documents: Ints
    phrases: Ints
    starts: Ints
    ends: Ints

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, chosen: Flags | Ints) -> "Matches":
        return Matches(self.documents[chosen], self.phrases[chosen], self.starts[chosen], self.ends[chosen])

    def longest(self) -> "Matches":
        """Those that do not lie inside a longer one, in the order of the text."""
        ordered = self.take(np.lexsort((self.phrases, -self.ends, self.starts)))
        reach = np.maximum.accumulate(ordered.ends)
        first_to_reach = np.searchsorted(reach, ordered.ends)
        return ordered.take((ordered.ends == reach) & (ordered.starts[first_to_reach] == ordered.starts))


class _Trie(NamedTuple):
    """Node 0 is the root, from which each term leads to one of `first_nodes`, or nowhere (0).

    The key of a further step is its node and term, and step `n` leads to node `n + 1`.
    The phrases that end at a node are `phrases[endings[node]:endings[node + 1]]`.
    """

    first_nodes: I32
    steps: KeyTable
    endings: I64
    phrases: I64


class PhraseFinder:
    """A trie of phrases, each a sequence of terms."""

    def __init__(self, phrases: Iterable[Sequence[str]]) -> None:
        vocabulary: dict[str, int] = {}
        steps: dict[int, int] = {}
        ends = []
        for phrase in phrases:
            node = 0
            for term in phrase:
                node = steps.setdefault(node << 32 | vocabulary.setdefault(term, len(vocabulary)), len(steps) + 1)
            ends.append(node)
        self._terms = TermTable(vocabulary)
        table, last_nodes = KeyTable.of(np.fromiter(steps, np.int64, len(steps))), np.array(ends, np.int64)
        # The extra last entry serves the terms that no phrase has, whose number is -1.
        first_nodes = table.places(np.arange(len(vocabulary) + 1)) + 1
        endings = np.cumsum(np.bincount(last_nodes + 1, minlength=len(steps) + 2))
        self._trie = _Trie(first_nodes, table, endings, np.argsort(last_nodes, kind="stable"))

    def find(self, tokens: Tokens) -> Matches:
        """Every occurrence of every phrase, overlapping ones too. None runs from a title into its text."""
        numbered = self._terms.numbered(tokens)
        first_nodes = self._trie.first_nodes.take(numbered.numbers)
        found = np.empty((len(tokens.ids) // 4, 4), np.int64)
        while (count := _walk(self._trie, numbered, first_nodes, found)) > len(found):
            found = np.empty((count, 4), np.int64)
        return Matches(*found[:count].T.copy())


@kernel
def _walk(trie: _Trie, tokens: Numbered, first_nodes: I32, found: I64) -> int:
    """Counts the matches. While it has room, `found` gets the document, phrase, start and end of each."""
    count = 0
    for document in range(len(tokens.title_ends)):
        title_end, text_end = tokens.title_ends[document], tokens.offsets[document + 1]
        for start in range(max(tokens.offsets[document], 0), text_end):
            node, end = first_nodes[tokens.ids[start]], start + 1
            while node:
                for ending in range(trie.endings[node], trie.endings[node + 1]):
                    if 4 * count < len(found):
                        found[4 * count], found[4 * count + 1] = document, trie.phrases[ending]
                        found[4 * count + 2], found[4 * count + 3] = start, end
                    count += 1
                if end == (title_end if start < title_end else text_end) or tokens.numbers[tokens.ids[end]] < 0:
                    break
                node, end = place_of(trie.steps, node << 32 | tokens.numbers[tokens.ids[end]]) + 1, end + 1
    return count
