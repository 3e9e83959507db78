"""The centroids as a source of scores: a fitted linear classifier over TF-IDF n-grams."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints
from rubricator.core.arrays.compiled import F32, I64, kernel
from rubricator.core.arrays.shortlists import Shortlists, shortlist_size, with_mean
from rubricator.core.arrays.sparse import Rows, keep, paired_dots, strongest, unit_rows, with_data
from rubricator.core.learning.features.ngrams import CHARS, WORD, NgramVectorizer
from rubricator.core.learning.hierarchy import Tree
from rubricator.core.learning.inverted_index import InvertedIndex
from rubricator.core.learning.learners.base import Learner, TrainingMatrix, sharing
from rubricator.core.learning.logistic import Priors, Weights
from rubricator.core.text import Tokens

_MOST_WEIGHTS = 12_000_000
_PROFILE_WORDS = 200
_MOST_WORK_ON_CHARS = 1_000_000_000


@dataclass(frozen=True, slots=True, eq=False)
class CentroidScores:
    """Documents by features and by classes. `known` is the share of each one's `lengths` that was learned."""

    source: "CentroidSource"
    vectors: csr_array
    classes: Shortlists
    known: Floats
    lengths: Ints
    priors: ClassVar[Priors] = {"score": (1.0, 0.3), "no examples": (-2.0, 1.0), "log of examples": (0.0, 0.2)}

    def at(self, classes: Ints) -> Floats:
        """The score at some classes of each document, on the scale of log-odds."""
        return self.classes.at(classes) * self.source.learner.sharpness

    def nodes(self, rows: Ints) -> Floats:
        """A few of the documents by all nodes."""
        return self.source.node_scores(self.vectors[rows])

    def signals(self, classes: Ints, examples: Ints) -> Sequence[Floats]:
        return self.at(classes), with_mean(examples == 0)[classes], with_mean(np.log1p(examples))[classes]

    def add_logits(self, logits: Shortlists, weights: Weights, examples: Ints) -> None:
        score, bare, number = weights
        # A weight at or below zero would turn the learner's ranking on its head.
        logits.add(self.classes, max(score, 0.05) * self.source.learner.sharpness)
        logits.add_by_class(bare * (examples == 0) + number * np.log1p(examples))


@dataclass(frozen=True, eq=False)
class CentroidSource:
    """`centroids` are nodes by features. `profiles`, classes by features, are the main words of each class."""

    learner: Learner
    tree: Tree
    vectorizer: NgramVectorizer
    idf: Floats
    centroids: csr_array
    profiles: csr_array
    examples: Ints

    @classmethod
    def of(
        cls, learner: Learner, vectorizer: NgramVectorizer, matrix: TrainingMatrix, centroids: csr_array
    ) -> "CentroidSource":
        """With the centroids that the learner has made of a matrix."""
        tree, truth = matrix.tree, matrix.truth
        words = keep(matrix.vectors, (matrix.kinds == WORD)[matrix.vectors.indices])
        profiles = strongest(unit_rows(csr_array(truth.T.tocsr() @ words)), _PROFILE_WORDS)
        examples = np.bincount(truth.indices[: truth.indptr[matrix.examples]], minlength=len(tree.classes))
        return cls(learner, tree, vectorizer, matrix.idf, _as_stored(centroids), _as_stored(profiles), examples)

    def with_centroids(self, centroids: csr_array) -> "CentroidSource":
        return replace(self, centroids=_as_stored(centroids))

    def prepare(self) -> None:
        """Of a stored model: check the sizes that compiled code relies on, and index it before threads share it."""
        fits = self.idf.shape == (len(self.vectorizer),) and self.examples.shape == (len(self.tree.classes),)
        if not (fits and np.isfinite(self.idf).all()):
            raise ValueError("the model's arrays do not fit its features and concepts")
        _ = self._index, self._word_idf

    def score(self, tokens: Tokens) -> CentroidScores:
        counts = self.vectorizer.count(tokens)
        weighed = Rows.of(_vectors(self.learner, counts, self.idf, self.vectorizer.kinds))
        titles = tokens.title_ends - tokens.offsets[:-1]
        counted = tokens.lengths + (self.vectorizer.options.title_weight - 1) * titles
        known = np.empty(len(tokens), np.float32)
        _dilute(Rows.of(counts), counted.astype(np.int64), self._word_idf, float(self.idf.max()), weighed, known)
        vectors = weighed.matrix(len(self.vectorizer))
        classes = self._index.best_classes(vectors, shortlist_size(len(self.examples)), self.learner.sharpness)
        return CentroidScores(self, vectors, classes, known / np.maximum(counted, 1), tokens.lengths)

    def node_scores(self, vectors: csr_array) -> Floats:
        return self._index.node_scores(vectors)

    def similarity(self, vectors: csr_array, classes: Ints) -> Floats:
        """The cosine between each document's words and those of one class's examples."""
        return paired_dots(vectors, self.profiles, classes)

    @cached_property
    def shares(self) -> csr_array:
        return sharing(self.tree, self.learner.inherited)

    @cached_property
    def _word_idf(self) -> F32:
        return np.where(self.vectorizer.kinds == WORD, self.idf, 0).astype(np.float32)

    @cached_property
    def _index(self) -> InvertedIndex:
        return InvertedIndex(self.tree, self.centroids, self.shares)


@kernel
def _dilute(counts: Rows, counted: I64, word_idf: F32, rarest: float, vectors: Rows, known: F32) -> int:
    """Shorten each vector as if it had its unknown words too, as the `rarest` of all, and half a word more.

    Without this, the one word known in a strange text, or a few stop words, would fill the whole vector.
    Of the words `counted` in each document, it gives how many are `known`.
    """
    for row in range(len(known)):
        words = weight = np.float32(0)
        for entry in range(counts.starts[row], counts.starts[row + 1]):
            count, idf = counts.values[entry], word_idf[counts.columns[entry]]
            words, weight = words + count * np.float32(idf > 0), weight + count * (idf * idf)
        known[row], unknown = words, counted[row] - float(words) + 0.5
        scale = np.float32(1 / math.sqrt(1 + unknown * rarest**2 / max(float(weight), 1.0)))
        for entry in range(vectors.starts[row], vectors.starts[row + 1]):
            vectors.values[entry] *= scale
    return 0


def training_matrix(
    learner: Learner,
    tree: Tree,
    vectorizer: NgramVectorizer,
    counts: csr_array,
    truth: csr_array,
    names: int,
    pseudo_weights: Floats,
) -> TrainingMatrix:
    """Weigh counted examples, which are followed by pseudo-labelled documents and then by concepts' names."""
    rows, kinds = counts.shape[0], vectorizer.kinds
    frequency = np.bincount(counts.indices, minlength=len(vectorizer))
    learned = frequency >= np.where(kinds == WORD, 1, 2)
    # The commonest character n-grams say least and cost most, so they go first when the work would be too much.
    chars = np.flatnonzero(kinds == CHARS)
    chars = chars[np.argsort(frequency[chars], kind="stable")]
    learned[chars] &= np.cumsum(frequency[chars] * np.minimum(frequency[chars], len(tree))) <= _MOST_WORK_ON_CHARS
    idf = np.where(learned, 1 + np.log(max(rows, 1) / np.maximum(frequency, 1)), 0).astype(np.float32)
    return TrainingMatrix(counts, idf, kinds, _vectors(learner, counts, idf, kinds), truth, tree, names, pseudo_weights)


def _vectors(learner: Learner, counts: csr_array, idf: Floats, kinds: Ints) -> csr_array:
    vectors = learner.vectors(counts, idf, kinds)
    return vectors if vectors.data.all() else keep(vectors, vectors.data != 0)


def _within_budget(centroids: csr_array) -> csr_array:
    """Cut the longest centroids to one length, so that the whole fits."""
    sizes = np.sort(np.diff(centroids.indptr)).astype(np.int64)
    totals = np.cumsum(sizes) + sizes * np.arange(len(sizes))[::-1]
    short = sizes[totals <= _MOST_WEIGHTS]
    return strongest(centroids, int(_MOST_WEIGHTS - short.sum()) // (len(sizes) - len(short)))


def _as_stored(matrix: csr_array) -> csr_array:
    """Within bounds, at half precision and in order, so that a model is the same before and after it is stored."""
    matrix = _within_budget(matrix) if matrix.nnz > _MOST_WEIGHTS else matrix
    matrix.sort_indices()
    rounded = with_data(matrix, matrix.data.astype(np.float16))
    return rounded if rounded.data.all() else keep(rounded, rounded.data != 0)
