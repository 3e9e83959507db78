"""A linear classifier's weights by feature, so that scoring a document reads only those of its own features."""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats
from rubricator.core.arrays.compiled import F32, I32, I64, U32, U64, kernel, prefetch
from rubricator.core.arrays.selection import Candidates, above, sum_of_exponentials, take_best
from rubricator.core.arrays.shortlists import Shortlists
from rubricator.core.arrays.sparse import Rows
from rubricator.core.learning.hierarchy import Tree

_FULL_FROM = 1 / 5
"""The share of the nodes at which a feature must have weights, to be kept as a full row."""
_FEW_POSTINGS = 1 / 3
"""With fewer weights than this for each class, a document looks only at the classes that they are for."""
_NONE = np.float32(-np.inf)
_LINE, _LINES_AHEAD = 16, 8
"""The weights in a line of the processor's cache, and how many lines of a row are fetched before it is read."""


class _Weights(NamedTuple):
    """A feature has `postings`, or else a row of `width` weights that begins at `full[full_starts[feature]]`.

    Here the nodes are numbered with the leaves first, in the order of their classes.
    """

    postings: Rows
    full_starts: I32
    full: F32
    width: int


class _Families(NamedTuple):
    """Classes with the same ancestors form a family, and inherit the same shares of their scores."""

    of: U32
    shares: Rows


class _Listed(NamedTuple):
    """Scratch space for one document: where its full rows begin and with what values, and its other entries."""

    starts: U64
    values: F32
    others: U32

    @staticmethod
    def for_rows(vectors: csr_array) -> "_Listed":
        room = int(np.diff(vectors.indptr).max(initial=0)) + 4
        return _Listed(np.empty(room, np.uint64), np.empty(room, np.float32), np.empty(room, np.uint32))


class _Best(NamedTuple):
    """`size` classes and scores for each document, and one score for the rest."""

    size: int
    classes: I32
    scores: F32
    rest: F32


class InvertedIndex:
    """`centroids` are nodes by features, and `shares` classes by nodes. Threads may share one."""

    def __init__(self, tree: Tree, centroids: csr_array, shares: csr_array) -> None:
        order = np.concatenate([tree.leaves, np.flatnonzero(~tree.is_leaf)])
        self._places = np.argsort(order)
        self._weights = _by_feature(Rows.of(centroids), centroids.shape[1], self._places)
        inherited = csr_array(shares[:, order[len(tree.leaves) :]])
        hashes = inherited.astype(bool) @ np.random.default_rng(0).integers(2**63, size=inherited.shape[1])
        _, firsts, families = np.unique(hashes, return_index=True, return_inverse=True)
        self._families = _Families(families.astype(np.uint32), Rows.of(inherited[firsts]))

    def node_scores(self, vectors: csr_array) -> Floats:
        """Documents by all nodes."""
        scores = np.zeros((vectors.shape[0], self._weights.width), np.float32)
        _node_scores(self._weights, Rows.of(vectors), _Listed.for_rows(vectors), scores)
        return scores.take(self._places, axis=1)

    def best_classes(self, vectors: csr_array, size: int, sharpness: float) -> Shortlists:
        """Each document's `size` best. In a softmax of `sharpness` times the scores, the rest weighs what it would."""
        rows, classes = vectors.shape[0], len(self._families.of)
        shape = rows, min(size, classes)
        best = _Best(shape[1], np.zeros(shape, np.int32), np.zeros(shape, np.float32), np.zeros(rows, np.float32))
        nodes, inherited = np.zeros((2, self._weights.width), np.float32)
        scratch = nodes, inherited, Candidates.empty(classes + size, size)
        _best_classes(
            self._weights, self._families, Rows.of(vectors), _Listed.for_rows(vectors), sharpness, *scratch, best
        )
        return Shortlists.of_rows(best.classes, best.scores, best.rest, classes)


def _by_feature(centroids: Rows, features: int, places: I64) -> _Weights:
    sizes, width = np.bincount(centroids.columns, minlength=features), -(-len(places) // 8) * 8
    is_full = sizes > _FULL_FROM * len(places)
    sizes[is_full] = 0
    postings = Rows.empty(features, int(sizes.sum()))
    postings.starts[1:] = np.cumsum(sizes) - sizes
    full_starts = np.where(is_full, (np.cumsum(is_full) - 1) * width, -1).astype(np.int32)
    weights = _Weights(postings, full_starts, np.zeros(is_full.sum() * width, np.float32), width)
    _transpose(centroids, places, weights)
    return weights


@kernel
def _transpose(centroids: Rows, places: I64, weights: _Weights) -> int:
    """Each feature's end in `postings.starts` begins as its start, and moves on with every weight."""
    postings = weights.postings
    for node in range(len(places)):
        for entry in range(centroids.starts[node], centroids.starts[node + 1]):
            feature, weight = centroids.columns[entry], centroids.values[entry]
            if weights.full_starts[feature] >= 0:
                weights.full[weights.full_starts[feature] + places[node]] = weight
            else:
                to = postings.starts[feature + 1]
                postings.columns[to], postings.values[to], postings.starts[feature + 1] = places[node], weight, to + 1
    return 0


@kernel
def _node_scores(weights: _Weights, vectors: Rows, listed: _Listed, scores: F32) -> int:
    for row in range(len(vectors.starts) - 1):
        _add_weights(weights, vectors, row, listed, scores[row * weights.width : (row + 1) * weights.width])
    return 0


@kernel
def _best_classes(
    weights: _Weights,
    families: _Families,
    vectors: Rows,
    listed: _Listed,
    sharpness: float,
    nodes: F32,
    inherited: F32,
    candidates: Candidates,
    best: _Best,
) -> int:
    classes = len(families.of)
    for row in range(len(best.rest)):
        if _add_weights(weights, vectors, row, listed, nodes) < _FEW_POSTINGS * (classes - best.size):
            count = _list_met(weights.postings, vectors, row, best.size, classes, candidates.columns)
            met = _score_listed(families, nodes, inherited, candidates.columns[:count], candidates.scores)
        else:
            count = met = _list_all(families, nodes, inherited, candidates)
        columns, scores = best.classes[row * best.size :][: best.size], best.scores[row * best.size :][: best.size]
        if best.size == classes:
            for at in range(classes):
                columns[at], scores[at] = at, candidates.scores[at]
        else:
            least = take_best(candidates, count, columns, scores)
            # A class that none of the document's features has a weight for counts as a score of 0, or the least.
            total = sum_of_exponentials(candidates, count, least, np.float32(sharpness))
            total += (classes - met) * math.exp(-sharpness * max(float(least), 0.0))
            best.rest[row] = least + math.log(total / (classes - best.size)) / sharpness
    return 0


def _add_weights(weights: _Weights, vectors: Rows, row: int, listed: _Listed, nodes: F32) -> int:
    """Add one document's scores to `nodes`. Gives how many weights it read."""
    postings, full, others = weights.postings, 0, 0
    # These loops have no branch, so that the processor fetches many features' memory at once.
    for feature in vectors.columns[vectors.starts[row] : vectors.starts[row + 1]]:
        prefetch(weights.full, weights.full_starts[feature])
        prefetch(postings.columns, postings.starts[feature])
        prefetch(postings.values, postings.starts[feature])
    for at in range(vectors.starts[row], vectors.starts[row + 1]):
        start = weights.full_starts[vectors.columns[at]]
        listed.starts[full], listed.values[full], listed.others[others] = start, vectors.values[at], at
        full += start >= 0
        others += start < 0
    for at in range(4):
        listed.starts[full + at], listed.values[full + at] = 0, 0
    for four in range((full + 3) // 4):
        for start in listed.starts[4 * four + 4 : min(4 * four + 8, full)]:
            for line in range(min(len(nodes) // _LINE + 1, _LINES_AHEAD)):
                prefetch(weights.full, np.int64(start) + line * _LINE)
        _add_four_rows(weights.full, listed.starts[4 * four :], listed.values[4 * four :], nodes)
    read = full * len(nodes)
    for place in range(others):
        at, ahead = listed.others[place], vectors.columns[listed.others[min(place + 3, others - 1)]]
        for entry in range(postings.starts[ahead] + _LINE, postings.starts[ahead + 1], _LINE):
            prefetch(postings.columns, entry)
            prefetch(postings.values, entry)
        feature, value = vectors.columns[at], vectors.values[at]
        for entry in range(postings.starts[feature], postings.starts[feature + 1]):
            nodes[postings.columns[entry]] += value * postings.values[entry]
        read += postings.starts[feature + 1] - postings.starts[feature]
    return read


def _add_four_rows(full: F32, starts: U64, values: F32, nodes: F32) -> None:
    a, b, c, d = starts[0], starts[1], starts[2], starts[3]
    w, x, y, z = values[0], values[1], values[2], values[3]
    for node in range(np.uint64(len(nodes))):
        nodes[node] += w * full[a + node] + x * full[b + node] + (y * full[c + node] + z * full[d + node])


def _list_all(families: _Families, nodes: F32, inherited: F32, candidates: Candidates) -> int:
    """Make every class a candidate, and clear the nodes' scores."""
    classes = len(families.of)
    _inherit_all(families, nodes, inherited)
    for column in range(classes):
        candidates.scores[column] = nodes[column] + inherited[families.of[column]]
    for column in range(classes):
        candidates.columns[column] = column
    for node in range(len(nodes)):
        nodes[node] = 0
    return classes


def _list_met(postings: Rows, vectors: Rows, row: int, first: int, classes: int, columns: I32) -> int:
    """The `first` classes, so that there are enough, and then that of each posting. An inner node repeats class 0."""
    for column in range(first):
        columns[column] = column
    count = first
    for feature in vectors.columns[vectors.starts[row] : vectors.starts[row + 1]]:
        nodes, listed = postings.columns[postings.starts[feature] : postings.starts[feature + 1]], columns[count:]
        for at in range(len(nodes)):
            listed[at] = nodes[at] if nodes[at] < np.uint32(classes) else np.uint32(0)
        count += len(nodes)
    return count


def _score_listed(families: _Families, nodes: F32, inherited: F32, columns: I32, scores: F32) -> int:
    """Score each listed class once, and clear the nodes' scores. Gives how many there are.

    A repeat keeps its place, with minus infinity: that is faster than closing the gaps.
    """
    if len(families.shares.starts) < len(columns):
        _inherit_all(families, nodes, inherited)
        for at in range(len(columns)):
            column = np.uint32(columns[at])
            scores[at], nodes[column] = nodes[column] + inherited[families.of[column]], _NONE
    else:
        for at in range(len(columns)):
            column = np.uint32(columns[at])
            scores[at], nodes[column] = nodes[column] + _inherited(families, families.of[column], nodes), _NONE
    # Clearing a whole line costs as much as clearing one node.
    scattered = len(columns) * _LINE < len(families.of)
    for at in range(len(columns) if scattered else 0):
        nodes[np.uint32(columns[at])] = 0
    for node in range(np.uint64(len(families.of) if scattered else 0), np.uint64(len(nodes))):
        nodes[node] = 0
    return above(scores[: len(columns)], _NONE)


def _inherit_all(families: _Families, nodes: F32, inherited: F32) -> None:
    for family in range(len(families.shares.starts) - 1):
        inherited[family] = _inherited(families, family, nodes)


def _inherited(families: _Families, family: int, nodes: F32) -> np.float32:
    shares, score = families.shares, np.float32(0)
    for entry in range(shares.starts[family], shares.starts[family + 1]):
        score += shares.values[entry] * nodes[np.uint64(len(families.of)) + shares.columns[entry]]
    return score
