"""Subject indexing: where examples have many concepts, each concept's chance is calibrated on its own."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints
from rubricator.core.arrays.shortlists import entries
from rubricator.core.filing.chances import Chances
from rubricator.core.filing.evidence import Evidence, HeldOut
from rubricator.core.learning.logistic import Weights, fit_logistic, log_odds, logistic, prior_means
from rubricator.core.rules import Hybrid

_CANDIDATES = 32
_OF_CLASSES = {
    "constant": (0.0, 2.0),
    "score": (3.0, 2.0),
    "log of score": (1.2, 0.7),
    "log of probability": (0.0, 0.3),
    "name in title": (1.5, 1.5),
    "name in text": (0.2, 0.3),
    "log of examples": (0.0, 0.2),
    "no examples": (0.0, 1.0),
    "name in title, without examples": (1.0, 1.5),
}
_OF_BRANCHES = {
    "constant": (0.0, 2.0),
    "log-odds of any class below": (1.0, 0.5),
    "score": (0.0, 3.0),
    "specificity": (0.0, 1.0),
}
_PRIOR_OF_CLASSES, _PRIOR_OF_BRANCHES = prior_means(_OF_CLASSES), prior_means(_OF_BRANCHES)


@dataclass(frozen=True, slots=True)
class Subjects:
    """Two logistic regressions: for the likeliest `classes`, and for the `branches` above those."""

    classes: Weights = _PRIOR_OF_CLASSES
    branches: Weights = _PRIOR_OF_BRANCHES

    @classmethod
    def fit(cls, held_out: HeldOut, rules: Hybrid) -> "Subjects":
        if not held_out:
            return cls()
        batches = [(_Candidates(evidence, rules), truth) for evidence, truth in held_out]
        signals = [each.signals[each.usable] for each, _ in batches]
        right = [
            each.evidence.right(truth, each.evidence.tree.leaves[each.classes])[each.usable] for each, truth in batches
        ]
        classes = fit_logistic(np.concatenate(signals), np.concatenate(right), _OF_CLASSES)
        signals, right = [], []
        for each, truth in batches:
            rows, concepts, found = each.branches(each.chances(classes))
            signals.append(found)
            right.append(entries(truth @ each.evidence.tree.lineages, rows, concepts) > 0)
        return cls(classes, fit_logistic(np.concatenate(signals), np.concatenate(right), _OF_BRANCHES))

    def ranked(self, evidence: Evidence, rules: Hybrid) -> tuple[Ints, Floats]:
        """Documents by candidates, the likeliest first: the class, and its chance."""
        candidates = _Candidates(evidence, rules)
        chances = candidates.chances(self.classes)
        order = np.argsort(-chances, axis=1, kind="stable")
        return np.take_along_axis(candidates.classes, order, axis=1), np.take_along_axis(chances, order, axis=1)

    def chances(self, evidence: Evidence, rules: Hybrid) -> Chances:
        candidates = _Candidates(evidence, rules)
        chances, tree = candidates.chances(self.classes), evidence.tree
        rows, concepts, signals = candidates.branches(chances)
        branches = Chances(rows, concepts, logistic(signals, self.branches))
        return Chances.highest([Chances.of_rows(tree.classes[candidates.classes], chances), branches], tree)


class _Candidates:
    """Documents by their likeliest classes. A rule shifts the log-odds of its own concepts, and of no others."""

    def __init__(self, evidence: Evidence, rules: Hybrid) -> None:
        self.evidence, stacked, shifts = evidence, evidence.stacked, rules.shifts(evidence.scores.rules)
        listed = stacked.including([shifts.nonzero()])
        logs = np.log(np.maximum(listed.values, 1e-9)) + entries(shifts, listed.rows, listed.columns)
        self.classes, _ = listed.with_values(logs, listed.rest).top(_CANDIDATES)
        self._shifts = entries(shifts, evidence.rows[:, None], self.classes)
        tree, self._examples = evidence.tree, evidence.scores.examples[self.classes]
        # Where every class has examples, one that a fold lacks is known only from the held-out labels themselves.
        self.usable = (self._examples > 0) | (len(tree.taught) < len(tree.classes))
        self.usable &= np.isfinite(self._shifts) & ~evidence.silent[:, None]

    @cached_property
    def signals(self) -> Floats:
        scores, classes, bare = self.evidence.scores, self.classes, self._examples == 0
        learned, (title, text) = scores.centroids.classes.at(classes), scores.names.at(classes)
        probability = np.log(np.maximum(self.evidence.stacked.at(classes), 1e-9))
        signals = learned, np.log(np.maximum(learned, 0) + 0.02), probability, title, text, np.log1p(self._examples)
        return np.stack(np.broadcast_arrays(1.0, *signals, bare, title * bare), axis=-1)

    def chances(self, weights: Weights) -> Floats:
        shifted = np.concatenate([self.signals, np.nan_to_num(self._shifts, neginf=0)[..., None]], axis=-1)
        return np.where(self.usable, logistic(shifted, (*weights, 1.0)), 0)

    def branches(self, chances: Floats) -> tuple[Ints, Ints, Floats]:
        """The inner concepts above each document's candidates: the row, the concept, and its signals."""
        evidence, tree = self.evidence, self.evidence.tree
        starts = np.arange(len(chances) + 1) * chances.shape[1]
        cells = -np.log1p(-np.minimum(chances, 0.999)).ravel(), self.classes.ravel(), starts
        summed = (csr_array(cells, shape=(len(chances), len(tree.classes))) @ tree.lineages).tocoo()
        inner = ~tree.is_leaf[summed.col] & (summed.data > 0.01)
        rows, concepts, any_below = summed.row[inner], summed.col[inner], -np.expm1(-summed.data[inner])
        own = entries(evidence.scores.branches, rows, concepts) if evidence.scores.branches is not None else any_below
        signals = np.broadcast_arrays(1.0, log_odds(any_below), own - 0.5, tree.specificity[concepts] - 0.5)
        return rows, concepts, np.stack(signals, axis=-1)
