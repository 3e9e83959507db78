"""Rule weights: the α of each target and the β of each rule, fitted on held-out probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats, Ints, ranges
from rubricator.core.arrays.shortlists import Shortlists
from rubricator.core.arrays.sparse import incidence
from rubricator.core.rules.rule import Rule

FLOOR = 1e-9

# Before any example speaks, an editor's rule multiplies its target's odds by e⁴, about 55.
_TRUST = 4.0
# What a pattern says about the examples, the learner has partly learned already, and its author may have seen.
_TRUST_IF_SEEN = 2.0
_BETA_SPREAD = 1.5
_ALPHA_SPREAD = 0.3
_MOST_BETA = 12.0
_HIGHEST_SCORE = 200.0
# A learner knows nothing of a target without examples, so there its low probability hardly counts.
_UNTAUGHT_ALPHA = 0.05
# A rule that is wrong more often than this keeps its weight only if it gains that many nats on held-out examples.
TOLERATED_WRONG = 0.2
_CONVINCING_GAIN = 3.0


@dataclass(frozen=True, slots=True, eq=False)
class Cells:
    """The pairs of a document and a column that some rule touches. `rules` is cells by rules, and signed.

    A claim is a document and a target for which a `for` rule fired; `claims` is cells by claims.
    """

    rows: Ints
    columns: Ints
    rules: csr_array
    claims: csr_array
    claimed_targets: Ints

    def learned(self, probabilities: Shortlists) -> tuple[Floats, Floats]:
        """The log-probabilities of the cells, and of the claims' targets with all their columns together."""
        chances = np.maximum(probabilities[self.rows, self.columns].astype(np.float64), FLOOR)
        return np.log(chances), np.log(chances @ self.claims)

    def masses(self, learned: tuple[Floats, Floats], alphas: Floats, betas: Floats) -> Floats:
        """C = α·Cm + β·Cr (the attribute paper's section 3.2) for each target; its columns keep their proportions."""
        of_cells, of_claims = learned
        scores = of_cells + self.claims @ ((alphas[self.claimed_targets] - 1) * of_claims) + self.rules @ betas
        return np.asarray(np.exp(np.minimum(scores, _HIGHEST_SCORE)))


class RuleEvidence:
    """Which way each rule speaks, and about which columns."""

    def __init__(self, rules: Sequence[Rule], reach: csr_array) -> None:
        self._reach = reach
        self.signs = np.array([{"for": 1.0, "against": -1.0}.get(rule.effect, 0.0) for rule in rules])
        _, self._firsts, self.targets = np.unique([rule.target for rule in rules], True, True)

    def by_target(self, values: Floats) -> Floats:
        return values[self._firsts]

    def cells(self, fired: csr_array, active: Flags) -> Cells:
        firings = fired.tocoo()
        rows, rules = firings.row[active[firings.col]], firings.col[active[firings.col]]
        widths, width = np.diff(self._reach.indptr)[rules], self._reach.shape[1]
        columns = self._reach.indices[ranges(self._reach.indptr[rules], widths)]
        keys, cells = np.unique(np.repeat(rows.astype(np.int64), widths) * width + columns, return_inverse=True)
        rules = np.repeat(rules, widths)
        signs, target_count = self.signs[rules], len(self._firsts)
        claimed = keys[cells[signs > 0]] // width * target_count + self.targets[rules[signs > 0]]
        claimed, claims = np.unique(claimed, return_inverse=True)
        return Cells(
            keys // width,
            keys % width,
            csr_array((signs, (cells, rules)), shape=(len(keys), len(self.signs))),
            incidence(cells[signs > 0], claims, (len(keys), len(claimed))),
            claimed % target_count,
        )


class _Likelihood:
    """How probable the truth of the held-out examples becomes under some weights."""

    def __init__(self, cells: Cells, truth: csr_array, probabilities: Shortlists) -> None:
        self.cells = cells
        self._size = truth.shape[0]
        before = probabilities[cells.rows, cells.columns].astype(np.float64)
        self._learned = cells.learned(probabilities)
        rows, columns = truth.nonzero()
        width = np.int64(truth.shape[1])
        self._true = np.isin(cells.rows * width + cells.columns, rows * width + columns)
        true_before = np.bincount(rows, probabilities[rows, columns], self._size)
        self._untouched = np.maximum(1 - self._by_row(before), FLOOR)
        self._true_untouched = np.maximum(true_before - self._by_row(before * self._true), FLOOR)

    def __call__(self, alphas: Floats, betas: Floats) -> tuple[Floats, Floats, Floats]:
        """Each example's loss, and the slopes of their sum along the logarithms of the alphas and along the betas."""
        rows, mass = self.cells.rows, self.cells.masses(self._learned, alphas, betas)
        total = self._untouched + self._by_row(mass)
        true = self._true_untouched + self._by_row(mass * self._true)
        slopes = mass / total[rows] - mass * self._true / true[rows]
        along_claims = (slopes @ self.cells.claims) * self._learned[1]
        along_alphas = np.bincount(self.cells.claimed_targets, along_claims, len(alphas)) * alphas
        return np.log(total / true), along_alphas, slopes @ self.cells.rules

    def _by_row(self, values: Floats) -> Floats:
        return np.bincount(self.cells.rows, values, self._size).astype(np.float64)


def prior_weights(matched: Ints, wrong: Ints, taught: Flags) -> tuple[Floats, Floats]:
    """The α and β that rules start from, given their record on the examples and whether their target has any."""
    betas = np.where(matched > 0, _TRUST_IF_SEEN * ((matched - wrong) / (matched + 1)) ** 2, _TRUST)
    betas[wrong > TOLERATED_WRONG * matched] = 0
    return np.where(taught, 1.0, _UNTAUGHT_ALPHA), betas


def weigh(
    evidence: RuleEvidence,
    matched: Ints,
    wrong: Ints,
    taught: Flags,
    fired: csr_array,
    truth: csr_array,
    probabilities: Shortlists,
) -> tuple[Floats, Floats]:
    """The α and β of each rule. The counts are of all examples; the matrices, of the held-out ones."""
    active = evidence.signs != 0
    alphas, trusted = prior_weights(matched, wrong, taught)
    alphas, trusted, doubtful = evidence.by_target(alphas), trusted * active, trusted == 0
    if not fired.nnz:
        return alphas[evidence.targets], trusted

    if (doubtful & active).any():
        likelihood = _Likelihood(evidence.cells(fired, active), truth, probabilities)
        plain = np.ones_like(alphas)
        betas = _fit(likelihood, plain, trusted, alpha_range=0)[1]
        active &= ~doubtful | (_gains(likelihood, plain, betas, np.flatnonzero(doubtful)) > _CONVINCING_GAIN)
    alphas, betas = _fit(_Likelihood(evidence.cells(fired, active), truth, probabilities), alphas, trusted, 3)
    return alphas[evidence.targets], betas * active


def _fit(likelihood: _Likelihood, alphas: Floats, betas: Floats, alpha_range: float) -> tuple[Floats, Floats]:
    """The most probable weights, under a normal prior around the given ones."""
    from scipy.optimize import Bounds, minimize

    prior = np.concatenate([np.log(alphas), betas])
    sizes, cut = [len(alphas), len(betas)], len(alphas)
    precision = np.repeat([_ALPHA_SPREAD**-2, _BETA_SPREAD**-2], sizes)

    def objective(point: Floats) -> tuple[float, Floats]:
        losses, *slopes = likelihood(np.exp(point[:cut]), point[cut:])
        pull = precision * (point - prior)
        return float(losses.sum() + pull @ (point - prior) / 2), np.concatenate(slopes) + pull

    bounds = Bounds(np.repeat([-alpha_range, 0.0], sizes), np.repeat([alpha_range, _MOST_BETA], sizes))
    best = minimize(objective, prior, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 100}).x
    return np.exp(best[:cut]), best[cut:]


def _gains(likelihood: _Likelihood, alphas: Floats, betas: Floats, rules: Ints) -> Floats:
    """What each of some rules saves in loss: the integral of its slope as their weights rise together from zero."""
    rising = np.zeros_like(betas)
    rising[rules] = betas[rules]
    slopes = [likelihood(alphas, betas - rising * short)[2] for short in (0.125, 0.375, 0.625, 0.875)]
    return np.asarray(-np.mean(slopes, axis=0) * rising)
