"""Logistic and softmax regression with normal priors, so that a few examples cannot lead them far astray."""

from collections.abc import Callable, Mapping

import numpy as np

from rubricator.core.arrays import Flags, Floats

Weights = tuple[float, ...]
Priors = Mapping[str, tuple[float, float]]
"""For each signal, in order, the mean and the standard deviation of the normal prior on its weight."""


def prior_means(priors: Priors) -> Weights:
    return tuple(mean for mean, _ in priors.values())


def fit_softmax(signals: Floats, offsets: Floats, right: Flags, priors: Priors) -> Weights:
    """A conditional logit: `signals` are cases by options by weights, and `right` marks each case's true options."""
    # With the cases last, every sum and maximum runs along whole rows.
    signals, offsets, right = signals.T.copy(), np.broadcast_to(offsets, right.shape).T.copy(), right.T.copy()

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits = np.einsum("woc,w->oc", signals, weights) + offsets
        chances, total = _softmax(logits)
        targets, total_right = _softmax(np.where(right, logits, -np.inf))
        return float((total - total_right).sum()), np.einsum("woc,oc->w", signals, chances - targets)

    return _most_probable(loss, priors)


def fit_logistic(signals: Floats, right: Flags, priors: Priors) -> Weights:
    against = np.ascontiguousarray(signals.T * np.where(right, -1.0, 1.0))

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits = np.einsum("wc,w->c", against, weights)
        losses = np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))
        return float(losses.sum()), np.einsum("wc,c->w", against, np.exp(logits - losses))

    return _most_probable(loss, priors)


def _most_probable(loss: Callable[[Floats], tuple[float, Floats]], priors: Priors) -> Weights:
    """`loss` gives the negative log-likelihood of some weights, and its gradient."""
    from scipy.optimize import minimize

    centre, spread = np.array(list(priors.values())).T

    def with_prior(shift: Floats) -> tuple[float, Floats]:
        value, slope = loss(centre + shift * spread)
        return value + float((shift**2).sum()) / 2, slope * spread + shift

    shift = minimize(with_prior, np.zeros(len(centre)), jac=True, method="BFGS", options={"gtol": 0.05}).x
    return tuple(np.round(centre + shift * spread, 4).tolist())


def logistic(signals: Floats, weights: Weights) -> Floats:
    # A matrix product would round differently in batches of different sizes.
    logits = (signals * np.array(weights)).sum(axis=-1)
    return np.asarray(1 / (1 + np.exp(-np.clip(logits, -30, 30))))


def log_odds(chances: Floats) -> Floats:
    clipped = np.clip(chances.astype(np.float64), 1e-5, 1 - 1e-5)
    return np.asarray(np.log(clipped / (1 - clipped)))


def _softmax(logits: Floats) -> tuple[Floats, Floats]:
    best = logits.max(axis=0)
    chances = np.exp(logits - best)
    total = chances.sum(axis=0)
    return chances / total, np.log(total) + best
