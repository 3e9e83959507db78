"""Leave-concepts-out: folds that lose every example of some concepts, to stand for the concepts that have none."""

import numpy as np

from rubricator.core.arrays import Flags, Ints
from rubricator.core.learning.hierarchy import Tree

_LEAST_SHARE, _MOST_SHARE = 0.01, 1 / 3


def empty_leaves(tree: Tree) -> int:
    """How many leaves have no example. Those below where the examples stop do not count: they are filed above."""
    lineage, taught = tree.taxonomy.lineage, set(tree.taught)
    deepest = taught.difference(step for concept in taught for step in lineage(concept) if step != concept)
    leaves = (concept for concept in tree.class_ids if not tree.taxonomy.children(concept))
    return sum(leaf not in taught and deepest.isdisjoint(lineage(leaf)) for leaf in leaves)


def classes_to_empty(tree: Tree, classes: Ints, folds: Ints, count: int) -> Flags:
    """Folds by classes, from the class and the fold of each example that files gave.

    Chance explains some empty leaves, as many as the classes with one or two examples suggest (Chao 1987), and plain
    cross-validation meets the like of those. Each other one is presumed to get about what the median class does.
    """
    sizes = np.bincount(classes, minlength=len(tree.classes))
    emptied = np.zeros((count, len(sizes)), dtype=bool)
    if np.count_nonzero(sizes) < 3:
        return emptied
    ones, twos = np.count_nonzero(sizes == 1), np.count_nonzero(sizes == 2)
    empty = empty_leaves(tree)
    presumed = max(empty - ones * (ones - 1) / (2 * twos + 2), 0) * (np.median(sizes[sizes > 0]) - 1)
    spread = np.bincount(np.unique(classes * count + folds) // count, minlength=len(sizes))
    share = min(presumed / (presumed + len(classes)), _MOST_SHARE) - sizes[spread == 1].sum() / len(classes)
    if share < _LEAST_SHARE:
        return emptied
    # Concepts differ about as much as they average in how often their documents are misfiled, so a few empty ones can
    # be well worse than those held out. The margin is that of their mean, at 90%.
    share *= 1 + 1.28 / np.sqrt(empty)
    # A class far larger than the share would be all or nothing. The others lie on a circle, and each fold takes an arc.
    small = (spread > 1) & (sizes <= max(2 * share * len(classes), np.median(sizes[sizes > 0])))
    order = np.random.default_rng(0).permutation(np.flatnonzero(small))
    total = max(sizes[order].sum(), 1)
    middles = (np.cumsum(sizes[order]) - sizes[order] / 2) / total
    emptied[:, order] = (middles - np.arange(count)[:, None] / count) % 1 < min(share * len(classes) / total, 0.5)
    return emptied
