"""Wibowo and Williams's strategies that begin at the top."""

import numpy as np

from rubricator.core.arrays import Ints
from rubricator.core.filing.strategies.base import Ranking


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
