"""Phrase matching: many phrases in a whole batch at once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from rubricator.core.arrays import Flags, Ints, ranges
from rubricator.core.arrays.hash_table import KeyTable
from rubricator.core.text.tokens import TermTable, Tokens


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


class PhraseFinder:
    """A trie of phrases, each a sequence of terms, that all tokens walk down together."""

    def __init__(self, phrases: Iterable[Sequence[str]]) -> None:
        self._vocabulary: dict[str, int] = {}
        steps: dict[tuple[int, int], int] = {}
        last_nodes = []
        for phrase in phrases:
            node = 0
            for term in phrase:
                step = (node, self._vocabulary.setdefault(term, len(self._vocabulary)))
                node = steps.setdefault(step, len(steps) + 1)
            last_nodes.append(node)
        self._terms = TermTable(self._vocabulary)
        nodes, terms = np.array(list(steps), dtype=np.int64).reshape(-1, 2).T
        # Step number n leads to node n + 1.
        self._steps = KeyTable(nodes * len(self._vocabulary) + terms)
        # The extra last entry serves the terms that no phrase has, whose number is -1.
        self._first_nodes = np.zeros(len(self._vocabulary) + 1, dtype=np.int32)
        self._first_nodes[terms[nodes == 0]] = np.flatnonzero(nodes == 0) + 1
        self._inner = np.bincount(nodes, minlength=len(steps) + 1) > 0
        self._phrases = np.argsort(last_nodes, kind="stable")
        self._ending = np.bincount(np.array(last_nodes, dtype=np.int64), minlength=len(steps) + 1)
        self._first_ending = np.cumsum(self._ending) - self._ending

    def find(self, tokens: Tokens) -> Matches:
        """Every occurrence of every phrase, overlapping ones too. None runs from a title into its text."""
        numbers = self._terms.numbers(tokens)
        first_nodes = self._first_nodes[numbers]
        starts: Ints = np.flatnonzero((first_nodes > 0).take(tokens.ids))
        nodes: Ints = first_nodes.take(tokens.ids.take(starts)).astype(np.int64)
        found = [np.zeros((3, 0), dtype=np.int64)]
        while len(starts):
            length, ended = len(found), np.flatnonzero((self._ending > 0).take(nodes))
            last = nodes.take(ended)
            ending = self._ending.take(last)
            begun = np.repeat(starts.take(ended), ending)
            found.append(np.stack([self._phrases[ranges(self._first_ending[last], ending)], begun, begun + length]))
            following = numbers.take(tokens.ids.take(starts + length, mode="clip"))
            alive = np.flatnonzero(self._inner.take(nodes) & (following >= 0) & tokens.continues[starts + length - 1])
            at = self._steps.places(nodes.take(alive) * len(self._vocabulary) + following.take(alive))
            stepped = np.flatnonzero(at >= 0)
            starts, nodes = starts.take(alive.take(stepped)), at.take(stepped).astype(np.int64) + 1
        phrases, starts, ends = np.concatenate(found, axis=1)
        return Matches(np.searchsorted(tokens.offsets, starts, side="right") - 1, phrases, starts, ends)
