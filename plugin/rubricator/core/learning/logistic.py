"""Logistic and softmax regression with normal priors, so that a few examples cannot lead them far astray."""

from collections.abc import Mapping

import numpy as np
from scipy.special import expit, logit

from rubricator.core.arrays import Flags, Floats

Weights = tuple[float, ...]
Priors = Mapping[str, tuple[float, float]]
"""For each signal, in order, the mean and the standard deviation of the normal prior on its weight."""


def prior_means(priors: Priors) -> Weights:
    return tuple(mean for mean, _ in priors.values())


def fit_softmax(signals: Floats, offsets: Floats, right: Flags, priors: Priors) -> Weights:
    """A conditional logit: `signals` are cases by options by weights, and `right` marks each case's true options."""
    from scipy.optimize import minimize

    centre, spread = np.array(list(priors.values())).T

    def loss(shift: Floats) -> tuple[float, Floats]:
        logits = np.einsum("cow,w->co", signals, centre + shift * spread) + offsets
        chances, total = _softmax(logits)
        targets, total_right = _softmax(np.where(right, logits, -np.inf))
        slope = np.einsum("cow,co->w", signals, chances - targets) * spread
        return float((total - total_right).sum() + (shift**2).sum() / 2), slope + shift

    shift = minimize(loss, np.zeros(len(centre)), jac=True, method="BFGS", options={"gtol": 0.05}).x
    return tuple(np.round(centre + shift * spread, 4).tolist())


def fit_logistic(signals: Floats, right: Flags, priors: Priors) -> Weights:
    options = np.stack([signals, np.zeros_like(signals)], axis=1)
    return fit_softmax(options, np.zeros(2), np.stack([right, ~right], axis=1), priors)


def logistic(signals: Floats, weights: Weights) -> Floats:
    # A matrix product would round differently in batches of different sizes.
    logits = (signals * np.array(weights)).sum(axis=-1)
    return np.asarray(expit(np.clip(logits, -30, 30)))


def log_odds(chances: Floats) -> Floats:
    return np.asarray(logit(np.clip(chances.astype(np.float64), 1e-5, 1 - 1e-5)))


def _softmax(logits: Floats) -> tuple[Floats, Floats]:
    best = logits.max(axis=1, keepdims=True)
    chances = np.exp(logits - best)
    total = chances.sum(axis=1, keepdims=True)
    return chances / total, np.log(total) + best
