"""A fitted learner: from counted features to scores."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints
from rubricator.core.arrays.hash_table import KeyTable
from rubricator.core.arrays.sparse import divide_rows, keep, marks, row_sums, rows_of, strongest, unit_rows, with_data
from rubricator.core.learning.features.ngrams import LETTERS, WORD, Vocabulary
from rubricator.core.learning.hierarchy import Tree
from rubricator.core.learning.learners import Learner, Lesson
from rubricator.core.learning.learners.base import sharing
from rubricator.core.text import Tokens

_MOST_WEIGHTS = 12_000_000
_MOST_DENSE_WEIGHTS = 12_000_000
_MOST_DENSE_PROFILES = 2_000_000
_PROFILE_WORDS = 200
_MOST_WORK_ON_RUNS = 1_000_000_000


@dataclass(frozen=True, slots=True, eq=False)
class Scores:
    """What the learner makes of a batch. `known` is the share of each document's `lengths` tokens that it has met."""

    vectors: csr_array
    nodes: Floats
    ends: Floats
    known: Floats
    lengths: Ints


@dataclass(frozen=True, eq=False)
class Scorer:
    """`centroids` are nodes by features. `profiles`, ends by features, are the main words of each end."""

    learner: Learner
    tree: Tree
    vocabulary: Vocabulary
    rarity: Floats
    centroids: csr_array
    profiles: csr_array
    examples: Ints

    @classmethod
    def fit(cls, learner: Learner, vocabulary: Vocabulary, lesson: Lesson) -> "Scorer":
        tree, truth, rows = lesson.tree, lesson.truth, lesson.counts.shape[0]
        centroids = learner.centroids(lesson) if rows else marks([set()] * len(tree), len(vocabulary))
        words = keep(lesson.vectors, (lesson.kinds == WORD)[lesson.vectors.indices])
        profiles = strongest(unit_rows(csr_array(truth.T.tocsr() @ words)), _PROFILE_WORDS)
        examples = np.bincount(truth.indices[: truth.indptr[rows - lesson.names]], minlength=len(tree.ends))
        return cls(learner, tree, vocabulary, lesson.rarity, _as_stored(centroids), _as_stored(profiles), examples)

    def with_centroids(self, centroids: csr_array) -> "Scorer":
        return replace(self, centroids=_as_stored(centroids))

    def score(self, tokens: Tokens) -> Scores:
        counts = self.vocabulary.count(tokens)
        vectors = _vectors(self.learner, counts, self.rarity, self.vocabulary.kinds)
        titles = tokens.title_ends - tokens.offsets[:-1]
        counted = tokens.lengths + (self.vocabulary.reading.title_weight - 1) * titles
        known, weight = (counts @ self._word_measures).T
        vectors = divide_rows(vectors, self._dilution(weight, counted - known))
        nodes = self._weights.times(vectors)
        ends = np.ascontiguousarray((self.shares @ nodes.T).T)
        return Scores(vectors, nodes, ends, known / np.maximum(counted, 1), tokens.lengths)

    def _dilution(self, known: Floats, unknown: Floats) -> Floats:
        """How much longer each vector would be with its unknown words, as the rarest of all, and with half a word more.

        Without this, the one word known in a strange text, or a few stop words, would fill the whole vector.
        """
        return np.asarray(np.sqrt(1 + (unknown + 0.5) * self.rarity.max() ** 2 / np.maximum(known, 1)))

    def likeness(self, scores: Scores, ends: Ints) -> Floats:
        """How close each document's words are to those of one end's examples."""
        vectors = scores.vectors
        if self._dense_profiles:
            columns, table = self._dense_profiles
            cells = np.repeat(ends * table.shape[1], np.diff(vectors.indptr))
            cells += columns.take(vectors.indices)
            return row_sums(vectors, vectors.data * table.take(cells))
        found = self._profile_table.places(np.repeat(ends << 32, np.diff(vectors.indptr)) + vectors.indices)
        shared = keep(vectors, found >= 0)
        return row_sums(shared, shared.data * self.profiles.data.take(found[found >= 0]))

    @cached_property
    def _dense_profiles(self) -> tuple[Ints, Floats] | None:
        """If it is small: each feature's column in a table of the ends. The features of no profile share the last."""
        used = np.unique(self.profiles.indices)
        if len(used) * self.profiles.shape[0] > _MOST_DENSE_PROFILES:
            return None
        columns = np.full(self.profiles.shape[1], len(used), np.int32)
        columns[used] = np.arange(len(used))
        return columns, np.pad(self.profiles[:, used].toarray(), [(0, 0), (0, 1)])

    @cached_property
    def _profile_table(self) -> KeyTable:
        return KeyTable((rows_of(self.profiles).astype(np.int64) << 32) + self.profiles.indices)

    @cached_property
    def shares(self) -> csr_array:
        return sharing(self.tree, self.learner.inherited)

    @cached_property
    def _word_measures(self) -> Floats:
        """For each feature, whether it is a learned word, and if so its squared rarity."""
        rarity = np.where(self.vocabulary.kinds == WORD, self.rarity, np.float32(0))
        return np.stack([rarity > 0, rarity**2], axis=1, dtype=np.float32)

    @cached_property
    def _weights(self) -> "_Weights":
        return _Weights(csr_array(self.centroids.T.tocsr()))


class _Weights:
    """Features by nodes. The fullest rows are kept dense, since those are the ones that every document reads."""

    def __init__(self, weights: csr_array) -> None:
        sizes = np.diff(weights.indptr)
        features, nodes = weights.shape
        fullest = np.argsort(-sizes, kind="stable")[: _MOST_DENSE_WEIGHTS // max(nodes, 1)]
        dense = np.sort(fullest if len(fullest) == features else fullest[sizes[fullest] * 50 > nodes])
        self._dense = weights[dense].toarray()
        self._dense_rows = np.full(features, -1, np.int32)
        self._dense_rows[dense] = np.arange(len(dense))
        self._sparse = keep(weights, np.repeat(self._dense_rows < 0, sizes))

    def times(self, vectors: csr_array) -> Floats:
        if len(self._dense) == vectors.shape[1]:
            return np.asarray(vectors @ self._dense)
        part = keep(vectors, self._dense_rows[vectors.indices] >= 0)
        part = csr_array((part.data, self._dense_rows[part.indices], part.indptr), (part.shape[0], len(self._dense)))
        return np.asarray(part @ self._dense + (vectors @ self._sparse).toarray())


def lesson_of(
    learner: Learner, tree: Tree, vocabulary: Vocabulary, counts: csr_array, truth: csr_array, names: int
) -> Lesson:
    """Weigh counted examples, of which the last few are concepts' names."""
    rows, kinds = counts.shape[0], vocabulary.kinds
    frequency = np.bincount(counts.indices, minlength=len(vocabulary))
    learned = frequency >= np.where(kinds == WORD, 1, 2)
    # The commonest runs of letters say least and cost most, so they go first when the work would be too much.
    runs = np.flatnonzero(kinds == LETTERS)
    runs = runs[np.argsort(frequency[runs], kind="stable")]
    learned[runs] &= np.cumsum(frequency[runs] * np.minimum(frequency[runs], len(tree))) <= _MOST_WORK_ON_RUNS
    rarity = np.where(learned, 1 + np.log(max(rows, 1) / np.maximum(frequency, 1)), 0).astype(np.float32)
    return Lesson(counts, rarity, kinds, _vectors(learner, counts, rarity, kinds), truth, tree, names)


def _vectors(learner: Learner, counts: csr_array, rarity: Floats, kinds: Ints) -> csr_array:
    vectors = learner.vectors(counts, rarity, kinds)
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
    return keep(rounded, rounded.data != 0)
