"""A one-vs-rest ridge classifier (Rifkin, Yeo and Poggio 2003): the default learner of attributes."""

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints
from rubricator.core.learning.learners.base import LinearModel

_PENALTY = 0.5
_BALANCE = 0.7
_INTERCEPT = 0.1
_LOG_ODDS_PER_UNIT = 4
_MOST_TERMS = 10_000
_MOST_STEPS = 40
_TOLERANCE = 0.01


class RidgeClassifier:
    word_order = True

    def fit(self, features: csr_array, truth: Ints, attribute_count: int) -> LinearModel:
        # Examples of rare attributes count for more, or those would hardly ever be given.
        importance = np.bincount(truth)[truth] ** -_BALANCE
        penalties = (_PENALTY * importance.mean() / importance).astype(np.float32)
        targets = np.eye(attribute_count, dtype=np.float32)[truth] * 2 - 1
        mean = np.average(targets, axis=0, weights=importance).astype(np.float32)
        duals = _solve(features, penalties[:, None], targets - mean)
        weights = _LOG_ODDS_PER_UNIT * (features.T @ duals)
        if len(weights) > _MOST_TERMS:
            sizes = np.abs(weights)
            weights[sizes < np.partition(sizes, -_MOST_TERMS, axis=0)[-_MOST_TERMS]] = 0
        return LinearModel(csr_array(weights), _LOG_ODDS_PER_UNIT * (mean + _INTERCEPT * duals.sum(axis=0)))


def _solve(features: csr_array, penalties: Floats, targets: Floats) -> Floats:
    """Conjugate gradients on the dual problem. SciPy's take one attribute at a time; this takes them all together."""
    transposed = features.T.tocsr()
    scales = 1 / (1 + penalties)
    duals, residuals = np.zeros_like(targets), targets.copy()
    directions = residuals * scales
    errors = first_errors = (residuals * directions).sum(axis=0)
    for _ in range(_MOST_STEPS):
        if (errors <= _TOLERANCE**2 * first_errors).all():
            break
        moved = features @ (transposed @ directions) + _INTERCEPT * directions.sum(axis=0) + penalties * directions
        steps = errors / np.maximum((directions * moved).sum(axis=0), 1e-20)
        duals += steps * directions
        residuals -= steps * moved
        former, errors = errors, (residuals**2 * scales).sum(axis=0)
        directions = residuals * scales + errors / np.maximum(former, 1e-20) * directions
    return duals
