"""Learns attributes, and measures on held-out examples how far they can be trusted."""

from dataclasses import dataclass

import numpy as np

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.arrays.sparse import incidence
from rubricator.core.attributes.calibration import NONE, Calibration
from rubricator.core.attributes.cross_validation import Lessons
from rubricator.core.attributes.groups import count_seeds
from rubricator.core.attributes.measures import score
from rubricator.core.attributes.storage import Facts, State
from rubricator.core.learning.risk_coverage import Curve
from rubricator.core.rules import Hybrid, RuleSet, attribute_reach
from rubricator.core.text import Analyzer, Tokens

# Text is unfamiliar when it has less than this part of the known words that the oddest twentieth of examples has.
_FAMILIAR_ENOUGH = 0.6


@dataclass(frozen=True, slots=True, eq=False)
class Fitting:
    """The weights that held-out examples call for, and what those `rows` then get."""

    calibration: Calibration
    hybrid: Hybrid
    rows: Ints
    probabilities: Floats
    allowed: Flags
    ruled: Flags


def choose(probabilities: Floats, allowed: Flags) -> tuple[Ints, Floats]:
    """The likeliest allowed attribute of each document, or -1, and its probability."""
    candidates = np.column_stack([np.zeros(len(allowed)), probabilities[:, :-1] * allowed])
    return candidates.argmax(axis=1) - 1, candidates.max(axis=1)


def fit_weights(lessons: Lessons, analyzer: Analyzer) -> Fitting:
    held = lessons.rehearse()
    calibration = Calibration.fit(lessons.sizes, held.scores, held.signals, lessons.truth[held.rows])
    learned = calibration.probabilities(held.scores, held.signals)
    columns, count = (*lessons.attributes, NONE), len(lessons.examples)
    fired = RuleSet(lessons.rules, analyzer).match([each.document for each in lessons.examples], lessons.tokens)
    truth = incidence(np.arange(count), lessons.truth, (count, len(columns)))
    hybrid = Hybrid.fit(lessons.rules, attribute_reach(lessons.rules, columns), fired, truth, held.rows, learned)
    fired = fired[held.rows]
    allowed = held.allowed | hybrid.backed(fired)[:, :-1]
    return Fitting(calibration, hybrid, held.rows, hybrid.combine(learned, fired), allowed, hybrid.ruled(fired))


def train(lessons: Lessons, analyzer: Analyzer) -> State:
    fitting = fit_weights(lessons, analyzer)
    truth = lessons.truth[fitting.rows]
    given, confidence = choose(fitting.probabilities, fitting.allowed)
    ones = np.ones((len(truth), 1))
    facts = Facts(
        attributes=lessons.attributes,
        seeds=count_seeds(lessons.examples[row] for row in lessons.fitted),
        groups=tuple(lessons.material.groups),
        markers=lessons.markers,
        calibration=fitting.calibration,
        rules=fitting.hybrid.weights,
        least_familiarity=_least_familiarity(lessons),
        examples=len(lessons.examples),
        by_concept=lessons.by_concept,
        curve=Curve.measure_ruled(
            fitting.ruled, np.where(given < 0, -1, confidence)[:, None], (given == truth)[:, None], ones, ones
        ),
        held_out=score("held out", given, truth) if len(truth) else None,
        word_order=lessons.features.word_order,
        spellings=_differing_spellings(lessons.tokens.take(lessons.fitted)),
    )
    return State(facts, lessons.features, lessons.learn(lessons.fitted))


def _least_familiarity(lessons: Lessons) -> float:
    return round(_FAMILIAR_ENOUGH * float(np.quantile(lessons.familiarity(), 0.05)), 4) if lessons.examples else 0.0


def _differing_spellings(tokens: Tokens) -> dict[str, str]:
    spellings = ((tokens.terms[term], word) for term, word in tokens.spellings().items())
    return {term: word for term, word in sorted(spellings) if term != word}
