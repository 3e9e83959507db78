"""Chances: how likely each of a document's concepts is to be right, on its own, and those that a threshold gives."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rubricator.core.arrays import Flags, Floats, Ints, places
from rubricator.core.learning.hierarchy import Tree

_NEGLIGIBLE, _LIKELY = 0.05, 0.5


@dataclass(frozen=True, slots=True, eq=False)
class Chances:
    """Parallel arrays: a document's row, a concept, and the chance that the document belongs at or under it."""

    rows: Ints
    concepts: Ints
    values: Floats

    @classmethod
    def of_rows(cls, concepts: Ints, values: Floats) -> "Chances":
        """From documents by any number of concepts."""
        rows, columns = np.nonzero(values >= _NEGLIGIBLE)
        return cls(rows, concepts[rows, columns], values[rows, columns])

    @classmethod
    def highest(cls, parts: Iterable["Chances"], tree: Tree) -> "Chances":
        """Each concept of a document once, in order, with the highest chance that any part gives it."""
        arrays = zip(*((part.rows, part.concepts, part.values) for part in parts), strict=True)
        rows, concepts, values = map(np.concatenate, arrays)
        keys, cell = np.unique((rows.astype(np.int64) * len(tree) + concepts)[values >= _NEGLIGIBLE], False, True)
        highest = np.zeros(len(keys))
        np.maximum.at(highest, cell, values[values >= _NEGLIGIBLE])
        return cls(*np.divmod(keys, len(tree)), highest)

    def take(self, cells: Ints | Flags) -> "Chances":
        return Chances(self.rows[cells], self.concepts[cells], self.values[cells])


@dataclass(frozen=True, slots=True, eq=False)
class Frontier:
    """Each document's concepts in the order of giving, and the highest threshold that each can `reach`.

    A threshold gives those that reach it while nothing `below` them does, so each branch stops at its own depth.
    """

    chances: Chances
    reach: Floats
    below: Floats

    @classmethod
    def of(cls, chances: Chances, tree: Tree, leading: Ints, slack: Floats) -> "Frontier":
        """`chances` come from `Chances.highest`. A document's `leading` concepts go first, then the certain ones,
        then the leaves, and otherwise the likelier. The likely may have its `slack` times the usual doubt.
        """
        keys, below = chances.rows * len(tree) + chances.concepts, np.zeros(len(chances.rows))
        eased = (chances.values >= _LIKELY) & (slack[chances.rows] > 1)
        reach = np.where(eased, 1 - (1 - chances.values) / slack[chances.rows], chances.values)
        cells, nodes = np.arange(len(keys)), chances.concepts
        while len(cells):
            at, slots = np.nonzero(tree.parents[nodes] >= 0)
            cells, nodes = np.divmod(np.unique(cells[at] * len(tree) + tree.parents[nodes[at], slots]), len(tree))
            found = places(keys, chances.rows[cells] * len(tree) + nodes)
            np.maximum.at(below, found[found >= 0], reach[cells[found >= 0]])
        leads = (leading[chances.rows] == chances.concepts[:, None]).any(axis=1)
        order = np.lexsort((-chances.values, ~tree.is_leaf[chances.concepts], chances.values < 1, ~leads, chances.rows))
        return cls(chances.take(order), reach[order], below[order])

    def given(self, threshold: float, most: int) -> Ints:
        """The cells, of which each document gets its first `most`."""
        cells = np.flatnonzero((self.reach >= threshold) & (self.below < threshold))
        rows = self.chances.rows[cells]
        return cells[np.arange(len(cells)) - np.searchsorted(rows, rows) < most]
