"""What a learner is given, and what it must do."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints
from rubricator.core.arrays.sparse import keep, with_data
from rubricator.core.learning.features.ngrams import CONSTANT, Reading
from rubricator.core.learning.hierarchy import Tree


@dataclass(frozen=True, slots=True, eq=False)
class Lesson:
    """Examples by features and by ends. The last `names` rows are concepts' names rather than examples."""

    counts: csr_array
    rarity: Floats
    kinds: Ints
    vectors: csr_array
    truth: csr_array
    tree: Tree
    names: int = 0

    @property
    def members(self) -> csr_array:
        """Nodes by examples: those at or under each node."""
        counts = csr_array((self.truth @ self.tree.lineages).T.tocsr())
        return with_data(counts, np.ones(counts.nnz))


class Learner(Protocol):
    """Makes a centroid for each node. A document's score at a node is its vector times that centroid."""

    sharpness: float
    """Roughly what turns its scores into log-odds, until held-out examples say better."""
    learns_names: bool
    """Whether each name of a concept counts as one more example."""
    leans_on_counts: bool
    """Whether a share of plain counting may be added to its centroids, where held-out examples show a gain."""
    inherited: float
    """The share of its ancestors' scores that a leaf adds to its own. With none, an inner node's score stands alone."""

    def reading(self, lengths: Ints) -> Reading:
        """The features to count in examples that have these numbers of tokens."""

    def vectors(self, counts: csr_array, rarity: Floats, kinds: Ints) -> csr_array:
        """Weigh counts. A feature's `rarity` is its inverse document frequency, or 0 if it was not learned."""

    def centroids(self, lesson: Lesson) -> csr_array:
        """Nodes by features."""


class PlainWords:
    """What the paper's learners share: single words, and for a parent the pooled examples of all below it."""

    learns_names = False
    leans_on_counts = False
    inherited = 0.0

    def reading(self, lengths: Ints) -> Reading:
        return Reading()

    def learned_words(self, counts: csr_array, rarity: Floats, kinds: Ints) -> csr_array:
        return keep(counts, ((rarity > 0) & (kinds != CONSTANT))[counts.indices])


def sharing(tree: Tree, inherited: float) -> csr_array:
    """Ends by nodes: how much of each node's score goes into each end's."""
    lineages = tree.lineages
    shares = with_data(lineages, np.where(tree.is_leaf[lineages.indices], 1, inherited))
    return keep(shares, shares.data > 0)
