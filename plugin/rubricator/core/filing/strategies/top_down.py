"""Wibowo and Williams's strategies that begin at the top."""

import numpy as np

from rubricator.core.arrays import Ints
from rubricator.core.filing.strategies.base import Standing


def top_down(standing: Standing, threshold: float) -> Ints:
    """The best child of the best child, down to a leaf."""
    tree, nodes = standing.tree, standing.best[:, 0]
    for _ in tree.levels[1:]:
        children = (tree.parents == nodes[:, None, None]).any(axis=2)
        nodes = np.where(tree.is_leaf[nodes], nodes, np.where(children, standing.scores, -np.inf).argmax(axis=1))
    return nodes


def parent_preference(standing: Standing, threshold: float) -> Ints:
    """Down for as long as the best of the whole next level is a child."""
    nodes = standing.best[:, 0]
    going = np.ones(len(nodes), dtype=bool)
    for best in standing.best.T[1:]:
        going &= standing.tree.is_parent(nodes, best) | (best == nodes)
        nodes = np.where(going, best, nodes)
    return nodes
