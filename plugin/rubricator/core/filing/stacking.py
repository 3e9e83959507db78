"""Stacking (Wolpert 1992): a softmax over the classes, on all sources' signals, fitted on held-out scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats
from rubricator.core.arrays.dense import softmax
from rubricator.core.filing.sources import PRIORS, Scores
from rubricator.core.learning.logistic import Priors, Weights, fit_softmax, prior_means

_PRIOR = prior_means(PRIORS)
_RIVALS = 24


@dataclass(frozen=True, slots=True)
class Stacker:
    weights: Weights = _PRIOR

    @classmethod
    def fit(cls, batches: Sequence[tuple[Scores, csr_array]], priors: Priors = PRIORS) -> "Stacker":
        """Fit on held-out examples, given with their true classes."""
        prior = cls(prior_means(priors))
        if not batches:
            return prior
        shortlists = [prior._shortlist(scores, truth) for scores, truth in batches]
        signals, offsets, right = (np.concatenate(part) for part in zip(*shortlists, strict=True))
        return cls(fit_softmax(signals, offsets, right > 0, priors))

    @property
    def meaning_weight(self) -> float:
        """Of the cosine with a prototype, in a stacker that was fitted on meaning too."""
        return self.weights[len(PRIORS)]

    def probabilities(self, scores: Scores) -> Floats:
        """Documents by classes."""
        return softmax(self.logits(scores))

    def logits(self, scores: Scores) -> Floats:
        # A model that was stored before a signal existed gives it its prior weight.
        logits, weights = np.zeros_like(scores.centroids.classes), iter(self.weights + _PRIOR[len(self.weights) :])
        for source in scores.stacked:
            source.add_logits(logits, tuple(islice(weights, len(source.priors))), scores.examples)
        return logits

    def _shortlist(self, scores: Scores, truth: csr_array) -> tuple[Floats, Floats, Floats]:
        """A sampled softmax: the true classes and their closest rivals, and an even sample that stands for the rest."""
        right = truth.toarray()
        ranked = np.argsort(-(self.logits(scores) + 1000 * right), axis=1, kind="stable")
        rest = max(ranked.shape[1] - _RIVALS, 0)
        sampled = min(rest, _RIVALS)
        ranks = _RIVALS + ((np.arange(sampled) + 0.5) * rest / max(sampled, 1)).astype(np.int64)
        classes = np.concatenate([ranked[:, :_RIVALS], ranked[:, ranks]], axis=1)
        offsets = np.zeros(classes.shape)
        offsets[:, _RIVALS:] = np.log(max(rest, 1) / max(sampled, 1))
        signals = [signal for source in scores.stacked for signal in source.signals(classes, scores.examples)]
        return np.stack(signals, axis=-1), offsets, np.take_along_axis(right, classes, axis=1)
