"""Cross-validation: the examples' folds, and their scores by fits that did not see them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TypeVar

import numpy as np

from rubricator.core.arrays import Flags, Ints
from rubricator.core.filing.centroid_fitting import CentroidFitter
from rubricator.core.filing.empty_concepts import classes_to_empty
from rubricator.core.filing.held_out_sections import long_from, with_sections, without_centroids
from rubricator.core.filing.label_noise import far_off_the_list
from rubricator.core.filing.sources import Scores, Sources
from rubricator.core.filing.sources.centroids import CentroidSource
from rubricator.core.filing.sources.fields import FieldSource
from rubricator.core.filing.sources.multilingual_names import names_for
from rubricator.core.learning.folds import CROSS_VALIDATED, assign_folds, repeat_groups
from rubricator.core.learning.hierarchy import Tree
from rubricator.core.learning.learners import LEARNERS, ONE_VS_REST
from rubricator.core.learning.training_set import Progress, TrainingSet, fitting_max_concepts
from rubricator.core.rules import RuleSet, concept_reach
from rubricator.core.text import Analyzer, Tokens
from rubricator.core.text.languages import OTHER

Fitted = TypeVar("Fitted")
Scored = Sequence[tuple[Ints, Scores]]
"""Batches of examples by number, each scored by a fit that did not see it.

All the examples of a batch are in one language, and alike in being supplied, drawn at random or emptied.
"""

_ENOUGH_HELD_OUT = ((5e8, 12_000), (4e9, 5_000), (np.inf, 1_700))
"""How many held-out examples are worth their fits, by the work of one fit in counted features times nodes."""
_MOST_HELD_OUT = 24_000
_MOST_RULED_SCORES = 10_000_000
"""A rule lists every class under its target, for each example that it matches."""
_MOST_WITHHELD_TOGETHER = 0.5
_ENOUGH_GUESSES = 2000
ENOUGH_ANSWERS = 300
"""From so many random answers on, the examples of files have no say in the threshold."""


@dataclass(frozen=True, slots=True, eq=False)
class Fold:
    """The examples kept from one fit. It is `tested` on some, and guesses the concepts of some `with_attribute`.

    Those of the tested that are `emptied` belong to concepts that were withheld whole.
    """

    withheld: Flags
    tested: Ints
    with_attribute: Ints
    emptied: Ints


@dataclass(frozen=True, slots=True, eq=False)
class OutOfFold:
    """The scores that calibrate concepts, with the supplied examples' first, and those that calibrate attributes."""

    concepts: Scored
    attributes: Scored


class CrossValidation:
    """`fitted` marks the examples that may teach, and `drawn` the random answers. `fired` is examples by `rules`."""

    def __init__(self, training_set: TrainingSet, analyzer: Analyzer, tokens: Tokens) -> None:
        labelled = np.flatnonzero([bool(example.concepts) for example in training_set.examples])
        self.examples = examples = [training_set.examples[row] for row in labelled.tolist()]
        self.tokens = tokens = tokens if len(labelled) == len(tokens) else tokens.take(labelled)
        self._origins = np.array([example.origin for example in examples], dtype=str)
        self.fitted = self._origins != "calibration"
        self.drawn = self._origins == "spot-check"
        self.tree = Tree(training_set.taxonomy, (concept for example in examples for concept in example.concepts))
        self.truth = self.tree.truth(example.concepts for example in examples)
        self.names = names_for(self.tree, analyzer)
        self._languages = np.zeros(len(examples), np.int64)
        self._codes = (*analyzer.languages, OTHER)
        if len(analyzer.languages) > 1:
            self._languages[:] = [self._codes.index(analyzer.language_of(each.document)) for each in examples]
        self.rules = [rule for rule in training_set.rules if rule.kind == "concept"]
        self._rule_set = RuleSet(self.rules, analyzer)
        self.fired = self._rule_set.match([example.document for example in examples], tokens)
        self._evidence = training_set.settings.evidence_fields
        self._groups = repeat_groups(tokens)
        self.reach = concept_reach(self.rules, self.tree.taxonomy, self.tree.class_ids)
        ruled = (self.fired @ np.diff(self.reach.indptr)).sum() / max(len(examples), 1)
        self._most_held_out = int(np.clip(_MOST_RULED_SCORES / max(ruled, 1), 1000, _MOST_HELD_OUT))

        self._analyzer, self.max_concepts = analyzer, training_set.settings.max_concepts
        several = self.max_concepts > 1 and fitting_max_concepts(examples) > 1
        self.many_subjects = several and training_set.settings.learner == "discriminative"
        learner = ONE_VS_REST if self.many_subjects else LEARNERS[training_set.settings.learner]
        # With neither examples nor an encoder, names are only matched: nothing could tell how far to trust their words.
        names = self.names if learner.learns_names and (self.fitted.any() or training_set.encoder) else None
        self.fitter_with = partial(CentroidFitter, learner, self.tree, analyzer, names, tokens, self.truth, self.fitted)
        """Makes a fitter that also knows the tokens of some unlabelled documents."""
        self.fitter = self.fitter_with(None)

    def run(
        self, fit: Callable[[Fold], Fitted], score: Callable[[Fitted, Ints], Scores], progress: Progress, subject: str
    ) -> tuple[Fitted, OutOfFold]:
        """Fit and score each fold, and then fit on all the examples."""

        def scored(fitted: Fitted, fields: FieldSource | None, rows: Ints) -> tuple[Ints, Scores]:
            by_fields = fields.score([self.examples[row].document for row in rows]) if fields else None
            return rows, replace(score(fitted, rows), fields=by_fields)

        concepts, attributes = [], []
        for number, fold in enumerate(self.folds, start=1):
            progress(f"Trying held-out examples, part {number}")
            fitted, fields = fit(fold), self.fit_fields(self.fitted & ~fold.withheld)
            kinds = self.drawn[fold.tested] + 2 * np.isin(fold.tested, fold.emptied)
            batches = (rows for kind in np.unique(kinds) for rows in self._by_language(fold.tested[kinds == kind]))
            concepts += [scored(fitted, fields, rows) for rows in batches]
            attributes += [scored(fitted, fields, rows) for rows in self._by_language(fold.with_attribute)]
            del fitted  # Or two fits would be in memory at once.
        progress(f"Learning {subject}")
        fitted = fit(Fold(np.zeros_like(self.fitted), self.supplied, self.supplied, self.supplied[:0]))
        supplied = [scored(fitted, self.fields, rows) for rows in self._by_language(self.supplied)]
        return fitted, OutOfFold(supplied + concepts, attributes + supplied)

    def fit(self, fold: Fold) -> CentroidSource:
        for withheld, folds in self._fold_groups:
            if fold in folds and len(folds) > 1:
                self.fitter.share(self.fitted & ~withheld)
        return self.fitter.fit(self.fitted & ~fold.withheld, fold.tested)

    @cached_property
    def _fold_groups(self) -> list[tuple[Flags, list[Fold]]]:
        """Runs of folds that have most examples in common, each with all that its folds withhold."""
        groups: list[tuple[Flags, list[Fold]]] = []
        for fold in self.folds:
            if groups and (groups[-1][0] | fold.withheld)[self.fitted].mean() <= _MOST_WITHHELD_TOGETHER:
                groups[-1] = groups[-1][0] | fold.withheld, [*groups[-1][1], fold]
            else:
                groups.append((fold.withheld, [fold]))
        return groups

    def fit_fields(self, taught: Flags) -> FieldSource | None:
        if not (self._evidence and taught.any()):
            return None
        rows = np.flatnonzero(taught)
        return FieldSource.fit(
            self.tree, self._evidence, [self.examples[row].document for row in rows], self.truth[rows]
        )

    @cached_property
    def fields(self) -> FieldSource | None:
        """As all the fitted examples teach them."""
        return self.fit_fields(self.fitted)

    def score(self, source: CentroidSource, rows: Ints) -> Scores:
        sources, documents = Sources(source, self.names, self._rule_set), [self.examples[row].document for row in rows]
        scores = sources.score_words(documents, self.tokens.take(rows))
        scores = replace(scores, rules=self.fired[rows], far=far_off_the_list(scores.centroids, self.truth[rows]))
        if self.max_concepts > 1:
            language = self._codes[self._languages[rows[0]]]
            sources, analyzer = replace(sources, names=self.names.of(language)), self._analyzer.of(language)
            scores = with_sections(scores, sources, analyzer, documents, self.truth[rows], self.long_from)
        return without_centroids(scores)

    @cached_property
    def long_from(self) -> int:
        return long_from(self.examples, many_subjects=self.many_subjects)

    def written_in(self, language: str) -> Flags:
        return np.asarray(self._languages == self._codes.index(language))

    def _by_language(self, rows: Ints) -> list[Ints]:
        return [rows[self._languages[rows] == each] for each in np.unique(self._languages[rows])]

    @cached_property
    def supplied(self) -> Ints:
        """The examples given to be held out, but for those that repeat a fitted one."""
        new = ~self.fitted & ~np.isin(self._groups, self._groups[self.fitted])
        return thin(np.flatnonzero(new), self._most_held_out)

    @cached_property
    def emptied(self) -> Flags:
        """The examples that were tested by a fit that had none of their concept's."""
        rows = np.concatenate([self.supplied[:0], *(fold.emptied for fold in self.folds)])
        return np.isin(np.arange(len(self.examples)), rows)

    @cached_property
    def folds(self) -> Sequence[Fold]:
        return list(self._folds())

    def _folds(self) -> Iterator[Fold]:
        """As many parts of the examples as give enough to calibrate on. An editor's hard cases are never among them."""
        free = np.isin(self._origins, CROSS_VALIDATED)
        count = 10 if free.sum() < 1000 else 5
        wanted = next(enough for limit, enough in _ENOUGH_HELD_OUT if self.fitter.work < limit)
        enough = 0.9 * min(wanted, self._most_held_out)
        classes = self.truth.indices[self.truth.indptr[:-1]]
        of_group = np.full(len(free), -1)
        of_group[self._groups[free]] = assign_folds(self._groups[free], classes[free], count)
        # Every random answer is tested, so they go to the folds that are fitted in any case.
        of_group[self._groups[self.drawn]] %= int(np.ceil(enough * count / max(free.sum(), 1)))
        folds, given = of_group[self._groups], free & ~self.drawn
        # Random answers and supplied examples meet the empty concepts as often as live documents do.
        stand_in = given & (not len(self.supplied) and self.drawn.sum() < ENOUGH_ANSWERS)
        whole = classes_to_empty(self.tree, classes[stand_in], folds[stand_in], count)
        has_attribute = np.array([bool(example.attribute) for example in self.examples], dtype=bool)
        tested, guessed = len(self.supplied), has_attribute[self.supplied].sum()
        for number in range(count):
            own, emptied = folds == number, self.truth @ whole[number].astype(np.float32) > 0
            room = self._most_held_out - tested if tested < enough else 0
            guesses = min(_ENOUGH_GUESSES, self._most_held_out) if guessed < _ENOUGH_GUESSES else 0
            rows = np.union1d(np.flatnonzero(own & self.drawn), thin(np.flatnonzero(own & given), max(room, 0)))
            with_attribute = thin(np.flatnonzero(own & free & has_attribute), guesses)
            if len(rows) + len(with_attribute) and (self.fitted & ~own & ~emptied).any():
                yield Fold(own | emptied, rows, with_attribute, rows[emptied[rows]])
                tested, guessed = tested + len(rows), guessed + len(with_attribute)


def thin(rows: Ints, most: int) -> Ints:
    return np.sort(np.random.default_rng(0).permutation(rows)[:most])
