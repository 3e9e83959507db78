"""Training of the concept classifier: cross-validate, fit on all the examples, and calibrate on the held-out scores."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from rubricator.core.arrays import Flags, Ints
from rubricator.core.arrays.shortlists import Shortlists
from rubricator.core.documents import Example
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
from rubricator.core.filing.multilabel_training import calibrate_several
from rubricator.core.filing.novelty import NoveltyDetector
from rubricator.core.filing.nowhere import MOST_OUTLIERS, NowhereDetector
from rubricator.core.filing.record import Suspect, TrainingRecord, judge_concepts
from rubricator.core.filing.sources import Scores, Sources
from rubricator.core.filing.sources.centroids import CentroidSource
from rubricator.core.filing.sources.meaning import MeaningSource
from rubricator.core.filing.stacking import Stacker
from rubricator.core.filing.transfer import Transfer, is_taught
from rubricator.core.filing.validation import Batch, Strangers, Validation, examples_of, pairs
from rubricator.core.learning.training_set import Guesses, Progress, TrainingSet
from rubricator.core.rules import Hybrid, RuleSet
from rubricator.core.text import Analyzer, Tokens
from rubricator.core.text.languages import OTHER


@dataclass(frozen=True, slots=True, eq=False)
class _Outliers:
    """The examples that belong nowhere, as the final fit scores them. The `drawn` ones are random answers."""

    scores: Scores
    tokens: Tokens
    drawn: Flags


@dataclass(frozen=True, slots=True, eq=False)
class _Language:
    """A language's `own` examples, and how its scores become probabilities: by `transfer`, if it has too few."""

    code: str
    own: Flags
    stacker: Stacker
    cascade: Cascade | None
    transfer: Transfer | None = None

    def stack(self, scores: Scores) -> tuple[Scores, Shortlists]:
        if self.cascade:
            return self.cascade.replay(scores, self.stacker)
        return scores, self.stacker.probabilities(scores)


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
) -> dict[str, _Outliers]:
    """By language."""

    def scored(examples: Sequence[Example]) -> _Outliers:
        drawn = np.array([example.origin == "spot-check" for example in examples])
        rows = np.union1d(np.flatnonzero(drawn), thin(np.flatnonzero(~drawn), MOST_OUTLIERS))
        documents = [examples[row].document for row in rows]
        tokens = analyzer.documents(documents)
        scores = Sources(centroids, data.names, RuleSet(data.rules, analyzer), data.fields).score(documents, tokens)
        if meaning and training_set.encoder:
            scores = replace(scores, meaning=meaning.score(training_set.encoder.encode(list(map(text_of, documents)))))
        return _Outliers(scores, tokens, drawn[rows])

    nowhere = [example for example in training_set.examples if example.nowhere]
    groups = analyzer.by_language([example.document for example in nowhere])
    return {language: scored([nowhere[row] for row in rows]) for language, rows in groups.items() if len(rows)}


def _calibrate(
    data: CrossValidation,
    analyzer: Analyzer,
    centroids: CentroidSource,
    scored: OutOfFold,
    stacker: Stacker,
    cascade: Cascade | None,
    outliers: Mapping[str, _Outliers],
) -> tuple[Filer, Guesses]:
    """On the held-out scores, as they would be at index time. Each language is calibrated on its own examples."""
    languages = _languages(data, analyzer, scored.concepts, stacker, cascade)

    def language_of(rows: Ints) -> _Language:
        return next(each for each in languages if each.own[rows[0]])

    stacked = [language_of(rows).stack(scores) for rows, scores in scored.concepts]
    rules = _weigh_rules(data, scored.concepts, [probabilities for _, probabilities in stacked])
    batches = [
        Batch.of(data, rows, gather_evidence(*each, rules))
        for (rows, _), each in zip(scored.concepts, stacked, strict=True)
    ]
    calibrations, validations = {}, []
    for language in languages:
        own = [each for each in batches if language.own[each.rows[0]]]
        function_words = centroids.vectorizer.words_in(analyzer.of(language.code).function_words())
        calibration, validation = _calibrated(data, language, own, rules, function_words, outliers.get(language.code))
        calibrations[language.code] = calibration
        validations.append(validation)
    guesses = {
        data.examples[row]: guess
        for rows, scores in scored.attributes
        for row, guess in zip(rows, gather_evidence(*language_of(rows).stack(scores), rules).guess_ids(), strict=True)
    }
    deciding = [batch for each in validations for batch in each.deciding if not batch.emptied]
    length, record = Length.of(each.document for each in examples_of(deciding)), _record(data, validations)
    calibration = msgspec.structs.replace(calibrations.pop(languages[0].code), rules=rules.weights)
    if calibrations:
        record = replace(record, languages={each.code: int((each.own & data.fitted).sum()) for each in languages})
    return Filer(
        analyzer,
        centroids,
        data.names,
        calibration,
        record,
        length=length,
        fields=data.fields,
        calibrations=calibrations,
    ), guesses


def _languages(
    data: CrossValidation, analyzer: Analyzer, scored: Scored, stacker: Stacker, cascade: Cascade | None
) -> list[_Language]:
    """The project's language with the most examples comes first."""
    if len(analyzer.languages) == 1:
        return [_Language(analyzer.language, data.written_in(analyzer.language), stacker, cascade)]
    own = {code: data.written_in(code) for code in (*analyzer.languages, OTHER)}
    counts = {code: int((rows & data.fitted).sum()) for code, rows in own.items()}
    transfer = Transfer.fit([(scores, data.truth[rows]) for rows, scores in scored], stacker, cascade)

    def language(code: str) -> _Language:
        if is_taught(code, counts):
            return _Language(code, own[code], stacker, cascade)
        held_out = [(scores, data.truth[rows]) for rows, scores in scored if own[code][rows[0]]]
        return _Language(code, own[code], *transfer.adapted(held_out, stacker), transfer)

    return [language(code) for code in sorted(counts, key=lambda code: (code == OTHER, -counts[code]))]


def _calibrated(
    data: CrossValidation,
    language: _Language,
    batches: Sequence[Batch],
    rules: Hybrid,
    function_words: Ints,
    outliers: _Outliers | None,
) -> tuple[Calibration, Validation]:
    """All of one language's calibration but the rules' weights, which the languages share."""
    confidence = Confidence.fit(pairs(batches))
    familiar = [each for each in batches if not each.emptied]
    novelty = NoveltyDetector.fit([each.evidence for each in familiar], function_words)
    novelty = language.transfer.novelty(novelty) if language.transfer else novelty
    nowhere, strangers = NowhereDetector(), None
    if outliers:
        evidence = gather_evidence(*language.stack(outliers.scores), rules)
        others = [(each.evidence, data.tokens.take(each.rows)) for each in familiar]
        nowhere, caught = NowhereDetector.fit((evidence, outliers.tokens), others, data.tokens)
        strangers = Strangers(evidence, outliers.drawn, caught | novelty.detect(evidence))

    def is_novel(batch: Batch) -> Flags:
        return novelty.detect(batch.evidence) | nowhere.detect(batch.evidence, data.tokens.take(batch.rows))

    validation = Validation(data, language.own, batches, strangers, confidence)
    multilabel, curve = MultiLabel(), validation.curve(is_novel, rules)
    calibration = Calibration(
        language.stacker, (), confidence, novelty, multilabel, curve, language.cascade, nowhere, bool(language.transfer)
    )
    if data.max_concepts > 1:
        calibration = calibrate_several(calibration, validation, rules, is_novel)
    return calibration, validation


def _weigh_rules(data: CrossValidation, scored: Scored, probabilities: list[Shortlists]) -> Hybrid:
    rows = np.concatenate([np.zeros(0, np.int64), *(rows for rows, _ in scored)])
    chances = Shortlists.stacked([Shortlists.whole(np.zeros((0, len(data.tree.classes)), np.float32)), *probabilities])
    return Hybrid.fit(data.rules, data.reach, data.fired, data.truth, rows, chances)


def _record(data: CrossValidation, validations: Sequence[Validation]) -> TrainingRecord:
    """The facts of the threshold are those of the first language."""
    counts = Counter(concept for row in np.flatnonzero(data.fitted) for concept in set(data.examples[row].concepts))
    fitted, validation = int(data.fitted.sum()), validations[0]
    deciding = [batch for each in validations for batch in each.deciding]
    exact, concepts = judge_concepts(pairs([each for each in deciding if not each.emptied]), counts)
    emptied = sum(len(each.rows) for each in deciding if each.emptied)
    suspects = tuple(suspect for each in validations for suspect in _suspects(each))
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


def _suspects(validation: Validation) -> tuple[Suspect, ...]:
    familiar = [each for each in validation.batches if not each.emptied]
    return find_suspects(examples_of(familiar), pairs(familiar), validation.confidence, validation.noise)
