"""Meaning as a source of scores: cosines between a document's vector and those of the concepts and examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.arrays.dense import on_grid
from rubricator.core.learning.hierarchy import Tree
from rubricator.core.learning.logistic import Priors, Weights

_BYTE_GRID = 256
_COSINES_AT_ONCE = 4_000_000


@dataclass(frozen=True, slots=True, eq=False)
class MeaningScores:
    """Documents by classes: the cosine with the prototype, how much nearer the nearest example is, and the correction.

    Only the `consulted` documents' rows count. `inner` marks the classes that have children.
    """

    consulted: Flags
    cosines: Floats
    nearer: Floats
    corrections: Floats
    inner: Flags
    priors: ClassVar[Priors] = {
        "meaning": (22.0, 6.0),
        "nearest example": (4.0, 3.0),
        "inner": (-3.3, 1.0),
        "correction": (0.0, 5.0),
    }

    def closeness(self, classes: Ints) -> Floats:
        """For one class of each document, the mean of its two cosines; 0 where the encoder was not consulted."""
        cells = np.arange(len(classes)), classes
        return np.where(self.consulted, self.cosines[cells] + self.nearer[cells] / 2, 0)

    def signals(self, classes: Ints, examples: Ints) -> Sequence[Floats]:
        scores = self.cosines, self.nearer, self.corrections
        cosines, nearer, corrections = (np.take_along_axis(each, classes, axis=1) for each in scores)
        return cosines, nearer, (self.inner & (examples == 0))[classes].astype(np.float32), corrections

    def add_logits(self, logits: Floats, weights: Weights, examples: Ints) -> None:
        meaning, nearest, inner, correction = map(np.float32, weights)
        logits += meaning * self.cosines + nearest * self.nearer + correction * self.corrections
        # A parent is described much as its children are, and would take documents that belong in one of them.
        logits += inner * (self.inner & (examples == 0))


@dataclass(frozen=True, eq=False)
class MeaningSource:
    """A nearest-prototype and a nearest-neighbour classifier, on vectors from which the `centre` is taken.

    `prototypes` has a row for each class, and `corrections` what logistic regression adds to it. `examples` has one
    byte a dimension, and `truth` is those by classes.
    """

    tree: Tree
    centre: Floats
    prototypes: Floats
    corrections: Floats
    examples: NDArray[np.int8]
    truth: csr_array

    def score(self, vectors: Floats, consulted: Flags | None = None) -> MeaningScores:
        """`vectors` are the encoder's, for the consulted documents of a batch or else for all."""
        consulted = np.ones(len(vectors), dtype=bool) if consulted is None else consulted
        rows, centred = np.flatnonzero(consulted), on_grid(vectors - self.centre)
        cosines, nearer, corrections = np.zeros((3, len(consulted), len(self.prototypes)), np.float32)
        cosines[rows] = centred @ self.prototypes.T
        corrections[rows] = centred @ self.corrections.T
        members = self._members
        taught = np.flatnonzero(np.diff(members.indptr))
        step = max(_COSINES_AT_ONCE // max(members.nnz, 1), 1)
        for start in range(0, len(rows) if members.nnz else 0, step):
            cells = np.ix_(rows[start : start + step], taught)
            by_example = centred[start : start + step] @ self._by_class.T
            nearer[cells] = np.maximum.reduceat(by_example, members.indptr[taught], axis=1) - cosines[cells]
        return MeaningScores(consulted, cosines, nearer, corrections, self.tree.leaves != self.tree.classes)

    def example_vectors(self) -> Floats:
        return self.examples / np.float32(_BYTE_GRID)

    def example_cosines(self, vector: Floats) -> Floats:
        """Between one document and each example."""
        return np.asarray(self.examples @ on_grid(vector[None] - self.centre)[0] / _BYTE_GRID)

    @cached_property
    def _members(self) -> csr_array:
        return csr_array(self.truth.T.tocsr())

    @cached_property
    def _by_class(self) -> Floats:
        return self.example_vectors()[self._members.indices]


def as_bytes(unit_vectors: Floats) -> NDArray[np.int8]:
    return np.asarray(np.clip(np.round(unit_vectors * _BYTE_GRID), -127, 127), dtype=np.int8)
