"""Training of the concept classifier: cross-validate, fit on all the examples, and calibrate on the held-out scores."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from rubricator.core.arrays import Flags
from rubricator.core.arrays.shortlists import Shortlists
from rubricator.core.encoder import text_of
from rubricator.core.filing.calibration import Calibration
from rubricator.core.filing.cascade import Cascade
from rubricator.core.filing.confidence import Confidence
from rubricator.core.filing.cross_validation import CrossValidation, OutOfFold, Scored, thin
from rubricator.core.filing.empty_concepts import empty_leaves
from rubricator.core.filing.evidence import gather_evidence
from rubricator.core.filing.filer import ExampleExcerpt, Filer
from rubricator.core.filing.label_noise import MOST_SUSPECTS, find_suspects
from rubricator.core.filing.length import Length
from rubricator.core.filing.meaning.training import MeaningTraining
from rubricator.core.filing.multilabel import MultiLabel
from rubricator.core.filing.novelty import NoveltyDetector
from rubricator.core.filing.nowhere import MOST_OUTLIERS, NowhereDetector
from rubricator.core.filing.record import TrainingRecord, judge_concepts
from rubricator.core.filing.sources import Scores, Sources
from rubricator.core.filing.sources.centroids import CentroidSource
from rubricator.core.filing.sources.meaning import MeaningSource
from rubricator.core.filing.stacking import Stacker
from rubricator.core.filing.validation import Batch, Strangers, Validation, examples_of, pairs
from rubricator.core.learning.training_set import Guesses, Progress, TrainingSet
from rubricator.core.rules import Hybrid, RuleSet
from rubricator.core.text import Analyzer, Tokens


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
    scores = Sources(centroids, data.names, RuleSet(data.rules, analyzer), data.fields).score(documents, tokens)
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

    def stack(scores: Scores) -> tuple[Scores, Shortlists]:
        return cascade.replay(scores, stacker) if cascade else (scores, stacker.probabilities(scores))

    stacked = [stack(scores) for _, scores in scored.concepts]
    rules = _weigh_rules(data, scored.concepts, [probabilities for _, probabilities in stacked])
    batches = [
        Batch.of(data, rows, gather_evidence(*each, rules))
        for (rows, _), each in zip(scored.concepts, stacked, strict=True)
    ]
    confidence = Confidence.fit(pairs(batches))
    familiar = [each for each in batches if not each.emptied]
    function_words = centroids.vectorizer.words_in(analyzer.function_words())
    novelty = NoveltyDetector.fit([each.evidence for each in familiar], function_words)
    nowhere, strangers = NowhereDetector(), None
    if outliers:
        evidence = gather_evidence(*stack(outliers.scores), rules)
        others = [(each.evidence, data.tokens.take(each.rows)) for each in familiar]
        nowhere, caught = NowhereDetector.fit((evidence, outliers.tokens), others, data.tokens)
        strangers = Strangers(evidence, outliers.drawn, caught | novelty.detect(evidence))

    def is_novel(batch: Batch) -> Flags:
        return novelty.detect(batch.evidence) | nowhere.detect(batch.evidence, data.tokens.take(batch.rows))

    validation = Validation(data, batches, strangers, confidence)
    multilabel, curve = MultiLabel.fit(pairs(batches)), validation.curve(is_novel, rules)
    calibration = Calibration(stacker, rules.weights, confidence, novelty, multilabel, curve, cascade, nowhere)
    guesses = {
        data.examples[row]: guess
        for rows, scores in scored.attributes
        for row, guess in zip(rows, gather_evidence(*stack(scores), rules).guess_ids(), strict=True)
    }
    length = Length.of(each.document for each in examples_of([b for b in validation.deciding if not b.emptied]))
    return Filer(
        analyzer, centroids, data.names, calibration, _record(data, validation), length=length, fields=data.fields
    ), guesses


def _weigh_rules(data: CrossValidation, scored: Scored, probabilities: list[Shortlists]) -> Hybrid:
    rows = np.concatenate([np.zeros(0, np.int64), *(rows for rows, _ in scored)])
    chances = Shortlists.stacked([Shortlists.whole(np.zeros((0, len(data.tree.classes)), np.float32)), *probabilities])
    return Hybrid.fit(data.rules, data.reach, data.fired, data.truth, rows, chances)


def _record(data: CrossValidation, validation: Validation) -> TrainingRecord:
    counts = Counter(concept for row in np.flatnonzero(data.fitted) for concept in set(data.examples[row].concepts))
    fitted, deciding = int(data.fitted.sum()), validation.deciding
    exact, concepts = judge_concepts(pairs([each for each in deciding if not each.emptied]), counts)
    emptied = sum(len(each.rows) for each in deciding if each.emptied)
    familiar = [each for each in validation.batches if not each.emptied]
    suspects = find_suspects(examples_of(familiar), pairs(familiar), validation.confidence, validation.noise)
    return TrainingRecord(
        fitted,
        len(data.examples) - fitted - len(data.supplied),
        validation.source,
        exact,
        concepts,
        answers=validation.answers,
        empty=empty_leaves(data.tree),
        empty_share=round(emptied / max(sum(len(each.rows) for each in deciding), 1), 4),
        wrong_labels=validation.noise,
        suspected=len(suspects),
        suspects=suspects[:MOST_SUSPECTS],
    )
