"""Training of the concept classifier: cross-validate, fit on all the examples, and calibrate on the held-out scores."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.documents import Example
from rubricator.core.encoder import text_of
from rubricator.core.filing.calibration import Calibration, Trial, measure_curve
from rubricator.core.filing.cascade import Cascade
from rubricator.core.filing.confidence import Confidence
from rubricator.core.filing.cross_validation import ENOUGH_ANSWERS, CrossValidation, OutOfFold, Scored, thin
from rubricator.core.filing.empty_concepts import empty_leaves
from rubricator.core.filing.evidence import Evidence, HeldOut, gather_evidence
from rubricator.core.filing.filer import ExampleExcerpt, Filer
from rubricator.core.filing.label_noise import MOST_SUSPECTS, estimate_noise, find_suspects
from rubricator.core.filing.meaning.training import MeaningTraining
from rubricator.core.filing.multilabel import MultiLabel
from rubricator.core.filing.novelty import NoveltyDetector
from rubricator.core.filing.nowhere import MOST_OUTLIERS, NowhereDetector
from rubricator.core.filing.record import HeldOutSource, TrainingRecord, judge_concepts
from rubricator.core.filing.sources import Scores, Sources
from rubricator.core.filing.sources.centroids import CentroidSource
from rubricator.core.filing.sources.meaning import MeaningSource
from rubricator.core.filing.stacking import Stacker
from rubricator.core.learning.risk_coverage import CERTAINTY, SEQUENTIAL_CERTAINTY
from rubricator.core.learning.training_set import Guesses, Progress, TrainingSet
from rubricator.core.rules import Hybrid, RuleSet, concept_reach
from rubricator.core.text import Analyzer, Tokens

_SLACK = 2.0
_FEW = 1000
_MANY_ANSWERS = 0.1


class Batch(NamedTuple):
    """Held-out examples by number, the evidence on them, and their true classes."""

    rows: Ints
    evidence: Evidence
    truth: csr_array


@dataclass(frozen=True, slots=True, eq=False)
class _Outliers:
    """The examples that belong nowhere, as the final fit scores them. The `drawn` ones are random answers."""

    scores: Scores
    tokens: Tokens
    drawn: Flags


def fit_filer(
    training_set: TrainingSet, analyzer: Analyzer, tokens: Tokens, progress: Progress
) -> tuple[Filer, Guesses]:
    """`tokens` are those of all the examples. The guesses are for those with an attribute, to calibrate that on."""
    data = CrossValidation(training_set, analyzer, tokens)
    if training_set.encoder is None:
        centroids, scored = data.run(data.fit, data.score, progress, "the concepts")
        progress("Calibrating")
        stacker = Stacker.fit([(scores, data.truth[rows]) for rows, scores in scored.concepts])
        outliers = _outliers(training_set, data, analyzer, centroids, None)
        return _calibrate(data, analyzer, centroids, scored, stacker, None, outliers)

    nowhere = {text_of(example.document) for example in training_set.examples if example.nowhere}
    unlabelled = [each for each in training_set.unlabelled if not nowhere or text_of(each) not in nowhere]
    fit, chosen, record = MeaningTraining(data, analyzer, training_set.encoder, unlabelled).run(progress)
    outliers = _outliers(training_set, data, analyzer, fit.centroids, fit.meaning)
    filer, guesses = _calibrate(data, analyzer, fit.centroids, chosen.scored, chosen.words, chosen.cascade, outliers)
    neighbours = [ExampleExcerpt.of(data.examples[row]) for row in fit.examples]
    record_with_meaning = replace(filer.record, meaning=record)
    return replace(filer, meaning=fit.meaning, neighbours=neighbours, record=record_with_meaning), guesses


def _outliers(
    training_set: TrainingSet,
    data: CrossValidation,
    analyzer: Analyzer,
    centroids: CentroidSource,
    meaning: MeaningSource | None,
) -> _Outliers | None:
    if not (examples := [example for example in training_set.examples if example.nowhere]):
        return None
    drawn = np.array([example.origin == "spot-check" for example in examples])
    rows = np.union1d(np.flatnonzero(drawn), thin(np.flatnonzero(~drawn), MOST_OUTLIERS))
    documents = [examples[row].document for row in rows]
    tokens = analyzer.documents(documents)
    scores = Sources(centroids, data.names, RuleSet(data.rules, analyzer)).score(documents, tokens)
    if meaning and training_set.encoder:
        scores = replace(scores, meaning=meaning.score(training_set.encoder.encode(list(map(text_of, documents)))))
    return _Outliers(scores, tokens, drawn[rows])


def _calibrate(
    data: CrossValidation,
    analyzer: Analyzer,
    centroids: CentroidSource,
    scored: OutOfFold,
    stacker: Stacker,
    cascade: Cascade | None,
    outliers: _Outliers | None,
) -> tuple[Filer, Guesses]:
    """On the held-out scores, as they would be at index time."""

    def stack(scores: Scores) -> tuple[Scores, Floats]:
        return cascade.replay(scores, stacker) if cascade else (scores, stacker.probabilities(scores))

    stacked = [stack(scores) for _, scores in scored.concepts]
    rules = _weigh_rules(data, scored.concepts, [probabilities for _, probabilities in stacked])
    batches = [
        Batch(rows, gather_evidence(*each, rules), data.truth[rows])
        for (rows, _), each in zip(scored.concepts, stacked, strict=True)
    ]
    held_out, familiar = _pairs(batches), [each for each in batches if not data.emptied[each.rows[0]]]
    confidence = Confidence.fit(held_out)
    function_words = centroids.vectorizer.words_in(analyzer.function_words())
    novelty = NoveltyDetector.fit([each.evidence for each in familiar], function_words)

    drawn = int(data.drawn.sum() + (outliers.drawn.sum() if outliers else 0))
    source, deciding = _deciding(data, batches, drawn)
    nowhere, trials = NowhereDetector(), []
    if outliers:
        evidence = gather_evidence(*stack(outliers.scores), rules)
        others = [(each.evidence, data.tokens.take(each.rows)) for each in familiar]
        nowhere, caught = NowhereDetector.fit((evidence, outliers.tokens), others, data.tokens)
        no_class = data.tree.truth([()] * len(evidence.rows))
        if source != "supplied" and outliers.drawn.any():
            trials.append(
                Trial(evidence, no_class, confidence.of(evidence), caught | novelty.detect(evidence), outliers.drawn)
            )
    given = [each for each in deciding if not data.drawn[each.rows[0]]]
    noise = estimate_noise(_examples(data, given), _pairs(given), confidence)
    unseen = _cross_fitted(batches, confidence)
    for rows, evidence, truth in deciding:
        novel = novelty.detect(evidence) | nowhere.detect(evidence, data.tokens.take(rows))
        sure = (confidence if source == "supplied" else unseen[rows[0]]).of(evidence)
        trials.append(Trial(evidence, truth, sure, novel, np.ones_like(novel), 0 if data.drawn[rows[0]] else noise))
    answers, tested = drawn * (source != "supplied"), sum(int(each.counted.sum()) for each in trials)
    # Answers come in batches, and training looks at them after each.
    certainty = SEQUENTIAL_CERTAINTY if answers > _MANY_ANSWERS * tested else CERTAINTY
    curve = replace(measure_curve(trials, rules, certainty).distrusting_luck(), slack=_SLACK)

    multilabel = MultiLabel.fit(held_out)
    calibration = Calibration(stacker, rules.weights, confidence, novelty, multilabel, curve, cascade, nowhere)
    suspects = find_suspects(_examples(data, familiar), _pairs(familiar), confidence, noise)
    record = replace(
        _record(data, source, deciding),
        answers=answers,
        wrong_labels=noise,
        suspected=len(suspects),
        suspects=suspects[:MOST_SUSPECTS],
    )
    guesses = {
        data.examples[row]: guess
        for rows, scores in scored.attributes
        for row, guess in zip(rows, gather_evidence(*stack(scores), rules).guess_ids(), strict=True)
    }
    return Filer(analyzer, centroids, data.names, calibration, record), guesses


def _weigh_rules(data: CrossValidation, scored: Scored, probabilities: list[Floats]) -> Hybrid:
    tree, (scored, probabilities) = data.tree, (scored, probabilities) if data.rules else ([], [])
    rows = np.concatenate([np.zeros(0, np.int64), *(rows for rows, _ in scored)])
    chances = np.concatenate([np.zeros((0, len(tree.classes)), np.float32), *probabilities])
    reach = concept_reach(data.rules, tree.taxonomy, tree.class_ids)
    return Hybrid.fit(data.rules, reach, data.fired, data.truth, rows, chances)


def _deciding(data: CrossValidation, batches: Sequence[Batch], drawn: int) -> tuple[HeldOutSource, Sequence[Batch]]:
    """The batches that set the threshold: those that stand best for the live documents, once they are enough."""
    if len(data.supplied):
        return "supplied", batches[:1]
    answers = [each for each in batches if data.drawn[each.rows[0]]]
    if drawn and (drawn >= ENOUGH_ANSWERS or len(answers) == len(batches)):
        return "answers", answers
    return "examples" if batches else "none", batches


def _cross_fitted(batches: Sequence[Batch], confidence: Confidence) -> dict[int, Confidence]:
    """For each batch, by its first example, a confidence fitted on the others. With many it makes no difference."""
    few = sum(len(each.rows) for each in batches) < _FEW
    return {
        own.rows[0]: Confidence.fit(_pairs([each for each in batches if each is not own])) if few else confidence
        for own in batches
    }


def _examples(data: CrossValidation, batches: Sequence[Batch]) -> list[Example]:
    return [data.examples[row] for each in batches for row in each.rows]


def _pairs(batches: Sequence[Batch]) -> HeldOut:
    return [(each.evidence, each.truth) for each in batches]


def _record(data: CrossValidation, source: HeldOutSource, deciding: Sequence[Batch]) -> TrainingRecord:
    counts = Counter(concept for row in np.flatnonzero(data.fitted) for concept in set(data.examples[row].concepts))
    fitted = int(data.fitted.sum())
    left_out = len(data.examples) - fitted - len(data.supplied)
    judged = judge_concepts(_pairs([each for each in deciding if not data.emptied[each.rows[0]]]), counts)
    emptied = data.emptied[np.concatenate([data.supplied[:0], *(each.rows for each in deciding)])]
    share = round(float(emptied.sum() / max(len(emptied), 1)), 4)
    return TrainingRecord(fitted, left_out, source, *judged, empty=empty_leaves(data.tree), empty_share=share)
