"""The examples of one training: which are fitted, which are held out, and fits on any part of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from rubricator.core.arrays import Flags, Ints
from rubricator.core.arrays.sparse import marks
from rubricator.core.documents import Example
from rubricator.core.filing.sources.centroids import Scorer, lesson_of
from rubricator.core.filing.sources.names import Names
from rubricator.core.filing.stacking import Clues
from rubricator.core.learning.features.ngrams import Vocabulary
from rubricator.core.learning.folds import deal, repeat_groups
from rubricator.core.learning.hierarchy import Tree
from rubricator.core.learning.learners import learner_named
from rubricator.core.learning.learners.complement_nb import best_share, counted_centroids
from rubricator.core.learning.training_set import TrainingSet
from rubricator.core.text import Analyzer, Tokens

_ENOUGH_HELD_OUT = ((5e8, 12_000), (4e9, 5_000), (np.inf, 1_700))
"""How many held-out examples are worth their fits, by the work of one fit in counted features times nodes."""
_MOST_HELD_OUT = 24_000
_MOST_HELD_OUT_SCORES = 30_000_000
_ENOUGH_SPOT_CHECKS = 300


@dataclass(frozen=True, slots=True, eq=False)
class Fold:
    """The examples kept from one fit, and the numbers of those that it is tried on."""

    withheld: Flags
    tested: Ints


class Course:
    """The examples, counted once for all the fits."""

    def __init__(self, material: TrainingSet, analyzer: Analyzer, examples: Sequence[Example], tokens: Tokens) -> None:
        self.examples, self.tokens = examples, tokens
        self._origins = np.array([example.origin for example in examples], dtype=str)
        self.fitted = ~np.isin(self._origins, ("calibration", "spot-check"))
        self.tree = Tree(material.taxonomy, (concept for example in examples for concept in example.concepts))
        self.truth = self.tree.truth(example.concepts for example in examples)
        self.names = Names(self.tree, analyzer)
        self._learner = learner_named(material.settings.learner)
        self._groups = repeat_groups(tokens)
        self._most_held_out = int(np.clip(_MOST_HELD_OUT_SCORES // len(self.tree), 1000, _MOST_HELD_OUT))

        rows = np.flatnonzero(self.fitted)
        names = self.names.whole() if self._learner.learns_names and len(rows) else rows[:0]
        read = tokens if self.fitted.all() else tokens.take(rows)
        reading = self._learner.reading(read.lengths)
        read = read.followed_by(analyzer.texts(self.names.texts[name] for name in names))
        self._vocabulary = Vocabulary.gather(read, reading)
        self._counts = self._vocabulary.count(read)
        named = marks([{end} for end in self.names.ends[names].tolist()], len(self.tree.ends))
        self._targets = csr_array(vstack([self.truth[rows], named], format="csr"))
        self._name_count = len(names)
        self._leaning = None if self._learner.leans_on_counts else 0.0

    def fit(self, chosen: Flags, tested: Ints) -> Scorer:
        """Learn from some examples. Those `tested` with the first fit settle how far all fits lean on counting."""
        rows = np.flatnonzero(np.append(chosen[self.fitted], np.ones(self._name_count, dtype=bool)))
        counts = self._counts if len(rows) == self._counts.shape[0] else self._counts[rows]
        lesson = lesson_of(self._learner, self.tree, self._vocabulary, counts, self._targets[rows], self._name_count)
        scorer = Scorer.fit(self._learner, self._vocabulary, lesson)
        if self._leaning == 0 or not len(rows):
            return scorer
        counted = counted_centroids(lesson)
        if self._leaning is None:
            scores = scorer.score(self.tokens.take(tested))
            second_opinion = (scores.vectors @ counted[self.tree.leaves].T).toarray()
            self._leaning = best_share(scores.ends, second_opinion, self.truth[tested])
        return scorer.with_centroids(scorer.centroids + self._leaning * counted) if self._leaning else scorer

    def clues(self, scorer: Scorer, rows: Ints) -> Clues:
        tokens = self.tokens.take(rows)
        mentions = self.names.mentions([self.examples[row].document for row in rows], tokens)
        # The copy lets go of a fold's centroids, which nothing needs once it has scored.
        return Clues(replace(scorer, centroids=scorer.centroids[:0]), scorer.score(tokens), mentions)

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
        folds[free] = deal(self._groups[free], self.truth.indices[self.truth.indptr[:-1]][free], count)
        work = self._counts.nnz * len(self.tree)
        wanted = next(enough for limit, enough in _ENOUGH_HELD_OUT if work < limit)
        tested = len(self.supplied)
        for number in range(count):
            withheld = folds == number
            if tested < 0.9 * min(wanted, self._most_held_out) and 0 < withheld.sum() < self.fitted.sum():
                yield (fold := Fold(withheld, _thin(np.flatnonzero(withheld), self._most_held_out - tested)))
                tested += len(fold.tested)


def _thin(rows: Ints, most: int) -> Ints:
    return np.sort(np.random.default_rng(0).permutation(rows)[:most])
