"""The learners' protocols: `Learner` for a tree of concepts, and `FlatLearner` for attributes."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.arrays.sparse import keep, with_data
from rubricator.core.learning.features.ngrams import CONSTANT, NgramOptions
from rubricator.core.learning.hierarchy import Tree


@dataclass(frozen=True, slots=True, eq=False)
class TrainingMatrix:
    """Examples by features and by classes. The last `names` rows are concepts' names rather than examples.

    Before those stands a pseudo-labelled document for each of `pseudo_weights`, its weight against an example.
    """

    counts: csr_array
    idf: Floats
    kinds: Ints
    vectors: csr_array
    truth: csr_array
    tree: Tree
    names: int
    pseudo_weights: Floats

    @property
    def examples(self) -> int:
        return int(self.counts.shape[0]) - len(self.pseudo_weights) - self.names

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
    mixes_with_nb: bool
    """Whether a share of complement naive Bayes may be added to its centroids, where held-out examples show a gain."""
    inherited: float
    """The share of its ancestors' scores that a leaf adds to its own. With none, an inner node's score stands alone."""

    def options(self, lengths: Ints) -> NgramOptions:
        """The features to count in examples that have these numbers of tokens."""

    def vectors(self, counts: csr_array, idf: Floats, kinds: Ints) -> csr_array:
        """Weigh counts. A feature's `idf` is its inverse document frequency, or 0 if it was not learned."""

    def centroids(self, matrix: TrainingMatrix) -> csr_array:
        """Nodes by features."""


@dataclass(frozen=True, slots=True, eq=False)
class WarmStart:
    """The centroids of an earlier fit, and the rows of a training matrix that it has `learned`. It saw no others."""

    centroids: csr_array
    learned: Flags


@runtime_checkable
class IncrementalLearner(Protocol):
    """A learner that can go on from an earlier fit, in less time than it takes to begin again."""

    def resumed(self, matrix: TrainingMatrix, start: WarmStart) -> csr_array:
        """Nodes by features."""


class PlainWords:
    """What the paper's learners share: single words, and for a parent the pooled examples of all below it."""

    learns_names = False
    mixes_with_nb = False
    inherited = 0.0

    def options(self, lengths: Ints) -> NgramOptions:
        return NgramOptions()

    def learned_words(self, counts: csr_array, idf: Floats, kinds: Ints) -> csr_array:
        return keep(counts, ((idf > 0) & (kinds != CONSTANT))[counts.indices])


def sharing(tree: Tree, inherited: float) -> csr_array:
    """Classes by nodes: how much of each node's score goes into each class's."""
    lineages = tree.lineages
    shares = with_data(lineages, np.where(tree.is_leaf[lineages.indices], 1, inherited))
    return keep(shares, shares.data > 0)


@dataclass(frozen=True, slots=True, eq=False)
class LinearModel:
    """`weights` is features by attributes. Scores are meant as rough log-odds; calibration sets their scale."""

    weights: csr_array
    offsets: Floats

    def scores(self, features: csr_array) -> Floats:
        return np.asarray((features @ self.weights).toarray() + self.offsets, dtype=np.float64)


class FlatLearner(Protocol):
    """A learner of classes that form no tree, as attributes do."""

    word_order: bool
    """Whether it reads word pairs and the opening, or only words."""

    def fit(self, features: csr_array, truth: Ints, attribute_count: int) -> LinearModel: ...
