"""The queue: random draws, mixed with the documents that would teach most.

Those are chosen by uncertainty herding (Bae et al. 2025): each is the one that is most like the most documents of
which the follower is unsure, and which no answer is like yet.
"""

from collections.abc import Container, Iterator, Sequence
from typing import Literal

import numpy as np

from rubricator.core.documents import Document
from rubricator.core.editing.following import Follower

Reason = Literal["random", "unsure", "typical", "empty-concept", "misfiled", "suspect"]

RANDOM_EVERY = 3
"""One place in so many goes to a random draw."""

_LEAST_DOUBT = 0.15
_EMPTY_CONCEPT = 0.15
_NARROWING = 2
"""An answer covers fewer documents than it informs the follower of."""
_SURE = 0.5
_LIKE = 0.5


def most_teaching(
    follower: Follower, taken: Container[str], waiting: Sequence[Document] = (), within: Container[str] | None = None
) -> Iterator[tuple[Document, Reason]]:
    """The pool's documents, the best first, but for those whose id or fingerprint is `taken`.

    None is much like an earlier one, or like one that is `waiting` for its answer. `within` keeps to the documents
    whose likeliest concept is one of these.
    """
    pool, concepts = follower.pool, follower.concepts
    if not pool.documents:
        return
    scores, rows = follower.scores(pool.documents), np.arange(len(pool.documents))
    best = scores.best()
    top = scores[rows, best]
    margin = top - scores.maxima(scores.values * (scores.columns != best[scores.rows]))
    empty = ~follower.taught[best] & (top > 0)
    lineage = pool.model.taxonomy.lineage
    misfiled = (top > _SURE) & [
        bool(reading.filed) and reading.filed not in (lineage(concept) if (concept := concepts[column]) else ())
        for reading, column in zip(pool.read(pool.documents), best, strict=True)
    ]
    doubt = np.maximum(1 - margin, _LEAST_DOUBT) + _EMPTY_CONCEPT * empty
    doubt[misfiled] = np.maximum(doubt[misfiled], _SURE)
    known = np.concatenate([follower.vectors, pool.vectors_of(waiting)])
    covered = pool.likeness((pool.vectors @ known.T).max(axis=1, initial=-1)) ** _NARROWING
    is_open = np.array([each.id not in taken and each.fingerprint not in taken for each in pool.documents])
    if within is not None:
        is_open &= [concepts[column] in within for column in best]
    graph = pool.neighbours
    nearest, likeness = graph.indices.reshape(len(rows), -1), graph.data.reshape(len(rows), -1) ** _NARROWING
    while is_open.any():
        gains = (np.maximum(likeness - covered[nearest], 0) * doubt[nearest]).sum(axis=1) * doubt
        row = int(np.where(is_open, gains, -1).argmax())
        reason: Reason = "unsure" if margin[row] < _SURE else "typical"
        yield pool.documents[row], "misfiled" if misfiled[row] else "empty-concept" if empty[row] else reason
        is_open[row] = False
        covered = np.maximum(covered, pool.likeness(pool.vectors @ pool.vectors[row]) ** _NARROWING)


def like(follower: Follower, document: Document, taken: Container[str], most: int) -> list[Document]:
    """The pool's documents that are near this one and have the same likeliest concept, the nearest first."""
    pool = follower.pool
    likeness = pool.likeness(pool.vectors @ pool.vectors_of([document])[0])
    rows = np.flatnonzero(likeness >= _LIKE)
    near = (pool.documents[row] for row in rows[np.argsort(-likeness[rows], kind="stable")])
    others = [each for each in near if each.id != document.id and each.id not in taken][: 4 * most]
    own, *theirs = follower.scores([document, *others]).best()
    return [each for each, best in zip(others, theirs, strict=True) if best == own][:most]
