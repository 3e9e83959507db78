"""Softmax regression with a margin, in which a concept inherits part of its ancestors' weights."""

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints
from rubricator.core.arrays.compiled import kernel
from rubricator.core.arrays.sparse import Rows, copy_transposed, strongest, transposed, unit_rows, with_data
from rubricator.core.learning.features.ngrams import NgramOptions
from rubricator.core.learning.features.tfidf import sublinear_tfidf
from rubricator.core.learning.learners.base import TrainingMatrix, WarmStart
from rubricator.core.learning.learners.sgd import descend

_SHORT_TEXT = 100
_MUCH_TEXT = 1_500_000
_TITLE_WEIGHT = 5
_PAIRS_WITHIN = 40
_KIND_WEIGHTS = np.array([1, 0.5, 1, 0.05])
"""Words, pairs, character n-grams, the constant."""
_EPOCHS = 5
_FEWEST_STEPS, _MOST_STEPS = 2_000, 400_000
_RATE, _RESUMED_RATE = 5.0, 4.4
_FOR_NEW_ROWS, _FOR_LEARNED_ROWS = 0.6, 0.2
"""In a resumed fit, the share of a whole fit's epochs."""
_NAME_RATE = 2.0
_MARGIN = 4.0
_FULL_FROM = 1 / 40
_MOST_FULL_WEIGHTS = 6_000_000
_LARGE_TREE, _NODES_A_FEATURE = 5_000, 64
_SMALLEST_WEIGHT = 0.02


class SoftmaxRegression:
    sharpness = 0.8
    learns_names = True
    mixes_with_nb = True
    inherited = 0.5

    def options(self, lengths: Ints) -> NgramOptions:
        # Long texts, or very many, have words enough: character n-grams would cost much there and add little.
        chars = bool(lengths.sum() < min(_SHORT_TEXT * len(lengths), _MUCH_TEXT))
        return NgramOptions(_TITLE_WEIGHT, _PAIRS_WITHIN, chars=chars)

    def vectors(self, counts: csr_array, idf: Floats, kinds: Ints) -> csr_array:
        """Damped counts times idf, with each kind of feature scaled to its own length."""
        used = np.diff(np.searchsorted(kinds, np.arange(5, dtype=kinds.dtype))) > 0
        return sublinear_tfidf(counts, idf, kinds, _KIND_WEIGHTS / np.linalg.norm(_KIND_WEIGHTS[used]))

    def centroids(self, matrix: TrainingMatrix) -> csr_array:
        rows = matrix.vectors.shape[0]
        return self._descended(matrix, room_for_weights(matrix), [np.arange(rows)] * _epochs(rows), _RATE)

    def resumed(self, matrix: TrainingMatrix, start: WarmStart) -> csr_array:
        """The rows that it has learned are only rehearsed."""
        weights, epochs = room_for_weights(matrix), _epochs(len(start.learned))
        copy_transposed(start.centroids, weights)
        new, old = np.flatnonzero(~start.learned), np.flatnonzero(start.learned)
        rehearsed = np.resize(np.random.default_rng(1).permutation(old), round(_FOR_LEARNED_ROWS * epochs * len(old)))
        parts = np.array_split(rehearsed, max(round(_FOR_NEW_ROWS * epochs), 2))
        return self._descended(matrix, weights, [np.concatenate([new, part]) for part in parts], _RESUMED_RATE)

    def _descended(self, matrix: TrainingMatrix, weights: csr_array, epochs: list[Ints], rate: float) -> csr_array:
        random = np.random.default_rng(0)
        order = np.concatenate([random.permutation(rows) for rows in epochs])
        by_row = np.concatenate([np.ones(matrix.examples), matrix.pseudo_weights, np.full(matrix.names, _NAME_RATE)])
        rates = rate * by_row[order] * np.linspace(1, 0, len(order))
        descend(weights, matrix.vectors, matrix.truth, matrix.tree, self.inherited, order, rates, _MARGIN)
        return transposed(weights, _SMALLEST_WEIGHT)


def _epochs(rows: int) -> int:
    return max(round(min(max(_EPOCHS * rows, _FEWEST_STEPS), _MOST_STEPS) / rows), 2)


def room_for_weights(matrix: TrainingMatrix) -> csr_array:
    """Features by nodes, all zero: the weights that may be learned.

    A rare feature has weights only at the nodes in whose examples it occurs, which keeps memory and time in step with
    the text and not with features times concepts. A widespread one has them everywhere, so it can also speak against.
    In a large tree it has them only at the few nodes where it stands out most, so no word costs more than those.
    """
    nodes, sums = len(matrix.tree), csr_array(matrix.members @ matrix.vectors)
    if nodes > _LARGE_TREE:
        seen = strongest(transposed(unit_rows(sums)), _NODES_A_FEATURE)
        return with_data(seen, np.zeros(seen.nnz, np.float32))
    seen = transposed(sums)
    spread = np.diff(seen.indptr)
    widest = np.argsort(-spread, kind="stable")[: _MOST_FULL_WEIGHTS // nodes]
    sizes = spread.copy()
    sizes[widest[spread[widest] >= _FULL_FROM * nodes]] = nodes
    room = Rows.empty(len(sizes), int(sizes.sum()))
    room.starts[1:], room.values[:] = np.cumsum(sizes), 0
    _list_nodes(Rows.of(seen), nodes, room)
    return room.matrix(nodes)


@kernel
def _list_nodes(seen: Rows, nodes: int, room: Rows) -> int:
    for feature in range(len(room.starts) - 1):
        columns, own = (
            room.columns[room.starts[feature] : room.starts[feature + 1]],
            seen.columns[seen.starts[feature] :],
        )
        for at in range(len(columns)):
            columns[at] = at if len(columns) == nodes else own[at]
    return 0
