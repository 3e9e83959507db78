"""The strategies' protocol, and the ranking that they are given."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from rubricator.core.arrays import Floats, Ints
from rubricator.core.learning.hierarchy import Tree

UNFILED = -1


@dataclass(frozen=True, eq=False)
class Ranking:
    """How a batch of documents stands with the nodes of a tree.

    `rank` gives the `scores` (documents by nodes), which are never negative, but for -inf at a node that is ruled out.
    A row of `paths` chars from the likeliest concept up to the top, padded with -1.
    `confidence` has the chance that each of those steps is right, or -1 where `climb` may not stop.
    """

    tree: Tree
    rank: Callable[[], Floats]
    paths: Ints
    confidence: Floats

    @cached_property
    def scores(self) -> Floats:
        return self.rank()

    @cached_property
    def rows(self) -> Ints:
        return np.arange(len(self.paths))

    @cached_property
    def best(self) -> Ints:
        """Documents by levels: the node that ranks first among all those of the level."""
        return np.stack([level[self.scores[:, level].argmax(axis=1)] for level in self.tree.levels], axis=1)


class Strategy(Protocol):
    def __call__(self, ranking: Ranking, threshold: float) -> Ints:
        """The node at which each document stops, or `UNFILED`."""
