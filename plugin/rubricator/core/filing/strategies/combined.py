"""Wibowo and Williams's baselines that rank the leaves: alone, or together with their ancestors."""

import numpy as np

from rubricator.core.arrays import Floats, Ints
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
