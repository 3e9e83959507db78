"""Wibowo and Williams's strategies (2002), which rank the nodes of each level and need no threshold."""

from dataclasses import dataclass

import numpy as np

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.filing.strategies.base import Ranking
from rubricator.core.learning.hierarchy import Tree


def per_level(ranking: Ranking, threshold: float) -> Ints:
    """The best of the last level, without regard to the others."""
    return ranking.best[:, -1]


def by_sum(ranking: Ranking, threshold: float) -> Ints:
    return _best_path(ranking.tree, ranking.scores)


def by_product(ranking: Ranking, threshold: float) -> Ints:
    logs = np.log(np.maximum(ranking.scores, 1e-30))
    return _best_path(ranking.tree, np.where(np.isfinite(ranking.scores), logs, -np.inf))


def _best_path(tree: Tree, scores: Floats) -> Ints:
    """The leaf whose scores add up best. Every path has one for each level, so a short one repeats its last."""
    totals = scores.copy()
    for depth, level in enumerate(tree.levels[1:], start=1):
        arriving = level[tree.depths[level] == depth]
        parents = tree.parents[arriving]
        totals[:, arriving] = np.where(parents >= 0, totals[:, parents], -np.inf).max(axis=2)
        totals[:, level] += scores[:, level]
    best: Ints = tree.leaves[totals[:, tree.leaves].argmax(axis=1)]
    return best


def top_down(ranking: Ranking, threshold: float) -> Ints:
    """The best child of the best child, down to a leaf."""
    tree, nodes = ranking.tree, ranking.best[:, 0]
    for _ in tree.levels[1:]:
        children = (tree.parents == nodes[:, None, None]).any(axis=2)
        nodes = np.where(tree.is_leaf[nodes], nodes, np.where(children, ranking.scores, -np.inf).argmax(axis=1))
    return nodes


def parent_preference(ranking: Ranking, threshold: float) -> Ints:
    """Down for as long as the best of the whole next level is a child."""
    nodes = ranking.best[:, 0]
    going = np.ones(len(nodes), dtype=bool)
    for best in ranking.best.T[1:]:
        going &= ranking.tree.is_parent(nodes, best) | (best == nodes)
        nodes = np.where(going, best, nodes)
    return nodes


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
