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
from rubricator.core.arrays.shortlists import Shortlists, blocks, with_mean
from rubricator.core.learning.hierarchy import Tree
from rubricator.core.learning.logistic import Priors, Weights

_BYTE_GRID = 256
_SHORTLIST = 128
"""Longer than that by words: it costs little beside the encoder, and cosines fall off slowly."""
_COSINE_AS_LOGIT, _NEARER_AS_COSINE = 15, 0.2


@dataclass(frozen=True, slots=True, eq=False)
class MeaningScores:
    """Documents by classes: the cosine with the prototype, how much nearer the nearest example is, and the correction.

    The three list the same classes, and none for a document that was not `consulted`.
    `inner` marks the classes that have children.
    """

    consulted: Flags
    cosines: Shortlists
    nearer: Shortlists
    corrections: Shortlists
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
        cosines, nearer, corrections = (each.at(classes) for each in (self.cosines, self.nearer, self.corrections))
        return cosines, nearer, with_mean(self.inner & (examples == 0))[classes], corrections

    def add_logits(self, logits: Shortlists, weights: Weights, examples: Ints) -> None:
        meaning, nearest, inner, correction = map(np.float32, weights)
        parts = (meaning, self.cosines), (nearest, self.nearer), (correction, self.corrections)
        values = np.sum([weight * each.values for weight, each in parts], axis=0)
        logits.add(self.cosines.with_values(values, np.sum([weight * each.rest for weight, each in parts], axis=0)), 1)
        # A parent is described much as its children are, and would take documents that belong in one of them.
        logits.add_by_class(inner * (self.inner & (examples == 0)))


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
        centred, width = on_grid(vectors - self.centre), len(self.prototypes)
        parts = [self._score(centred[rows]) for rows in blocks(np.arange(len(centred)), width + self.truth.nnz)]
        starts, nothing = np.zeros(len(consulted) + 1, np.int64), np.zeros(len(consulted), np.float32)
        unread, rows = Shortlists(starts, starts[:0], nothing[:0], nothing, width), np.flatnonzero(consulted)
        cosines, nearer, corrections = (unread.replacing(rows, Shortlists.stacked(p)) for p in zip(*parts, strict=True))
        return MeaningScores(consulted, cosines, nearer, corrections, self.tree.leaves != self.tree.classes)

    def _score(self, centred: Floats) -> tuple[Shortlists, Shortlists, Shortlists]:
        cosines, members = centred @ self.prototypes.T, self._members
        nearer, taught = np.zeros_like(cosines), np.flatnonzero(np.diff(members.indptr))
        if len(taught):
            nearest = np.maximum.reduceat(centred @ self._by_class.T, members.indptr[taught], axis=1)
            nearer[:, taught] = nearest - cosines[:, taught]
        best = Shortlists.of_best(cosines + np.float32(_NEARER_AS_COSINE) * nearer, _SHORTLIST, _COSINE_AS_LOGIT)
        cells, usually_nearer = (best.rows, best.columns), nearer.mean(axis=1)
        corrections = (centred @ self.corrections.T)[cells]
        return (
            best.with_values(cosines[cells], best.rest - np.float32(_NEARER_AS_COSINE) * usually_nearer),
            best.with_values(nearer[cells], usually_nearer),
            best.with_values(corrections, np.zeros_like(best.rest)),
        )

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
