"""Confidence calibration: a logistic regression gives the chance that each step of a document's path is right."""

from dataclasses import dataclass

import numpy as np

from rubricator.core.arrays import Floats
from rubricator.core.filing.evidence import Evidence, HeldOut
from rubricator.core.learning.logistic import Weights, fit_logistic, log_odds, logistic, prior_means

_PRIORS = {
    "constant": (0.0, 2.0),
    "log-odds": (1.0, 0.3),
    "root of log-odds": (0.0, 0.5),
    "best score": (0.0, 0.2),
    "similarity": (0.0, 1.0),
    "known words": (0.0, 1.0),
    "length": (0.0, 0.3),
    "specificity": (0.0, 0.5),
    "examples": (0.0, 0.2),
    "name in title": (0.0, 0.5),
    "name in text": (0.0, 0.3),
    "consulted": (0.0, 0.5),
    "closeness": (0.0, 2.0),
}
_PRIOR = prior_means(_PRIORS)


@dataclass(frozen=True, slots=True)
class Confidence:
    weights: Weights = _PRIOR

    @classmethod
    def fit(cls, held_out: HeldOut) -> "Confidence":
        signals, right = [], []
        for evidence, truth in held_out:
            telling = (evidence.paths >= 0) & (evidence.tree.specificity[evidence.paths] > 0)
            used = telling & ~(evidence.silent | evidence.forced)[:, None]
            signals.append(_signals(evidence)[used])
            right.append(evidence.right(truth, evidence.paths)[used])
        return cls(fit_logistic(np.concatenate(signals), np.concatenate(right), _PRIORS)) if signals else cls()

    def of(self, evidence: Evidence) -> Floats:
        """Documents by steps. A parent is right whenever its child is, so it is never less sure."""
        weights = self.weights + _PRIOR[len(self.weights) :]
        chances = np.maximum.accumulate(logistic(_signals(evidence), weights), axis=1)
        return np.where(evidence.forced[:, None] & (evidence.path_masses > 0.9999), 1.0, chances)


def _signals(evidence: Evidence) -> Floats:
    scores, odds = evidence.scores.centroids, log_odds(evidence.path_masses)
    signals = {
        "constant": np.ones(1),
        "log-odds": odds,
        "root of log-odds": np.sign(odds) * np.sqrt(np.abs(odds)),
        "best score": evidence.best_scores - 5,
        "similarity": np.sqrt(evidence.similarity) - 0.4,
        "known words": scores.known - 0.9,
        "length": np.log1p(scores.lengths) - 4,
        "specificity": evidence.tree.specificity[evidence.paths] - 1,
        "examples": np.log1p(evidence.scores.examples[evidence.guesses]) - 3,
        "name in title": evidence.in_title,
        "name in text": evidence.in_text,
        "consulted": evidence.consulted,
        "closeness": (evidence.closeness - 0.5) * evidence.consulted,
    }
    return np.stack([np.broadcast_to(signals[name].T, odds.T.shape).T for name in _PRIORS], axis=-1).copy()
