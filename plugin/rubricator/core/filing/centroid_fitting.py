"""Fits of the centroids on any part of the examples, which are vectorized once for all of them.

Folds go on from one fit of the examples that they have in common, as in TreeCV (Joulani et al. 2015).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.arrays.shortlists import Shortlists, blocks, shortlist_size
from rubricator.core.arrays.sparse import marks, unit_rows
from rubricator.core.filing.sources.centroids import CentroidSource, training_matrix
from rubricator.core.filing.sources.names import NameSource
from rubricator.core.learning.features.ngrams import NgramVectorizer
from rubricator.core.learning.hierarchy import Tree
from rubricator.core.learning.learners.base import IncrementalLearner, Learner, TrainingMatrix, WarmStart
from rubricator.core.learning.learners.complement_nb import best_share, complement_centroids
from rubricator.core.text import Analyzer, Tokens

_FEWEST_TO_RESUME = 1000
"""With fewer examples, the steps are the smaller part of a fit."""


@dataclass(frozen=True, slots=True, eq=False)
class PseudoLabels:
    """Some unlabelled documents by number, the class that a teacher gives each, and its weight against an example."""

    rows: Ints
    classes: Ints
    weights: Floats


@dataclass(frozen=True, slots=True, eq=False)
class _SharedFit:
    chosen: Flags
    centroids: csr_array


class CentroidFitter:
    """`tokens` and `truth` are of all examples; only the `fitted` ones, and the `unlabelled`, give the features."""

    def __init__(
        self,
        learner: Learner,
        tree: Tree,
        analyzer: Analyzer,
        names: NameSource | None,
        tokens: Tokens,
        truth: csr_array,
        fitted: Flags,
        unlabelled: Tokens | None,
    ) -> None:
        self._learner, self._tree, self._tokens, self._truth, self._fitted = learner, tree, tokens, truth, fitted
        read = tokens if fitted.all() else tokens.take(np.flatnonzero(fitted))
        read = read if unlabelled is None else read.followed_by(unlabelled)
        spelled, named = names.spelled() if names else (analyzer.texts(()), [])
        options = learner.options((read if len(read) else spelled).lengths)
        read = read.followed_by(spelled)
        self._vectorizer = NgramVectorizer.fit(read, options)
        self._counts = self._vectorizer.count(read)
        self._named = marks([{column} for column in named], len(tree.classes))
        self._nb_share = None if learner.mixes_with_nb else 0.0
        self._shared: _SharedFit | None = None

    @property
    def work(self) -> int:
        """Of one fit, in counted features times nodes."""
        return int(self._counts.nnz) * len(self._tree)

    def name_cosines(self, rows: Ints) -> Shortlists:
        """Some unlabelled documents by classes: the TF-IDF cosine with a class's names, by the IDF of all documents."""
        documents, names = self._weighted
        cosines = ((documents[part] @ names).toarray() for part in blocks(rows, names.shape[1]))
        return Shortlists.stacked(Shortlists.of_best(each, shortlist_size(names.shape[1]), 1) for each in cosines)

    @cached_property
    def _weighted(self) -> tuple[csr_array, csr_array]:
        first_name, nothing = self._counts.shape[0] - self._named.shape[0], np.zeros(0)
        vectors = training_matrix(
            self._learner, self._tree, self._vectorizer, self._counts, self._named, 0, nothing
        ).vectors
        names = unit_rows(csr_array(self._named.T.tocsr() @ vectors[first_name:]))
        return vectors[self._fitted.sum() : first_name], csr_array(names.T.tocsr())

    def share(self, chosen: Flags) -> None:
        """Learn the examples that the next fits have in common, so that those need only add their own."""
        worthwhile = isinstance(self._learner, IncrementalLearner) and chosen.sum() >= _FEWEST_TO_RESUME
        if worthwhile and not (self._shared and np.array_equal(self._shared.chosen, chosen)):
            self._shared = None  # Or two would be in memory at once.
            self._shared = _SharedFit(chosen, self._learner.centroids(self._matrix(chosen)))

    def fit(self, chosen: Flags, tested: Ints, pseudo: PseudoLabels | None = None) -> CentroidSource:
        """The examples `tested` with the first fit choose the share of naive Bayes in all fits."""
        matrix = self._matrix(chosen, pseudo)
        source = CentroidSource.of(self._learner, self._vectorizer, matrix, self._centroids(matrix, chosen))
        if self._nb_share == 0 or not matrix.counts.shape[0]:
            return source
        bayes = complement_centroids(matrix)
        if self._nb_share is None:
            scores = source.score(self._tokens.take(tested))
            listed, by_class = scores.classes, bayes[self._tree.leaves].T.tocsr()
            columns, parts = listed.columns.reshape(len(listed), shortlist_size(listed.width)), []
            for rows in blocks(np.arange(len(listed)), listed.width):
                parts.append(np.take_along_axis((scores.vectors[rows] @ by_class).toarray(), columns[rows], axis=1))
            right = listed.marked(self._truth[tested]).reshape(columns.shape)
            self._nb_share = best_share(listed.values.reshape(columns.shape), np.concatenate(parts), right)
        return source.with_centroids(source.centroids + self._nb_share * bayes) if self._nb_share else source

    def _centroids(self, matrix: TrainingMatrix, chosen: Flags) -> csr_array:
        if not matrix.counts.shape[0]:
            return marks([set()] * len(self._tree), len(self._vectorizer))
        if chosen.sum() == self._fitted.sum():
            self._shared = None  # A resumed fit is a little less exact, so the model's own begins anew.
        shared = self._shared
        # A fit that had seen any example but the chosen ones would pass on what is held out.
        if not shared or (shared.chosen & ~chosen).any() or not isinstance(self._learner, IncrementalLearner):
            return self._learner.centroids(matrix)
        learned = [shared.chosen[chosen], np.zeros(len(matrix.pseudo_weights), bool), np.ones(matrix.names, bool)]
        return self._learner.resumed(matrix, WarmStart(shared.centroids, np.concatenate(learned)))

    def _matrix(self, chosen: Flags, pseudo: PseudoLabels | None = None) -> TrainingMatrix:
        if pseudo is None:
            pseudo = PseudoLabels(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))
        total, names = self._counts.shape[0], self._named.shape[0]
        rows = np.concatenate(
            [np.flatnonzero(chosen[self._fitted]), self._fitted.sum() + pseudo.rows, np.arange(total - names, total)]
        )
        taught = marks([{column} for column in pseudo.classes.tolist()], len(self._tree.classes))
        truth = csr_array(vstack([self._truth[np.flatnonzero(chosen)], taught, self._named], format="csr"))
        counts = self._counts if len(rows) == total else self._counts[rows]
        return training_matrix(self._learner, self._tree, self._vectorizer, counts, truth, names, pseudo.weights)
