"""Topic segmentation: the likeliest run of classes over a document's passages, by the Viterbi algorithm."""

import numpy as np

from rubricator.core.arrays import Floats, Ints
from rubricator.core.arrays.compiled import F32, I64, U8, kernel
from rubricator.core.filing.sources.centroids import CentroidSource
from rubricator.core.text.passages import Passages

_TOPICS = 12
"""The most classes that compete for the passages of one document."""
_CHANGE = 35.0
"""What a change of class costs, in a passage's log-odds times the root of its length."""


def section_starts(centroids: CentroidSource, passages: Passages) -> Ints:
    """The passages with which a document, or a new topic in it, begins."""
    owners, tokens = passages.owners, passages.tokens
    scores = centroids.score(tokens)
    # A vector has unit length, so its score is scaled back up to one that adds up over passages.
    weights, best = np.sqrt(tokens.lengths)[:, None], scores.classes.best()
    _, firsts, documents = np.unique(owners, return_index=True, return_inverse=True)
    topics = _topics(documents, best, (scores.at(best[:, None]) * weights)[:, 0])
    evidence = np.ascontiguousarray(scores.at(topics[documents]) * weights, np.float32)
    begins, bounds = np.zeros(len(owners), np.uint8), np.append(firsts, len(owners))
    room = np.zeros(_TOPICS, np.float32), np.zeros(evidence.size, np.int64)
    _viterbi(evidence.ravel(), bounds, _CHANGE, *room, begins)
    return np.flatnonzero(begins)


def _topics(documents: Ints, best: Ints, strengths: Floats) -> Ints:
    """Documents by the classes that win their passages most strongly. Where those are few, the first is repeated."""
    width = best.max() + 1
    keys, pair = np.unique(documents * width + best, return_inverse=True)
    rows, classes = np.divmod(keys[np.lexsort((-np.bincount(pair, strengths), keys // width))], width)
    firsts = np.flatnonzero(np.diff(rows, prepend=-1))
    ranks = np.arange(len(rows)) - firsts[rows]
    topics, kept = np.repeat(classes[firsts, None], _TOPICS, axis=1), ranks < _TOPICS
    topics[rows[kept], ranks[kept]] = classes[kept]
    return topics


@kernel
def _viterbi(evidence: F32, bounds: I64, change: float, totals: F32, came_from: I64, begins: U8) -> int:
    """`evidence` is passages by topics, and `bounds` part the passages by document."""
    width = len(totals)
    for document in range(len(bounds) - 1):
        best = 0
        for topic in range(width):
            totals[topic] = 0
        for passage in range(bounds[document], bounds[document + 1]):
            changed, leader = totals[best] - change, best
            for topic in range(width):
                cell = passage * width + topic
                came_from[cell] = topic if totals[topic] >= changed else leader
                totals[topic] = max(totals[topic], changed) + evidence[cell]
            for topic in range(width):
                best = topic if totals[topic] > totals[best] else best
        for passage in range(bounds[document + 1] - 1, bounds[document], -1):
            before = came_from[passage * width + best]
            begins[passage] = before != best
            best = before
        begins[bounds[document]] = 1
    return 0
