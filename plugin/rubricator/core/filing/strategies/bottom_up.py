"""Wibowo and Williams's strategies that begin at the best leaf."""

from dataclasses import dataclass

import numpy as np

from rubricator.core.arrays import Flags, Ints
from rubricator.core.filing.strategies.base import Ranking


@dataclass(frozen=True, slots=True)
class BottomUp:
    """Stay where a sibling is among the `best` few of the level; else try the same with the parent."""

    best: int

    def __call__(self, ranking: Ranking, threshold: float) -> Ints:
        tree = ranking.tree
        nodes = ranking.best[:, -1].copy()
        levels = np.full(len(nodes), len(tree.levels) - 1)
        for depth in range(len(tree.levels) - 1, 0, -1):
            rows = np.flatnonzero((levels == depth) & (tree.depths[nodes] > 0))
            rising = rows[~self._stays(ranking, rows, nodes[rows], tree.levels[depth])]
            nodes[rising] = tree.likeliest_parents(nodes[rising], ranking.scores[rising])
            levels[rising] = tree.depths[nodes[rising]]
        return nodes

    def _stays(self, ranking: Ranking, rows: Ints, nodes: Ints, level: Ints) -> Flags:
        parents, scores = ranking.tree.parents, ranking.scores[rows][:, level]
        siblings = np.zeros(scores.shape, dtype=bool)
        for parent in parents[nodes].T:
            siblings |= (parents[level] == parent[:, None, None]).any(axis=2) & (parent >= 0)[:, None]
        siblings &= (level != nodes[:, None]) & np.isfinite(scores)
        # "If a category has less than n siblings, then n is set to the number of siblings", itself counted.
        family = siblings.sum(axis=1) + 1
        ranked = np.argsort(-scores, axis=1, kind="stable")[:, : self.best]
        counted = np.arange(ranked.shape[1]) < family[:, None]
        return np.asarray((family == 1) | (np.take_along_axis(siblings, ranked, axis=1) & counted).any(axis=1))


def parent_support(ranking: Ranking, threshold: float) -> Ints:
    """Stay where the best of the level above is a parent; else try the same with that one."""
    tree, nodes = ranking.tree, ranking.best[:, -1]
    for _ in tree.levels[1:]:
        above = ranking.best[ranking.rows, np.maximum(tree.depths[nodes] - 1, 0)]
        nodes = np.where((tree.depths[nodes] == 0) | tree.is_parent(above, nodes), nodes, above)
    return nodes
