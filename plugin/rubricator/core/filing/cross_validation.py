"""Cross-validation: the examples vectorized once, their folds, and fits on any part of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from rubricator.core.arrays import Flags, Ints
from rubricator.core.arrays.sparse import marks
from rubricator.core.filing.sources import Scores
from rubricator.core.filing.sources.centroids import CentroidSource, training_matrix
from rubricator.core.filing.sources.names import NameSource
from rubricator.core.learning.features.ngrams import NgramVectorizer
from rubricator.core.learning.folds import assign_folds, repeat_groups
from rubricator.core.learning.hierarchy import Tree
from rubricator.core.learning.learners import LEARNERS
from rubricator.core.learning.learners.complement_nb import best_share, complement_centroids
from rubricator.core.learning.training_set import TrainingSet
from rubricator.core.rules import RuleSet
from rubricator.core.text import Analyzer, Tokens

_ENOUGH_HELD_OUT = ((5e8, 12_000), (4e9, 5_000), (np.inf, 1_700))
"""How many held-out examples are worth their fits, by the work of one fit in counted features times nodes."""
_MOST_HELD_OUT = 24_000
_MOST_HELD_OUT_SCORES = 30_000_000
_ENOUGH_SPOT_CHECKS = 300
_ENOUGH_GUESSES = 2000


@dataclass(frozen=True, slots=True, eq=False)
class Fold:
    """The examples kept from one fit. It is `tested` on some, and guesses the concepts of some `with_attribute`."""

    withheld: Flags
    tested: Ints
    with_attribute: Ints


class CrossValidation:
    """`fitted` marks the examples that may be learned from; `fired` is examples by `rules`."""

    def __init__(self, training_set: TrainingSet, analyzer: Analyzer, tokens: Tokens) -> None:
        labelled = np.flatnonzero([bool(example.concepts) for example in training_set.examples])
        self.examples = examples = [training_set.examples[row] for row in labelled.tolist()]
        self.tokens = tokens = tokens if len(labelled) == len(tokens) else tokens.take(labelled)
        self._origins = np.array([example.origin for example in examples], dtype=str)
        self.fitted = ~np.isin(self._origins, ("calibration", "spot-check"))
        self.tree = Tree(training_set.taxonomy, (concept for example in examples for concept in example.concepts))
        self.truth = self.tree.truth(example.concepts for example in examples)
        self.names = NameSource(self.tree, analyzer)
        self.rules = [rule for rule in training_set.rules if rule.kind == "concept"]
        self.fired = RuleSet(self.rules, analyzer).match([example.document for example in examples], tokens)
        self._learner = LEARNERS[training_set.settings.learner]
        self._groups = repeat_groups(tokens)
        self._most_held_out = int(np.clip(_MOST_HELD_OUT_SCORES // len(self.tree), 1000, _MOST_HELD_OUT))

        rows = np.flatnonzero(self.fitted)
        names = self.names.whole() if self._learner.learns_names and len(rows) else rows[:0]
        read = tokens if self.fitted.all() else tokens.take(rows)
        options = self._learner.options(read.lengths)
        read = read.followed_by(analyzer.texts(self.names.texts[name] for name in names))
        self._vectorizer = NgramVectorizer.fit(read, options)
        self._counts = self._vectorizer.count(read)
        named = marks([{column} for column in self.names.classes[names].tolist()], len(self.tree.classes))
        self._targets = csr_array(vstack([self.truth[rows], named], format="csr"))
        self._name_count = len(names)

    def fit(self, chosen: Flags, tested: Ints, nb_share: float | None) -> tuple[CentroidSource, float | None]:
        """Centroids from some examples, and the share of naive Bayes in them. If none is given, `tested` choose it."""
        rows = np.flatnonzero(np.append(chosen[self.fitted], np.ones(self._name_count, dtype=bool)))
        counts = self._counts if len(rows) == self._counts.shape[0] else self._counts[rows]
        matrix = training_matrix(
            self._learner, self.tree, self._vectorizer, counts, self._targets[rows], self._name_count
        )
        source = CentroidSource.fit(self._learner, self._vectorizer, matrix)
        if nb_share == 0 or not self._learner.mixes_with_nb or not len(rows):
            return source, nb_share
        bayes = complement_centroids(matrix)
        if nb_share is None:
            scores = source.score(self.tokens.take(tested))
            nb_scores = (scores.vectors @ bayes[self.tree.leaves].T).toarray()
            nb_share = best_share(scores.classes, nb_scores, self.truth[tested])
        return source.with_centroids(source.centroids + nb_share * bayes) if nb_share else source, nb_share

    def score(self, source: CentroidSource, rows: Ints) -> Scores:
        tokens = self.tokens.take(rows)
        # The copy lets go of a fold's centroids, which nothing needs once it has scored.
        centroids = replace(source.score(tokens), source=replace(source, centroids=source.centroids[:0]))
        return Scores(
            centroids, self.names.score([self.examples[row].document for row in rows], tokens), self.fired[rows]
        )

    @cached_property
    def supplied(self) -> Ints:
        """The examples given to be held out, but for those that repeat a fitted one."""
        new = ~self.fitted & ~np.isin(self._groups, self._groups[self.fitted])
        return _thin(np.flatnonzero(new), self._most_held_out)

    @cached_property
    def supplied_decide(self) -> bool:
        """Whether they alone set the threshold. A few spot checks only add to the other held-out examples."""
        return len(self.supplied) >= _ENOUGH_SPOT_CHECKS or "calibration" in self._origins[self.supplied]

    def folds(self) -> Iterator[Fold]:
        """As many parts of the examples as give enough to calibrate on. An editor's hard cases are never among them."""
        free = self.fitted & ~np.isin(self._groups, self._groups[self._origins == "editor"])
        count = 10 if free.sum() < 1000 else 5
        folds = np.full(len(free), -1)
        folds[free] = assign_folds(self._groups[free], self.truth.indices[self.truth.indptr[:-1]][free], count)
        work = self._counts.nnz * len(self.tree)
        wanted = next(enough for limit, enough in _ENOUGH_HELD_OUT if work < limit)
        has_attribute = np.array([bool(example.attribute) for example in self.examples], dtype=bool)
        tested, guessed = len(self.supplied), has_attribute[self.supplied].sum()
        for number in range(count):
            withheld = folds == number
            room = self._most_held_out - tested if tested < 0.9 * min(wanted, self._most_held_out) else 0
            guesses = min(_ENOUGH_GUESSES, self._most_held_out) if guessed < _ENOUGH_GUESSES else 0
            rows = _thin(np.flatnonzero(withheld), room), _thin(np.flatnonzero(withheld & has_attribute), guesses)
            if any(map(len, rows)) and withheld.sum() < self.fitted.sum():
                yield Fold(withheld, *rows)
                tested, guessed = tested + len(rows[0]), guessed + len(rows[1])


def _thin(rows: Ints, most: int) -> Ints:
    return np.sort(np.random.default_rng(0).permutation(rows)[:most])
