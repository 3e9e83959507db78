"""Training of the concept classifier: cross-validate, fit on all the examples, and calibrate on the held-out scores."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from rubricator.core.arrays import Ints
from rubricator.core.filing.calibration import Calibration, measure_curve
from rubricator.core.filing.confidence import Confidence
from rubricator.core.filing.cross_validation import CrossValidation
from rubricator.core.filing.evidence import HeldOut, gather_evidence
from rubricator.core.filing.filer import Filer
from rubricator.core.filing.multilabel import MultiLabel
from rubricator.core.filing.novelty import NoveltyDetector
from rubricator.core.filing.record import HeldOutSource, TrainingRecord, judge_concepts
from rubricator.core.filing.sources import Scores
from rubricator.core.filing.sources.centroids import CentroidSource
from rubricator.core.filing.stacking import Stacker
from rubricator.core.learning.training_set import Guesses, Progress, TrainingSet
from rubricator.core.rules import Hybrid, concept_reach
from rubricator.core.text import Analyzer, Tokens

OutOfFoldScores = Sequence[tuple[Ints, Scores]]
"""Batches of examples by number, each scored by a fit that did not see it."""


def fit_filer(
    training_set: TrainingSet, analyzer: Analyzer, tokens: Tokens, progress: Progress
) -> tuple[Filer, Guesses]:
    """`tokens` are those of all the examples. The guesses are for those with an attribute, to calibrate that on."""
    data = CrossValidation(training_set, analyzer, tokens)
    centroids, scored, with_attribute = _cross_validate(data, progress)
    progress("Calibrating")
    stacker = Stacker.fit([(scores, data.truth[rows]) for rows, scores in scored])
    rules = _weigh_rules(data, stacker, scored)
    held_out = [(gather_evidence(each, stacker.probabilities(each), rules), data.truth[rows]) for rows, each in scored]
    confidence = Confidence.fit(held_out)
    novelty = NoveltyDetector.fit(
        [each for each, _ in held_out], centroids.vectorizer.words_in(analyzer.function_words())
    )
    deciding = held_out[:1] if data.supplied_decide else held_out
    curve = measure_curve(deciding, confidence, novelty, rules)
    calibration = Calibration(stacker, rules.weights, confidence, novelty, MultiLabel.fit(held_out), curve)
    guesses = _guess(data, stacker, rules, with_attribute)
    return Filer(analyzer, centroids, data.names, calibration, _record(data, deciding)), guesses


def _cross_validate(
    data: CrossValidation, progress: Progress
) -> tuple[CentroidSource, OutOfFoldScores, OutOfFoldScores]:
    """The fit on all the examples, and held-out scores to calibrate concepts (supplied first) and attributes on."""
    scored, with_attribute, nb_share = [], [], None
    for number, fold in enumerate(data.folds(), start=1):
        progress(f"Trying held-out examples, part {number}")
        centroids, nb_share = data.fit(data.fitted & ~fold.withheld, fold.tested, nb_share)
        if len(fold.tested):
            scored.append((fold.tested, data.score(centroids, fold.tested)))
        if len(fold.with_attribute):
            with_attribute.append((fold.with_attribute, data.score(centroids, fold.with_attribute)))
        del centroids  # Or two fits would be in memory at once.
    progress("Learning the concepts")
    centroids, _ = data.fit(data.fitted, data.supplied, nb_share)
    if len(data.supplied):
        scored.insert(0, (data.supplied, data.score(centroids, data.supplied)))
        with_attribute.append(scored[0])
    return centroids, scored, with_attribute


def _guess(data: CrossValidation, stacker: Stacker, rules: Hybrid, scored: OutOfFoldScores) -> Guesses:
    return {
        data.examples[row]: guess
        for rows, scores in scored
        for row, guess in zip(
            rows, gather_evidence(scores, stacker.probabilities(scores), rules).guess_ids(), strict=True
        )
    }


def _weigh_rules(data: CrossValidation, stacker: Stacker, scored: OutOfFoldScores) -> Hybrid:
    tree, scored = data.tree, scored if data.rules else []
    rows = np.concatenate([np.zeros(0, np.int64), *(rows for rows, _ in scored)])
    chances = [np.zeros((0, len(tree.classes)), np.float32), *(stacker.probabilities(each) for _, each in scored)]
    reach = concept_reach(data.rules, tree.taxonomy, tree.class_ids)
    return Hybrid.fit(data.rules, reach, data.fired, data.truth, rows, np.concatenate(chances))


def _record(data: CrossValidation, held_out: HeldOut) -> TrainingRecord:
    source: HeldOutSource = "supplied" if data.supplied_decide else "examples" if held_out else "none"
    counts = Counter(concept for row in np.flatnonzero(data.fitted) for concept in set(data.examples[row].concepts))
    fitted = int(data.fitted.sum())
    left_out = len(data.examples) - fitted - len(data.supplied)
    return TrainingRecord(fitted, left_out, source, *judge_concepts(held_out, counts))
