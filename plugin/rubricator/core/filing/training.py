"""Training of the concept classifier: cross-validate, fit on all the examples, and calibrate on the held-out scores."""

from collections import Counter
from dataclasses import replace

import numpy as np

from rubricator.core.arrays import Floats
from rubricator.core.filing.calibration import Calibration, measure_curve
from rubricator.core.filing.cascade import Cascade
from rubricator.core.filing.confidence import Confidence
from rubricator.core.filing.cross_validation import CrossValidation, OutOfFold, Scored
from rubricator.core.filing.evidence import HeldOut, gather_evidence
from rubricator.core.filing.filer import ExampleExcerpt, Filer
from rubricator.core.filing.meaning.training import MeaningTraining
from rubricator.core.filing.multilabel import MultiLabel
from rubricator.core.filing.novelty import NoveltyDetector
from rubricator.core.filing.record import HeldOutSource, TrainingRecord, judge_concepts
from rubricator.core.filing.sources import Scores
from rubricator.core.filing.sources.centroids import CentroidSource
from rubricator.core.filing.stacking import Stacker
from rubricator.core.learning.training_set import Guesses, Progress, TrainingSet
from rubricator.core.rules import Hybrid, concept_reach
from rubricator.core.text import Analyzer, Tokens

_SLACK_WITH_MEANING = 2


def fit_filer(
    training_set: TrainingSet, analyzer: Analyzer, tokens: Tokens, progress: Progress
) -> tuple[Filer, Guesses]:
    """`tokens` are those of all the examples. The guesses are for those with an attribute, to calibrate that on."""
    data = CrossValidation(training_set, analyzer, tokens)
    if training_set.encoder is None:
        centroids, scored = data.run(data.fit, data.score, progress, "the concepts")
        progress("Calibrating")
        stacker = Stacker.fit([(scores, data.truth[rows]) for rows, scores in scored.concepts])
        return _calibrate(data, analyzer, centroids, scored, stacker, None)

    fit, chosen, record = MeaningTraining(data, analyzer, training_set.encoder, training_set.unlabelled).run(progress)
    filer, guesses = _calibrate(data, analyzer, fit.centroids, chosen.scored, chosen.words, chosen.cascade)
    neighbours = [ExampleExcerpt.of(data.examples[row]) for row in fit.examples]
    record_with_meaning = replace(filer.record, meaning=record)
    return replace(filer, meaning=fit.meaning, neighbours=neighbours, record=record_with_meaning), guesses


def _calibrate(
    data: CrossValidation,
    analyzer: Analyzer,
    centroids: CentroidSource,
    scored: OutOfFold,
    stacker: Stacker,
    cascade: Cascade | None,
) -> tuple[Filer, Guesses]:
    """On the held-out scores, as they would be at index time."""

    def stack(scores: Scores) -> tuple[Scores, Floats]:
        return cascade.replay(scores, stacker) if cascade else (scores, stacker.probabilities(scores))

    stacked = [stack(scores) for _, scores in scored.concepts]
    rules = _weigh_rules(data, scored.concepts, [probabilities for _, probabilities in stacked])
    held_out = [
        (gather_evidence(*each, rules), data.truth[rows])
        for (rows, _), each in zip(scored.concepts, stacked, strict=True)
    ]
    confidence = Confidence.fit(held_out)
    novelty = NoveltyDetector.fit(
        [each for each, _ in held_out], centroids.vectorizer.words_in(analyzer.function_words())
    )
    deciding = held_out[:1] if data.supplied_decide else held_out
    curve = measure_curve(deciding, confidence, novelty, rules)
    curve = replace(curve, slack=_SLACK_WITH_MEANING) if cascade else curve
    calibration = Calibration(stacker, rules.weights, confidence, novelty, MultiLabel.fit(held_out), curve, cascade)
    guesses = {
        data.examples[row]: guess
        for rows, scores in scored.attributes
        for row, guess in zip(rows, gather_evidence(*stack(scores), rules).guess_ids(), strict=True)
    }
    return Filer(analyzer, centroids, data.names, calibration, _record(data, deciding)), guesses


def _weigh_rules(data: CrossValidation, scored: Scored, probabilities: list[Floats]) -> Hybrid:
    tree, (scored, probabilities) = data.tree, (scored, probabilities) if data.rules else ([], [])
    rows = np.concatenate([np.zeros(0, np.int64), *(rows for rows, _ in scored)])
    chances = np.concatenate([np.zeros((0, len(tree.classes)), np.float32), *probabilities])
    reach = concept_reach(data.rules, tree.taxonomy, tree.class_ids)
    return Hybrid.fit(data.rules, reach, data.fired, data.truth, rows, chances)


def _record(data: CrossValidation, held_out: HeldOut) -> TrainingRecord:
    source: HeldOutSource = "supplied" if data.supplied_decide else "examples" if held_out else "none"
    counts = Counter(concept for row in np.flatnonzero(data.fitted) for concept in set(data.examples[row].concepts))
    fitted = int(data.fitted.sum())
    left_out = len(data.examples) - fitted - len(data.supplied)
    return TrainingRecord(fitted, left_out, source, *judge_concepts(held_out, counts))
