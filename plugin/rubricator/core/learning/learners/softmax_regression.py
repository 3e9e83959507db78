"""Softmax regression with a margin, in which a concept inherits part of its ancestors' weights."""

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints
from rubricator.core.arrays.sparse import keep, strongest, unit_rows, with_data
from rubricator.core.learning.features.ngrams import NgramOptions
from rubricator.core.learning.features.tfidf import sublinear_tfidf
from rubricator.core.learning.learners.base import TrainingMatrix
from rubricator.core.learning.learners.sgd import descend

_SHORT_TEXT = 100
_MUCH_TEXT = 1_500_000
_TITLE_WEIGHT = 5
_PAIRS_WITHIN = 40
_KIND_WEIGHTS = np.array([1, 0.5, 1, 0.05])
"""Words, pairs, character n-grams, the constant."""
_EPOCHS = 5
_FEWEST_STEPS, _MOST_STEPS = 2_000, 400_000
_RATE = 5.0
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
        weights = room_for_weights(matrix)
        random = np.random.default_rng(0)
        epochs = max(round(np.clip(_EPOCHS * rows, _FEWEST_STEPS, _MOST_STEPS) / rows), 2)
        order = np.concatenate([random.permutation(rows) for _ in range(epochs)])
        by_row = np.concatenate([np.ones(matrix.examples), matrix.pseudo_weights, np.full(matrix.names, _NAME_RATE)])
        rates = _RATE * by_row[order] * np.linspace(1, 0, len(order))
        descend(weights, matrix.vectors, matrix.truth, matrix.tree, self.inherited, order, rates, _MARGIN)
        return csr_array(keep(weights, np.abs(weights.data) >= _SMALLEST_WEIGHT).T.tocsr())


def room_for_weights(matrix: TrainingMatrix) -> csr_array:
    """Features by nodes, all zero: the weights that may be learned.

    A rare feature has weights only at the nodes in whose examples it occurs, which keeps memory and time in step with
    the text and not with features times concepts. A widespread one has them everywhere, so it can also speak against.
    In a large tree it has them only at the few nodes where it stands out most, so no word costs more than those.
    """
    seen = csr_array(unit_rows(csr_array(matrix.members @ matrix.vectors)).T.tocsr())
    nodes, spread = len(matrix.tree), np.diff(seen.indptr)
    if nodes > _LARGE_TREE:
        seen = strongest(seen, _NODES_A_FEATURE)
        return with_data(seen, np.zeros(seen.nnz, np.float32))
    widest = np.argsort(-spread, kind="stable")[: _MOST_FULL_WEIGHTS // nodes]
    full = np.zeros(len(spread), dtype=bool)
    full[widest] = spread[widest] >= _FULL_FROM * nodes
    sizes = np.where(full, nodes, spread)
    in_full_row = np.repeat(full, sizes)
    columns = np.empty(len(in_full_row), np.int32)
    columns[in_full_row] = np.tile(np.arange(nodes, dtype=np.int32), full.sum())
    columns[~in_full_row] = seen.indices[np.repeat(~full, spread)]
    starts = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32)
    return csr_array((np.zeros(len(columns), np.float32), columns, starts), shape=seen.shape)
