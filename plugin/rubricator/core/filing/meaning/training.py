"""Training with an encoder. Held-out examples decide what unlabelled documents teach, and when it is consulted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints
from rubricator.core.arrays.shortlists import Shortlists, blocks
from rubricator.core.arrays.sparse import marks
from rubricator.core.documents import Document
from rubricator.core.encoder import Encoder, text_of
from rubricator.core.filing.cascade import UNTESTED_LEVEL, Cascade, choose_level, expected_rate
from rubricator.core.filing.cross_validation import CrossValidation, Fold, OutOfFold, Scored, thin
from rubricator.core.filing.meaning.descriptions import describe
from rubricator.core.filing.meaning.prototypes import Space
from rubricator.core.filing.meaning.teacher import Pool
from rubricator.core.filing.record import MeaningRecord
from rubricator.core.filing.sources import PRIORS, Scores
from rubricator.core.filing.sources.centroids import CentroidSource
from rubricator.core.filing.sources.meaning import MeaningScores, MeaningSource
from rubricator.core.filing.stacking import Stacker
from rubricator.core.learning.logistic import Priors
from rubricator.core.learning.training_set import Progress
from rubricator.core.text import Analyzer

_MOST_EXAMPLES = 20_000
_MOST_KEPT_WEIGHTS = 20_000_000
_FEWEST_UNLABELLED = 20
_UNLABELLED_IN_A_FOLD, _SCORES_IN_A_FOLD = (1_000, 3_000), 1_500_000
_ENOUGH_TO_CHOOSE = 50
_MANY_EMPTY = 0.15
_PROBES, _PROBED_PART, _DRAWS = 500, 6, 4
_LEAST_LEVEL = 0.5
_MOST_SPREAD_WHEN_TAUGHT = 0.6

# A name in a title is a hint, unless it is the whole title, and a concept without examples has its description.
_NAMES: Priors = {
    "no examples": (0.0, 1.0),
    "title, without examples": (1.5, 2.0),
    "text, without examples": (0.5, 1.0),
    "whole title, without examples": (14.0, 1.0),
    "named, with nothing learned": (0.0, 0.0),
}
_SCORE_ALONE, _SCORE_BESIDE_MEANING = 0.8, 0.3
_SCALED_BY_SPREAD = ("score", "title, without examples", "text, without examples", *MeaningScores.priors)


@dataclass(frozen=True, slots=True, eq=False)
class Fit:
    """The two learned sources. `examples` are the numbers of those whose vectors `meaning` holds."""

    centroids: CentroidSource
    meaning: MeaningSource
    examples: Ints


@dataclass(frozen=True, slots=True, eq=False)
class SelfTraining:
    """Whether the unlabelled documents teach the centroids and the prototypes, and what follows from that."""

    teaches_centroids: bool
    teaches_prototypes: bool
    scored: OutOfFold
    words: Stacker
    cascade: Cascade
    loss: float


class MeaningTraining:
    def __init__(
        self, data: CrossValidation, analyzer: Analyzer, encoder: Encoder, unlabelled: Sequence[Document]
    ) -> None:
        self._data = data
        self._kept = thin(np.flatnonzero(data.fitted), _MOST_EXAMPLES)
        tried = (rows for fold in data.folds for rows in (fold.tested, fold.with_attribute))
        encoded = np.unique(np.concatenate([self._kept, data.supplied, *tried]))
        self._places = np.searchsorted(encoded, np.arange(len(data.examples)))
        self._unlabelled = _worth_teaching(data, unlabelled)
        descriptions = describe(data.tree.taxonomy, data.tree.class_ids, encoder, analyzer.languages)
        documents = [*(data.examples[row].document for row in encoded), *self._unlabelled]
        vectors = encoder.encode([text_of(document) for document in documents])
        self._vectors, self._unlabelled_vectors = np.split(vectors, [len(encoded)])
        self._space = Space.fit(data.tree, descriptions, vectors)
        self._tokens = analyzer.documents(self._unlabelled)
        self._teachers: dict[Fold, CentroidSource] = {}
        """The folds' centroids, kept for teaching where they are small."""

    def run(self, progress: Progress) -> tuple[Fit, SelfTraining, MeaningRecord]:
        fit, scored = self._data.run(self._first_fit, self._score, progress, "the concepts")
        chosen = self._candidate(False, False, scored)
        rows = np.arange(len(self._unlabelled))
        # For want of examples, some documents that taught nothing show how well the centroids follow their teacher.
        probed = not _enough_to_choose(scored) and len(rows) >= _PROBED_PART * _ENOUGH_TO_CHOOSE
        probes = thin(rows, min(_PROBES, len(rows) // _PROBED_PART) if probed else 0)
        if self._unlabelled:
            taught, taught_scores = self._teach(fit, np.setdiff1d(rows, probes), chosen.cascade.stacker, progress)
            chosen = self._best(chosen, taught_scores)
            centroids = (taught if chosen.teaches_centroids else fit).centroids
            fit = Fit(centroids, (taught if chosen.teaches_prototypes else fit).meaning, fit.examples)
        progress("Calibrating")
        shown = [scores for _, scores in chosen.scored.concepts]
        if probed:
            shown = self._pool(probes).score(fit.centroids, fit.meaning)
            chosen = self._distilled(chosen, shown)
        return fit, chosen, _record(chosen, shown, len(rows))

    def _distilled(self, chosen: SelfTraining, probes: Sequence[Scores]) -> SelfTraining:
        """Words are weighed on labels drawn from the whole model's probabilities, so they are no surer than it is."""
        both, drawn = chosen.cascade.stacker, []
        for scores, quantile in product(probes, (np.arange(_DRAWS) + 0.5) / _DRAWS):
            probabilities = both.probabilities(scores)
            # The quantiles are turned by a random amount for each document, so that rare classes are drawn too.
            turned = (quantile + np.random.default_rng(0).random(len(probabilities))) % 1
            drawn.append((scores, marks([{label} for label in _drawn(probabilities, turned)], probabilities.width)))
        words = self._words_stacker(drawn, chosen.teaches_prototypes)
        return replace(chosen, words=words, cascade=Cascade(both, choose_level(drawn, words, both, _LEAST_LEVEL)[0]))

    def _teach(self, whole: Fit, rows: Ints, stacker: Stacker, progress: Progress) -> tuple[Fit, OutOfFold]:
        """Each fold has a teacher of its own: one that had seen the held-out examples would pass their labels on."""
        data, student = self._data, self._data.fitter_with(self._tokens)
        everything = self._pool(rows)
        most = int(np.clip(_SCORES_IN_A_FOLD // len(data.tree), *_UNLABELLED_IN_A_FOLD))
        some = self._pool(thin(rows, most)) if data.folds and len(rows) > most else everything

        def fit(fold: Fold) -> Fit:
            teacher, pool = (self._fit(fold), some) if fold.withheld.any() else (whole, everything)
            meaning, labels = pool.teach(self._space, teacher.centroids, teacher.meaning, stacker, student)
            return Fit(student.fit(data.fitted & ~fold.withheld, fold.tested, labels), meaning, teacher.examples)

        return data.run(fit, self._score, progress, "from the unlabelled documents")

    def _best(self, plain: SelfTraining, taught: OutOfFold) -> SelfTraining:
        def candidate(centroids: bool, prototypes: bool) -> SelfTraining:
            def mix(before: Scored, after: Scored) -> Scored:
                return [
                    (rows, replace(new if centroids else old, meaning=(new if prototypes else old).meaning))
                    for (rows, old), (_, new) in zip(before, after, strict=True)
                ]

            mixed = mix(plain.scored.concepts, taught.concepts), mix(plain.scored.attributes, taught.attributes)
            return self._candidate(centroids, prototypes, OutOfFold(*mixed)) if centroids or prototypes else plain

        if not _enough_to_choose(taught):
            return candidate(True, True)
        return min((candidate(*each) for each in product((True, False), repeat=2)), key=lambda each: each.loss)

    def _candidate(self, centroids: bool, prototypes: bool, scored: OutOfFold) -> SelfTraining:
        held_out = [(scores, self._data.truth[rows]) for rows, scores in scored.concepts]
        words = self._words_stacker(held_out, prototypes)
        both = Stacker.fit(held_out, self._priors(prototypes, _SCORE_BESIDE_MEANING, MeaningScores.priors))
        level, loss = UNTESTED_LEVEL, 0.0
        if _enough_to_choose(scored):
            # Held-out examples cannot show what the encoder does for concepts that have none.
            tree = self._data.tree
            empty = 1 - len(tree.taught) / len(tree.classes)
            level, loss = choose_level(held_out, words, both, UNTESTED_LEVEL if empty >= _MANY_EMPTY else 0)
        return SelfTraining(centroids, prototypes, scored, words, Cascade(both, level), loss)

    def _words_stacker(self, held_out: Sequence[tuple[Scores, csr_array]], taught: bool) -> Stacker:
        by_words = [(replace(scores, meaning=None), truth) for scores, truth in held_out]
        return Stacker.fit(by_words, self._priors(taught, _SCORE_ALONE, {}))

    def _priors(self, taught: bool, score: float, more: Priors) -> Priors:
        # Centroids repeat their teacher, so a few lucky examples would count its opinion twice.
        leeway = 0.3 * float(np.clip(len(self._data.examples) / 200, 0.25, 1))
        priors = {**PRIORS, **_NAMES, "score": (score, leeway), **more}
        # Self-training widens the gaps between concepts, whether it was right or not.
        spread = min(self._space.spread, _MOST_SPREAD_WHEN_TAUGHT if taught else 1)
        return {
            name: (mean * spread if name in _SCALED_BY_SPREAD else mean, deviation)
            for name, (mean, deviation) in priors.items()
        }

    def _fit(self, fold: Fold) -> Fit:
        rows = self._kept[~fold.withheld[self._kept]]
        meaning = self._space.source(self._vectors_of(rows), self._data.truth[rows])
        centroids = self._teachers.pop(fold, None) or self._data.fit(fold)
        return Fit(centroids, meaning, rows)

    def _first_fit(self, fold: Fold) -> Fit:
        fit = self._fit(fold)
        weights = sum(each.centroids.nnz for each in (fit.centroids, *self._teachers.values()))
        if self._unlabelled and fold.withheld.any() and weights <= _MOST_KEPT_WEIGHTS:
            self._teachers[fold] = replace(fit.centroids)
        return fit

    def _score(self, fit: Fit, rows: Ints) -> Scores:
        return replace(self._data.score(fit.centroids, rows), meaning=fit.meaning.score(self._vectors_of(rows)))

    def _pool(self, rows: Ints) -> Pool:
        return Pool(self._unlabelled, self._tokens, self._unlabelled_vectors, rows, self._data.names)

    def _vectors_of(self, rows: Ints) -> Floats:
        return self._vectors[self._places[rows]]


def _worth_teaching(data: CrossValidation, unlabelled: Sequence[Document]) -> Sequence[Document]:
    """Without the examples' own texts, which held-out ones must stay apart from. None, if too few to matter."""
    labelled = {"", *(text_of(example.document) for example in data.examples if unlabelled)}
    new = [document for document in unlabelled if text_of(document) not in labelled]
    return new if len(new) >= max(_FEWEST_UNLABELLED, data.fitted.sum() / 2) else []


def _drawn(probabilities: Shortlists, quantiles: Floats) -> list[int]:
    """The class at a quantile of each document's probabilities."""
    parts = blocks(np.arange(len(probabilities)), probabilities.width)
    below = (probabilities.take(rows).toarray().cumsum(axis=1)[:, :-1] < quantiles[rows, None] for rows in parts)
    return [label for each in below for label in each.sum(axis=1).tolist()]


def _enough_to_choose(scored: OutOfFold) -> bool:
    return sum(len(rows) for rows, _ in scored.concepts) >= _ENOUGH_TO_CHOOSE


def _record(chosen: SelfTraining, shown: Sequence[Scores], unlabelled: int) -> MeaningRecord:
    unlabelled *= chosen.teaches_centroids or chosen.teaches_prototypes
    replayed = [chosen.cascade.replay(scores, chosen.words)[0] for scores in shown]
    if not replayed:
        return MeaningRecord(unlabelled)
    consulted = np.concatenate([scores.meaning.consulted for scores in replayed if scores.meaning])
    return MeaningRecord(unlabelled, round(float(consulted.mean()), 4), int(float(f"{expected_rate(replayed):.2g}")))
