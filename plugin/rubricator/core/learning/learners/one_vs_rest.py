"""One-vs-rest learning with a squared hinge loss, for examples that have many concepts each.

A softmax makes an example's concepts compete. Here every node, inner ones too, learns on its own to score 1 or more
for the examples at or under it, and 0 or less for the others.
"""

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints
from rubricator.core.arrays.compiled import F32, U32, kernel
from rubricator.core.arrays.sparse import Rows, keep
from rubricator.core.learning.features.ngrams import NgramOptions
from rubricator.core.learning.learners.base import TrainingMatrix
from rubricator.core.learning.learners.softmax_regression import SoftmaxRegression, room_for_weights

_TITLE_WEIGHT = 20
_PAIRS_WITHIN = 250
_EPOCHS = 4
_FEWEST_STEPS, _MOST_STEPS = 2_000, 400_000
_STEPS_AT_ONCE = 1000
_SMALLEST_ERROR = 0.02
_SMALLEST_WEIGHT = 0.002


class OneVsRest:
    sharpness = 8.0
    learns_names = True
    mixes_with_nb = False
    inherited = 0.0

    def options(self, lengths: Ints) -> NgramOptions:
        """What a document is about is mostly said at its start, so the title and the opening count for more."""
        return NgramOptions(_TITLE_WEIGHT, _PAIRS_WITHIN, chars=SoftmaxRegression().options(lengths).chars)

    def vectors(self, counts: csr_array, idf: Floats, kinds: Ints) -> csr_array:
        return SoftmaxRegression().vectors(counts, idf, kinds)

    def centroids(self, matrix: TrainingMatrix) -> csr_array:
        rows, nodes = matrix.vectors.shape[0], len(matrix.tree)
        weights, random = room_for_weights(matrix), np.random.default_rng(0)
        epochs = max(round(np.clip(_EPOCHS * rows, _FEWEST_STEPS, _MOST_STEPS) / rows), 2)
        order = np.concatenate([random.permutation(rows) for _ in range(epochs)]).astype(np.uint32)
        by_row = np.concatenate([np.ones(matrix.examples), matrix.pseudo_weights, np.ones(matrix.names)])
        # Vectors have unit length, so a rate of 1 just mends an example's errors.
        rates = (by_row[order] * np.linspace(1, 0, len(order))).astype(np.float32)
        matrices = Rows.of(weights), Rows.of(matrix.vectors), Rows.of(csr_array(matrix.members.T.tocsr()))
        scores = np.zeros(nodes, np.float32)
        for start in range(0, len(order), _STEPS_AT_ONCE):  # In pieces, so that Ctrl-C is heard.
            _steps(*matrices, scores, order, rates, start, min(start + _STEPS_AT_ONCE, len(order)))
        return csr_array(keep(weights, np.abs(weights.data) >= _SMALLEST_WEIGHT).T.tocsr())


@kernel
def _steps(
    weights: Rows, vectors: Rows, truth: Rows, errors: F32, order: U32, rates: F32, first: int, last: int
) -> int:
    for step in range(first, last):
        row = order[step]
        features = vectors.columns[vectors.starts[row] : vectors.starts[row + 1]]
        values = vectors.values[vectors.starts[row] : vectors.starts[row + 1]]
        true = truth.columns[truth.starts[row] : truth.starts[row + 1]]
        _score(weights, features, values, errors)
        # A true node's shortfall takes the place of its score, so that one test finds the errors of both kinds.
        for node in true:
            errors[node] = 1 - errors[node]
        for at in range(len(errors)):
            errors[at] = errors[at] * rates[step] if errors[at] >= _SMALLEST_ERROR else 0
        for node in true:
            errors[node] = -errors[node]
        _update(weights, features, values, errors)
    return 0


def _score(weights: Rows, features: U32, values: F32, scores: F32) -> None:
    for node in range(len(scores)):
        scores[node] = 0
    for at in range(len(features)):
        start, end, value = weights.starts[features[at]], weights.starts[features[at] + 1], values[at]
        if end - start == len(scores):
            row = weights.values[start:end]
            for node in range(len(scores)):
                scores[node] += value * row[node]
        else:
            for entry in range(start, end):
                scores[weights.columns[entry]] += value * weights.values[entry]


def _update(weights: Rows, features: U32, values: F32, errors: F32) -> None:
    for at in range(len(features)):
        start, end, value = weights.starts[features[at]], weights.starts[features[at] + 1], values[at]
        if end - start == len(errors):
            row = weights.values[start:end]
            for node in range(len(errors)):
                row[node] -= value * errors[node]
        else:
            for entry in range(start, end):
                weights.values[entry] -= value * errors[weights.columns[entry]]
