"""Calibration: a softmax over the attributes, on the learner's scores and the signals of the concept's scope."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from rubricator.core.arrays import Floats, Ints
from rubricator.core.attributes.scopes import SIGNALS
from rubricator.core.learning.logistic import Weights, fit_softmax, prior_means

NONE = ""
"""The name of the last column, which holds what no attribute claims."""

_PRIORS = {"score": (1.0, 0.3), **SIGNALS}
_PRIOR = prior_means(_PRIORS)


@dataclass(frozen=True, slots=True)
class AttributeCalibration:
    """`taught` says which attributes have examples."""

    taught: tuple[bool, ...]
    weights: Weights = _PRIOR

    @classmethod
    def fit(cls, sizes: Ints, scores: Floats, signals: Floats, truth: Ints) -> Self:
        taught = sizes > 0
        rows = taught[truth]
        if not rows.any():
            return cls(tuple(taught.tolist()))
        options = np.concatenate([scores[:, :, None], signals], axis=2)[rows][:, taught]
        right = truth[rows, None] == np.flatnonzero(taught)
        score, *others = fit_softmax(options, np.zeros(1), right, _PRIORS)
        # A weight that changed its sign would turn the learner's ranking, or an editor's group, on its head.
        kept = (weight if weight * prior > 0 else 0.0 for weight, prior in zip(others, _PRIOR[1:], strict=True))
        return cls(tuple(taught.tolist()), (max(score, 0.05), *kept))

    def probabilities(self, scores: Floats, signals: Floats) -> Floats:
        """Documents by attributes and NONE. A learner with fewer than two attributes claims nothing."""
        taught = np.flatnonzero(self.taught)
        probabilities = np.zeros((len(scores), len(self.taught) + 1))
        if len(taught) < 2:
            probabilities[:, -1] = 1
        else:
            logits = scores * self.weights[0] + (signals * np.array(self.weights[1:])).sum(axis=2)
            probabilities[:, taught] = scipy.special.softmax(logits[:, taught], axis=1)
        return probabilities
