"""Prototypes: each concept's vector starts at its description, and moves to its examples and the documents it wins."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints
from rubricator.core.arrays.dense import on_grid, softmax, unit
from rubricator.core.arrays.sparse import divide_rows
from rubricator.core.filing.sources.meaning import MeaningSource, as_bytes
from rubricator.core.learning.hierarchy import Tree

_DOCUMENT_CENTRING, _CONCEPT_CENTRING = 0.7, 0.5
DESCRIPTION_AS_EXAMPLES = 2
_ROUNDS = 8
_SHARPENING = 1.3
_NEIGHBOURS = 10
_NEIGHBOUR_TEMPERATURE = 0.1
_LEAST_SPREAD = 0.35
_FEWEST_STEPS, _MOST_STEPS, _MOST_SCORES = 4, 40, 100_000_000
_COSINE_AS_LOGIT, _RATE, _MOMENTUM, _DECAY = 15, 0.4, 0.8, 0.02
ROWS_AT_ONCE = 500


@dataclass(frozen=True, slots=True, eq=False)
class Space:
    """The encoder's vectors without most of what all documents, or all descriptions, have in common.

    `spread` is 1 where neither have anything in common. Where both are much alike, as in a taxonomy of phone cases,
    the nearest concept is less often the right one.
    """

    tree: Tree
    centre: Floats
    descriptions: Floats
    spread: float

    @classmethod
    def fit(cls, tree: Tree, descriptions: Floats, documents: Floats) -> "Space":
        # A few vectors say little of the mean, so it is shrunk towards zero.
        centre = _DOCUMENT_CENTRING * documents.sum(axis=0) / np.float32(len(documents) + 10)
        common = _CONCEPT_CENTRING * descriptions.sum(axis=0) / np.float32(len(descriptions) + 5)
        alike = _mean_cosine(descriptions)
        spread = (1 - alike) * (1 - (_mean_cosine(documents) if len(documents) > 10 else alike / 2))
        return cls(tree, centre, unit(descriptions - common), round(float(np.clip(spread, _LEAST_SPREAD, 1)), 3))

    def centred(self, vectors: Floats) -> Floats:
        return unit(vectors - self.centre)

    def source(self, vectors: Floats, truth: csr_array) -> MeaningSource:
        """From the descriptions and some examples."""
        examples = self.centred(vectors)
        sums = DESCRIPTION_AS_EXAMPLES * self.descriptions + truth.T @ examples
        return _corrected(
            MeaningSource(self.tree, self.centre, on_grid(sums), np.zeros_like(sums), as_bytes(examples), truth)
        )


@dataclass(frozen=True, slots=True, eq=False)
class Candidates:
    """Unlabelled documents by their likeliest `classes`, with the `logits` that all but the prototypes give those.

    `relevance` falls from 1 to 0 for a document that is far from all of them, so that it pulls no concept its way.
    """

    classes: Ints
    logits: Floats
    relevance: Floats


def self_train(
    source: MeaningSource, documents: Floats, smoothed: Floats, candidates: Candidates, weight: float
) -> tuple[MeaningSource, Floats]:
    """Soft k-means from the prototypes. Gives the new ones, and the probability of each candidate.

    `weight` turns cosines into logits. All that a class wins counts at most twice its description and examples.
    """
    classes, start = candidates.classes, source.prototypes
    examples = np.bincount(source.truth.indices, minlength=len(start))
    prototypes, starts = start, np.arange(0, classes.size + 1, classes.shape[1])
    for _ in range(_ROUNDS):
        blocks = (slice(row, row + ROWS_AT_ONCE) for row in range(0, len(classes), ROWS_AT_ONCE))
        cosines = [(prototypes[classes[rows]] @ smoothed[rows, :, None])[:, :, 0] for rows in blocks]
        chances = softmax(_SHARPENING * (candidates.logits + np.float32(weight) * np.concatenate(cosines)))
        chances *= candidates.relevance[:, None]
        won = csr_array((chances.ravel(), classes.ravel(), starts), shape=(len(classes), len(start)))
        pull = np.asarray(won.T @ documents) / (won.sum(axis=0) + examples + 3)[:, None]
        prototypes = on_grid(start + 2 * pull)
    return _corrected(replace(source, prototypes=prototypes)), chances


def _corrected(source: MeaningSource) -> MeaningSource:
    """Softmax regression from the prototypes, by gradient descent with momentum: it learns what tells like ones apart.

    Only classes with examples take part, or the others would be pushed away from every document.
    """
    counts = np.bincount(source.truth.indices, minlength=len(source.prototypes))
    taught, corrections = np.flatnonzero(counts), np.zeros(source.prototypes.shape, np.float32)
    steps = min(_MOST_STEPS, _MOST_SCORES // max(len(source.examples) * len(taught), 1))
    if len(taught) > 1 and steps >= _FEWEST_STEPS:
        examples, start = source.example_vectors(), source.prototypes[taught]
        targets = divide_rows(source.truth, np.diff(source.truth.indptr).astype(np.float32))[:, taught].T @ examples
        change, velocity = np.zeros((2, *start.shape), np.float32)
        for _ in range(steps):
            gradient = softmax(examples @ (_COSINE_AS_LOGIT * (start + change)).T).T @ examples - targets
            velocity *= _MOMENTUM
            velocity += gradient / (counts[taught, None] + 5) + _DECAY * change
            change -= _RATE * velocity
        corrections[taught] = change
    return replace(source, corrections=on_grid(corrections, as_unit=False))


def smooth(vectors: Floats) -> Floats:
    """Propagation over the graph of nearest neighbours (Zhou et al. 2004): each vector becomes half its neighbours'."""
    vectors, count = on_grid(vectors), min(_NEIGHBOURS, len(vectors) - 1)
    nearest, weights = [], []
    for start in range(0, len(vectors), ROWS_AT_ONCE):
        cosines = vectors[start : start + ROWS_AT_ONCE] @ vectors.T
        np.fill_diagonal(cosines[:, start:], -1)
        nearest.append(np.argpartition(cosines, -count, axis=1)[:, -count:].copy())
        weights.append(softmax(np.take_along_axis(cosines, nearest[-1], axis=1) / _NEIGHBOUR_TEMPERATURE))
    cells = np.concatenate(weights).ravel(), np.concatenate(nearest).ravel(), np.arange(len(vectors) + 1) * count
    graph = csr_array(cells, shape=(len(vectors), len(vectors)))
    graph = graph + graph.T
    smoothed = vectors
    for _ in range(3):
        smoothed = (vectors + graph @ smoothed / graph.sum(axis=1)[:, None]) / 2
    return smoothed


def _mean_cosine(vectors: Floats) -> float:
    """Between two different ones."""
    total, count = vectors.sum(axis=0, dtype=np.float64), len(vectors)
    return float((total @ total - count) / (count * (count - 1))) if count > 1 else 0.0
