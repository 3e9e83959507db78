"""Complement naive Bayes (Rennie et al. 2003), mixed into the centroids where held-out examples show a gain.

Gradient descent stops at the first words that separate the examples, while naive Bayes gives every word its say.
"""

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats
from rubricator.core.arrays.sparse import divide_rows, keep, marks, with_data
from rubricator.core.learning.learners.base import TrainingMatrix

_SHARES = (1.0, 2.0, 4.0, 8.0)
_SMOOTHING = 0.1
_SMALLEST_WEIGHT = 0.02
_FEWEST_EXAMPLES = 200
_CLEAR_GAIN = 0.95


def complement_centroids(matrix: TrainingMatrix) -> csr_array:
    """Nodes by features: for each leaf, −log of the share of a feature that lies outside it (Rennie et al. 2003)."""
    sums = csr_array(matrix.truth.T.tocsr() @ matrix.vectors)
    # A large concept would otherwise own every common word.
    sizes = np.bincount(matrix.truth.indices, minlength=sums.shape[0])
    sums = divide_rows(sums, np.maximum(sizes / sizes[sizes > 0].mean(), 1))
    weights = -np.log1p(-sums.data.astype(np.float64) / (np.asarray(sums.sum(axis=0))[sums.indices] + _SMOOTHING))
    leaves = marks([{leaf} for leaf in matrix.tree.leaves.tolist()], len(matrix.tree))
    return csr_array(leaves.T.tocsr() @ keep(with_data(sums, weights), weights >= _SMALLEST_WEIGHT))


def best_share(fitted: Floats, counted: Floats, right: Flags) -> float:
    """From both scores of some held-out examples, at their shortlisted classes, and which of those are `right`."""
    if len(fitted) < _FEWEST_EXAMPLES or fitted.shape[1] < 2:
        return 0.0
    risks = {share: _risk(fitted + np.float32(share) * counted, right) for share in _SHARES}
    best = min(_SHARES, key=risks.__getitem__)
    return best if risks[best] < _CLEAR_GAIN * _risk(fitted, right) else 0.0


def _risk(scores: Floats, right: Flags) -> float:
    """The error among the clearest cases, averaged over how many of them are taken."""
    rows, best = np.arange(len(scores)), scores.argmax(axis=1)
    others = scores.copy()
    others[rows, best] = -np.inf
    clearest_first = np.argsort(others.max(axis=1) - scores[rows, best], kind="stable")
    return float((np.cumsum(~right[rows, best][clearest_first]) / (rows + 1)).mean())
