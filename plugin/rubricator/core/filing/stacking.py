"""Stacking (Wolpert 1992): a softmax over the classes, on all sources' signals, fitted on held-out scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats
from rubricator.core.filing.sources import PRIORS, Scores
from rubricator.core.learning.logistic import Weights, fit_softmax, prior_means

_PRIOR = prior_means(PRIORS)
_RIVALS = 24


@dataclass(frozen=True, slots=True)
class Stacker:
    weights: Weights = _PRIOR

    @classmethod
    def fit(cls, batches: Sequence[tuple[Scores, csr_array]]) -> "Stacker":
        """Fit on held-out examples, given with their true classes."""
        if not batches:
            return cls()
        shortlists = [cls()._shortlist(scores, truth) for scores, truth in batches]
        signals, offsets, right = (np.concatenate(part) for part in zip(*shortlists, strict=True))
        priors = {name: prior for source in batches[0][0].stacked for name, prior in source.priors.items()}
        return cls(fit_softmax(signals, offsets, right > 0, priors))

    def probabilities(self, scores: Scores) -> Floats:
        """Documents by classes."""
        logits = self._logits(scores)
        logits -= logits.max(axis=1, keepdims=True)
        # Numbers near the smallest float are very slow to work with.
        chances = np.exp(np.maximum(logits, -50, out=logits), out=logits)
        chances /= chances.sum(axis=1, keepdims=True)
        return chances

    def _logits(self, scores: Scores) -> Floats:
        logits, weights = np.zeros_like(scores.centroids.classes), iter(self.weights)
        for source in scores.stacked:
            source.add_logits(logits, tuple(islice(weights, len(source.priors))), scores.examples)
        return logits

    def _shortlist(self, scores: Scores, truth: csr_array) -> tuple[Floats, Floats, Floats]:
        """A sampled softmax: the true classes and their closest rivals, and an even sample that stands for the rest."""
        right = truth.toarray()
        ranked = np.argsort(-(self._logits(scores) + 1000 * right), axis=1, kind="stable")
        rest = max(ranked.shape[1] - _RIVALS, 0)
        sampled = min(rest, _RIVALS)
        ranks = _RIVALS + ((np.arange(sampled) + 0.5) * rest / max(sampled, 1)).astype(np.int64)
        classes = np.concatenate([ranked[:, :_RIVALS], ranked[:, ranks]], axis=1)
        offsets = np.zeros(classes.shape)
        offsets[:, _RIVALS:] = np.log(max(rest, 1) / max(sampled, 1))
        signals = [signal for source in scores.stacked for signal in source.signals(classes, scores.examples)]
        return np.stack(signals, axis=-1), offsets, np.take_along_axis(right, classes, axis=1)
