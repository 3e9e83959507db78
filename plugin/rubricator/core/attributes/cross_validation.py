"""Cross-validation of attributes: their examples vectorized once, their folds, and out-of-fold scores."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.attributes.groups import count_seeds
from rubricator.core.attributes.markers import Markers, Masker, find_markers
from rubricator.core.attributes.scopes import SIGNALS, Scopes
from rubricator.core.documents import digest
from rubricator.core.learning.features.masked_ngrams import MaskedVectorizer
from rubricator.core.learning.folds import CROSS_VALIDATED, assign_folds, repeat_groups
from rubricator.core.learning.learners import ATTRIBUTE_LEARNERS
from rubricator.core.learning.learners.base import LinearModel
from rubricator.core.learning.training_set import Guesses, TrainingSet
from rubricator.core.text import Analyzer, Tokens

_FOLDS = 5
_ENOUGH_HELD_OUT = 5000
# Twice what a rate of 5% needs. The project's own rate must not matter, for it can change without training.
_ENOUGH_SUPPLIED = 90
# Past this share of examples whose attribute no other fold has, holding out by concept would measure nothing.
_MOST_STRANDED = 0.1


@dataclass(frozen=True, slots=True, eq=False)
class AttributeFold:
    """What the learner and the groups said about some `rows` of the folds, while those were held out."""

    rows: Ints
    scores: Floats
    signals: Floats
    allowed: Flags


class AttributeFolds:
    """Examples are fitted under their true concepts, but held out under the guessed ones, as new documents will be.

    Without `guesses` the true concepts stand in. With them, an example whose concept was not guessed is only fitted.
    """

    def __init__(
        self, training_set: TrainingSet, analyzer: Analyzer, tokens: Tokens, guesses: Guesses | None = None
    ) -> None:
        self.training_set = training_set
        self.learner = ATTRIBUTE_LEARNERS[training_set.settings.attribute_learner]
        rows = [row for row, example in enumerate(training_set.examples) if example.attribute]
        self.examples = [training_set.examples[row] for row in rows]
        self.tokens = tokens.take(np.array(rows, dtype=np.int64))
        self.concepts = [next(iter(example.concepts), None) for example in self.examples]
        self._guesses = dict(zip(self.examples, self.concepts, strict=True)) if guesses is None else guesses
        self._testable = np.array([each in self._guesses or not each.concepts for each in self.examples], dtype=bool)
        self.rules = [rule for rule in training_set.rules if rule.kind == "attribute"]
        labels = [example.attribute or "" for example in self.examples]
        listed = (attribute for group in training_set.groups for attribute in group.attributes)
        self.attributes = tuple(sorted({*labels, *listed, *(rule.target for rule in self.rules)}))
        numbers = {attribute: number for number, attribute in enumerate(self.attributes)}
        self.truth = np.array([numbers[label] for label in labels], dtype=np.int64)
        self._origins = np.array([example.origin for example in self.examples], dtype=str)
        self.fitted = np.flatnonzero(self._origins != "calibration")
        self.sizes = np.bincount(self.truth[self.fitted], minlength=len(self.attributes))

        known, concepts = self.tokens.take(self.fitted), [self.concepts[row] for row in self.fitted]
        named = Masker(Markers({}, ()), training_set.taxonomy, analyzer)(known, concepts)
        self.markers = find_markers(known, concepts, self.truth[self.fitted], named)
        self._masker = masker = Masker(self.markers, training_set.taxonomy, analyzer)
        self.masked = masker(self.tokens, self.concepts)
        self.features = MaskedVectorizer.fit(known, masker(known, concepts), self.learner.word_order)
        self._matrix = self.features.matrix(self.tokens, self.masked)
        self._repeats, self.by_concept, self._unmeasured = self._units()

    def learn(self, rows: Ints) -> LinearModel:
        """With one attribute there is nothing to tell apart, and so nothing to learn."""
        width = len(self.attributes)
        if len(np.unique(self.truth[rows])) < 2 or not len(self.features):
            return LinearModel(csr_array(np.zeros((len(self.features), width), dtype=np.float32)), np.zeros(width))
        return self.learner.fit(self._matrix[rows], self.truth[rows], width)

    def out_of_fold(self) -> AttributeFold:
        nothing = np.zeros((0, len(self.attributes)), dtype=bool)
        signals = np.zeros((*nothing.shape, len(SIGNALS)), dtype=np.float32)
        parts: list[tuple[Ints, Floats, Floats, Flags]] = [(np.arange(0), nothing * 0.0, signals, nothing)]
        for fitted, held in self._splits():
            if len(held) and len(np.unique(self.truth[fitted])) > 1:
                seeds = count_seeds(self.examples[row] for row in fitted)
                scopes = Scopes(self.training_set.taxonomy, seeds, self.training_set.groups, self.attributes)
                concepts, tokens = [self._guesses.get(self.examples[row]) for row in held], self.tokens.take(held)
                scores = self.learn(fitted).scores(self.features.matrix(tokens, self._masker(tokens, concepts)))
                parts.append((held, scores, scopes.signals(concepts), scopes.allowed(concepts)))
        return AttributeFold(*map(np.concatenate, zip(*parts, strict=True)))

    def unmeasured(self) -> int:
        """How many leaves are no seeds, where no held-out example stands for those."""
        return self._unmeasured if len(self._supplied()) < _ENOUGH_SUPPLIED else 0

    def halves(self) -> Flags:
        return assign_folds(self._repeats, self.truth, 2) > 0

    def familiarity(self) -> Floats:
        """What `MaskedVectorizer.familiarity` would be for each example, had it not been among them."""
        alone = np.bincount(self.tokens.counts().indices, minlength=len(self.tokens.terms))[self.tokens.ids] == 1
        words = np.bincount(self.tokens.documents, ~self.masked, len(self.tokens))
        return 1 - np.bincount(self.tokens.documents, alone & ~self.masked, len(self.tokens)) / np.maximum(words, 1)

    def _splits(self) -> Iterator[tuple[Ints, Ints]]:
        """The rows to fit and to hold out. The user's own held-out examples replace the folds if there are enough."""
        supplied = self._supplied()
        yield self.fitted, supplied
        if len(supplied) >= _ENOUGH_SUPPLIED:
            return
        folds, usable = (
            assign_folds(self._repeats, self.truth, _FOLDS),
            np.isin(self._origins, CROSS_VALIDATED) & self._testable,
        )
        for fold in range(_FOLDS):
            if (usable & (folds < fold)).sum() < _ENOUGH_HELD_OUT:
                yield self.fitted[folds[self.fitted] != fold], np.flatnonzero(usable & (folds == fold))

    def _supplied(self) -> Ints:
        """The rows given to be held out, but for repeats and near-repeats of fitted ones."""
        if len(self.fitted) == len(self.examples):
            return np.arange(0)
        groups = repeat_groups(self.tokens)
        return np.flatnonzero(~np.isin(groups, groups[self.fitted]) & self._testable)

    def _units(self) -> tuple[Ints, bool, int]:
        """Which examples stay together, whether those of every seed do, and how many leaves none stands for.

        A seed held out whole stands for a concept without seeds. The fewer of those there are, the more of the seeds
        are held out by document instead.
        """
        if not self.examples:
            return np.arange(0), False, 0
        taxonomy, seeds = self.training_set.taxonomy, {concept for concept in self.concepts if concept}
        unseeded = [concept.id not in seeds for concept in taxonomy if not taxonomy.children(concept.id)]
        whole = set(sorted(seeds, key=digest)[: round(2 * len(seeds) * np.mean(unseeded))])
        keys = [concept if concept in whole else f" {row}" for row, concept in enumerate(self.concepts)]
        units = repeat_groups(self.tokens, np.unique(keys, return_inverse=True)[1])
        spread = np.zeros((_FOLDS, len(self.attributes)))
        np.add.at(spread, (assign_folds(units, self.truth, _FOLDS), self.truth), 1)
        stranded = spread[:, (spread > 0).sum(axis=0) == 1].sum() / len(units)
        if any(self.concepts) and stranded <= _MOST_STRANDED and spread.sum(axis=1).max() <= len(units) / 2:
            return units, whole == seeds, 0 if whole else sum(unseeded)
        return repeat_groups(self.tokens), False, sum(unseeded) if seeds else 0
