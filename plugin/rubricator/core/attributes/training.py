"""Training of the attribute classifier: cross-validate, calibrate, weigh the rules, and fit on all examples."""

from dataclasses import dataclass

import numpy as np

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.arrays.shortlists import Shortlists
from rubricator.core.arrays.sparse import incidence
from rubricator.core.attributes.calibration import NONE, AttributeCalibration
from rubricator.core.attributes.cross_validation import AttributeFolds
from rubricator.core.attributes.groups import count_seeds
from rubricator.core.attributes.measures import score
from rubricator.core.attributes.storage import AttributeState, Facts
from rubricator.core.learning.risk_coverage import RiskCoverage
from rubricator.core.rules import Hybrid, RuleSet, attribute_reach
from rubricator.core.text import Analyzer, Tokens

# Text is unfamiliar when it has less than this part of the known words that the oddest twentieth of examples has.
_FAMILIAR_ENOUGH = 0.6


@dataclass(frozen=True, slots=True, eq=False)
class AttributeFit:
    """The weights that held-out examples call for, and what those `rows` then get."""

    calibration: AttributeCalibration
    hybrid: Hybrid
    rows: Ints
    probabilities: Floats
    allowed: Flags
    ruled: Flags


def choose(probabilities: Floats, allowed: Flags) -> tuple[Ints, Floats]:
    """The likeliest allowed attribute of each document, or -1, and its probability."""
    candidates = np.column_stack([np.zeros(len(allowed)), probabilities[:, :-1] * allowed])
    return candidates.argmax(axis=1) - 1, candidates.max(axis=1)


def fit_weights(folds: AttributeFolds, analyzer: Analyzer) -> AttributeFit:
    held = folds.out_of_fold()
    calibration = AttributeCalibration.fit(folds.sizes, held.scores, held.signals, folds.truth[held.rows])
    learned = calibration.probabilities(held.scores, held.signals)
    columns, count = (*folds.attributes, NONE), len(folds.examples)
    fired = RuleSet(folds.rules, analyzer).match([each.document for each in folds.examples], folds.tokens)
    truth = incidence(np.arange(count), folds.truth, (count, len(columns)))
    reach = attribute_reach(folds.rules, columns)
    hybrid = Hybrid.fit(folds.rules, reach, fired, truth, held.rows, Shortlists.whole(learned))
    fired = fired[held.rows]
    allowed = held.allowed | hybrid.backed(fired)[:, :-1]
    return AttributeFit(
        calibration, hybrid, held.rows, hybrid.combine_dense(learned, fired), allowed, hybrid.ruled(fired)
    )


def train(folds: AttributeFolds, analyzer: Analyzer) -> AttributeState:
    fitting = fit_weights(folds, analyzer)
    truth = folds.truth[fitting.rows]
    given, confidence = choose(fitting.probabilities, fitting.allowed)
    ones = np.ones((len(truth), 1))
    facts = Facts(
        attributes=folds.attributes,
        seeds=count_seeds(folds.examples[row] for row in folds.fitted),
        groups=tuple(folds.training_set.groups),
        markers=folds.markers,
        calibration=fitting.calibration,
        rules=fitting.hybrid.weights,
        least_familiarity=_least_familiarity(folds),
        examples=len(folds.examples),
        by_concept=folds.by_concept,
        unmeasured=folds.unmeasured(),
        curve=RiskCoverage.measure_ruled(
            fitting.ruled, np.where(given < 0, -1, confidence)[:, None], (given == truth)[:, None], ones, ones
        ),
        held_out=score("held out", given, truth) if len(truth) else None,
        word_order=folds.features.word_order,
        spellings=_differing_spellings(folds.tokens.take(folds.fitted)),
    )
    return AttributeState(facts, folds.features, folds.learn(folds.fitted))


def _least_familiarity(folds: AttributeFolds) -> float:
    return round(_FAMILIAR_ENOUGH * float(np.quantile(folds.familiarity(), 0.05)), 4) if folds.examples else 0.0


def _differing_spellings(tokens: Tokens) -> dict[str, str]:
    spellings = ((tokens.terms[term], word) for term, word in tokens.spellings().items())
    return {term: word for term, word in sorted(spellings) if term != word}
