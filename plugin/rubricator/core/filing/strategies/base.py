"""The strategies' protocol, and the ranking that they are given."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Protocol

import numpy as np

from rubricator.core.arrays import Floats, Ints
from rubricator.core.arrays.shortlists import blocks
from rubricator.core.learning.hierarchy import Tree

UNFILED = -1


@dataclass(frozen=True, eq=False)
class Ranking:
    """How a batch of documents stands with the nodes of a tree.

    `rank` gives the `scores` of some documents by all nodes: never negative, but for -inf at a node that is ruled out.
    Only the paper's strategies ask for them, and they go through a batch in `parts`.
    A row of `paths` runs from the likeliest concept up to the top, padded with -1.
    `confidence` has the chance that each of those steps is right, or -1 where `climb` may not stop.
    """

    tree: Tree
    rank: Callable[[Ints], Floats]
    paths: Ints
    confidence: Floats

    @cached_property
    def scores(self) -> Floats:
        return self.rank(self.rows)

    @cached_property
    def rows(self) -> Ints:
        return np.arange(len(self.paths))

    @cached_property
    def best(self) -> Ints:
        """Documents by levels: the node that ranks first among all those of the level."""
        return np.stack([level[self.scores[:, level].argmax(axis=1)] for level in self.tree.levels], axis=1)

    def parts(self) -> Iterator["Ranking"]:
        """The documents in order, so few at a time that their `scores` take little memory."""
        for rows in blocks(self.rows, len(self.tree)):
            yield Ranking(self.tree, partial(self._rank_among, rows), self.paths[rows], self.confidence[rows])

    def _rank_among(self, rows: Ints, chosen: Ints) -> Floats:
        return self.rank(rows[chosen])


class Strategy(Protocol):
    def __call__(self, ranking: Ranking, threshold: float) -> Ints:
        """The node at which each document stops, or `UNFILED`."""


@dataclass(frozen=True, slots=True)
class InParts:
    """A strategy that ranks every node, applied to a few documents at a time."""

    strategy: Strategy

    def __call__(self, ranking: Ranking, threshold: float) -> Ints:
        return np.concatenate([self.strategy(part, threshold) for part in ranking.parts()])
