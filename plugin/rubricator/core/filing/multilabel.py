"""Further concepts for documents that belong in several."""

from dataclasses import dataclass, field

import numpy as np

from rubricator.core.arrays import Floats, Ints
from rubricator.core.filing.confidence import HeldOut
from rubricator.core.filing.evidence import Evidence
from rubricator.core.learning.logistic import Weights, fit_logistic, log_odds, logistic
from rubricator.core.learning.risk_coverage import Curve, upper_bound

CANDIDATES = 16
LIKELY = 0.35
"""The chance from which a further concept is given where no error rate applies."""
# The weight of: a constant · log-odds · log of the share of the guess's probability · score · log of rank · name.
_PRIOR = (0.0, 1.0, 0.0, 0.0, 0.0, 0.0)
_LEEWAY = (2.0, 0.5, 0.5, 0.5, 1.0, 1.0)


@dataclass(frozen=True, slots=True)
class Further:
    """The chance that a runner-up is true as well, with a curve of its own, so that the error rate holds for all."""

    weights: Weights = _PRIOR
    curve: Curve = field(default_factory=Curve)

    @classmethod
    def fit(cls, held_out: HeldOut) -> "Further":
        if not any(truth.nnz > truth.shape[0] for _, truth in held_out):
            return cls()
        signals, right = [], []
        for evidence, truth in held_out:
            ends = _runners_up(evidence)
            signals.append(_signals(evidence, ends).reshape(-1, len(_PRIOR)))
            right.append(evidence.right(truth, evidence.tree.ends[ends]).ravel())
        all_signals, all_right = np.concatenate(signals), np.concatenate(right)
        weights = fit_logistic(all_signals, all_right, _PRIOR, _LEEWAY)
        chances = logistic(all_signals, weights)
        used = np.flatnonzero(chances >= LIKELY)[:, None]
        return cls(weights, Curve.measure(chances[used], all_right[used], np.ones(used.shape), np.ones(used.shape)))

    def threshold(self, error_rate: float | None, firsts: Curve) -> float:
        """Further concepts keep the rate by themselves, or use what room the first concepts leave within it."""
        if error_rate is None or not self.curve.held_out:
            return LIKELY
        alone, first = self.curve.threshold(error_rate), firsts.at(firsts.threshold(error_rate))
        together = (
            point.threshold
            for point in self.curve.points
            if point.threshold >= 0.5
            and upper_bound(first.wrong + point.wrong, first.filed + point.filed) <= error_rate
        )
        return min(alone, next(together, alone))

    def candidates(self, evidence: Evidence) -> tuple[Ints, Floats]:
        """Documents by runners-up: the concept, and its chance."""
        ends = _runners_up(evidence)
        chances = logistic(_signals(evidence, ends), self.weights)
        return evidence.tree.ends[ends], np.where(evidence.probabilities[evidence.rows[:, None], ends] > 0, chances, -1)


def _runners_up(evidence: Evidence) -> Ints:
    left = evidence.probabilities.copy()
    ranked = np.zeros((len(left), min(CANDIDATES + 1, left.shape[1])), np.int64)
    for rank in ranked.T:
        rank[:] = left.argmax(axis=1)
        left[evidence.rows, rank] = -1
    return ranked[:, 1:]


def _signals(evidence: Evidence, ends: Ints) -> Floats:
    rows, clues = evidence.rows[:, None], evidence.clues
    chances = np.maximum(evidence.probabilities[rows, ends], 1e-9)
    best = np.maximum(evidence.probabilities[evidence.rows, evidence.guesses], 1e-9)[:, None]
    scores = clues.scores.ends[rows, ends] * clues.scorer.learner.sharpness
    ranks = np.log1p(np.arange(ends.shape[1]))
    named = sum(clues.mentions.at(ends, len(evidence.tree.ends)))
    return np.stack(np.broadcast_arrays(1.0, log_odds(chances), np.log(chances / best), scores, ranks, named), axis=-1)
