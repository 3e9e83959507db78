"""Multi-label classification: further concepts for documents that belong in several."""

from dataclasses import dataclass, field

import numpy as np

from rubricator.core.arrays import Floats, Ints
from rubricator.core.filing.chances import Chances
from rubricator.core.filing.evidence import Evidence, HeldOut
from rubricator.core.filing.section_confidence import SectionConfidence
from rubricator.core.filing.subjects import Subjects
from rubricator.core.learning.logistic import Weights, fit_logistic, log_odds, logistic, prior_means
from rubricator.core.learning.risk_coverage import RiskCoverage, upper_bound

CANDIDATES = 16
LIKELY = 0.35
"""The chance from which a further concept is given where no error rate applies."""
_PRIORS = {
    "constant": (0.0, 2.0),
    "log-odds": (1.0, 0.5),
    "log of the share of the guess's probability": (0.0, 0.5),
    "score": (0.0, 0.5),
    "log of rank": (0.0, 1.0),
    "name": (0.0, 1.0),
}
_PRIOR = prior_means(_PRIORS)


@dataclass(frozen=True, slots=True)
class MultiLabel:
    """What gives a document further concepts: the `weights` of its runners-up or else its `subjects`, and its
    `sections`, if its text has more than `long_from` characters.

    With `sections`, the model's threshold was set on all the concepts given. A model of format 1 has none, and holds
    its runners-up to a `curve` of their own.
    """

    weights: Weights = _PRIOR
    curve: RiskCoverage = field(default_factory=RiskCoverage)
    subjects: Subjects | None = None
    sections: SectionConfidence | None = None
    long_from: int = 0
    leeway: float = 0.0
    """How much more than the usual doubt a text with several topics may have, as a share of it."""

    @classmethod
    def fit(cls, held_out: HeldOut) -> "MultiLabel":
        """The runners-up of examples that have one concept each are never true."""
        if not held_out:
            return cls()
        signals, right = [], []
        for evidence, truth in held_out:
            classes = _runners_up(evidence)
            signals.append(_signals(evidence, classes).reshape(-1, len(_PRIOR)))
            right.append(evidence.right(truth, evidence.tree.classes[classes]).ravel())
        return cls(fit_logistic(np.concatenate(signals), np.concatenate(right), _PRIORS))

    def threshold(self, error_rate: float, firsts: RiskCoverage) -> float:
        """Of runners-up, which keep the rate by themselves, or use what room the first concepts leave within it."""
        if not self.curve.held_out:
            return LIKELY
        alone, first = self.curve.threshold(error_rate), firsts.at(firsts.threshold(error_rate))
        together = (
            point.threshold
            for point in self.curve.points
            if point.threshold >= 0.5
            and upper_bound(first.wrong + point.wrong, first.filed + point.filed) <= error_rate
        )
        return min(alone, next(together, alone))

    def runners_up(self, evidence: Evidence) -> Chances:
        classes = _runners_up(evidence)
        chances = logistic(_signals(evidence, classes), self.weights)
        return Chances.of_rows(evidence.tree.classes[classes], chances * (evidence.probabilities.at(classes) > 0))


def _runners_up(evidence: Evidence) -> Ints:
    return evidence.probabilities.top(CANDIDATES + 1)[0][:, 1:]


def _signals(evidence: Evidence, classes: Ints) -> Floats:
    chances = np.maximum(evidence.probabilities[evidence.rows[:, None], classes], 1e-9)
    best = np.maximum(evidence.probabilities[evidence.rows, evidence.guesses], 1e-9)[:, None]
    ranks = np.log1p(np.arange(classes.shape[1]))
    scores, named = evidence.scores.centroids.at(classes), sum(evidence.scores.names.at(classes))
    return np.stack(np.broadcast_arrays(1.0, log_odds(chances), np.log(chances / best), scores, ranks, named), axis=-1)
