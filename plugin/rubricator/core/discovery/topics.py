"""Topics: average-link clusters of document vectors, with the stragglers left out."""

from collections.abc import Sequence

import numpy as np
import scipy

from rubricator.core.arrays import Floats, Ints
from rubricator.core.arrays.dense import unit
from rubricator.core.arrays.sparse import unit_rows, with_data
from rubricator.core.clustering.agglomeration import agglomerate
from rubricator.core.clustering.wordstream import WordStream
from rubricator.core.text.stop_words import Role

_NEIGHBOUR = 5
_CUT = 0.55
"""As a share of the similarity of close neighbours, which is twice as high among short texts as among long ones."""
_REACH = 0.9
_SAME_TOPIC = 0.7


def latent_vectors(words: WordStream) -> Floats:
    """Latent semantic analysis (Deerwester et al., 1990), for want of an encoder."""
    counts, holders = words.counts, words.holders
    telling = np.bincount(words.ids, words.roles == Role.TELLING, len(holders)) > 0
    weights = np.where(telling, 1, 0.5) * (holders > 1) * np.log1p(counts.shape[0] / np.maximum(holders, 1))
    matrix = unit_rows(with_data(counts, (1 + np.log(counts.data)) * weights[counts.indices]))
    # Subspace iteration (Halko et al., 2011), which works for a matrix of any size or rank.
    dimensions = min(round(2 * words.size**0.5), words.size)
    basis = np.random.default_rng(0).standard_normal((words.size, dimensions), np.float32)
    for _ in range(4):
        basis = np.linalg.qr(matrix @ (matrix.T @ basis))[0]
    terms = matrix.T @ basis
    squares, rotation = np.linalg.eigh(terms.T @ terms)
    return unit(basis @ rotation * np.sqrt(np.maximum(squares, 0)) * (abs(matrix).sum(axis=1) > 0)[:, None])


def centroids(vectors: Floats, topics: Sequence[Ints]) -> Floats:
    return unit(np.array([vectors[members].mean(axis=0) for members in topics]).reshape(-1, vectors.shape[1]))


def find_topics(vectors: Floats, smallest: int) -> list[Ints]:
    """The rows of each topic. The vectors come centred on the whole index.

    They are clustered by what tells them from each other, which may split a topic. Parts that the index at large
    would not tell apart are joined again.
    """
    if len(vectors) < smallest:
        return []
    own = unit(vectors - vectors.mean(axis=0))
    similarities = own @ own.T
    rank = min(_NEIGHBOUR, smallest - 1) + 1
    close = np.quantile(np.partition(similarities, -rank, axis=1)[:, -rank], 0.75)
    seeds = max(smallest // 2, 2)
    topics = agglomerate(similarities, _CUT * float(close), seeds)
    for _ in range(2):
        topics = [members for members in _reassigned(own, topics) if len(members) >= seeds]
    joined = [
        np.concatenate([topics[n] for n in same]) for same in agglomerate(_alike(vectors, topics), _SAME_TOPIC, 1)
    ]
    return [members for members in joined if len(members) >= smallest]


def _alike(vectors: Floats, topics: Sequence[Ints]) -> Floats:
    """The mean cosine between two topics' documents, as a share of that within each."""
    sizes = np.array([len(members) for members in topics])
    means = np.array([vectors[members].mean(axis=0) for members in topics]).reshape(-1, vectors.shape[1])
    between = means @ means.T
    within = np.sqrt(np.maximum((between.diagonal() * sizes - 1) / (sizes - 1), 1e-6))
    return np.asarray(between / np.outer(within, within))


def _reassigned(vectors: Floats, topics: Sequence[Ints]) -> list[Ints]:
    """A step of k-means in which a document joins no topic unless it is about as near as the outermost members."""
    if not topics:
        return []
    cosines = vectors @ centroids(vectors, topics).T
    edges = np.array([np.quantile(cosines[members, number], 0.1) for number, members in enumerate(topics)])
    nearest = cosines.argmax(axis=1)
    within = cosines.max(axis=1) >= _REACH * edges[nearest]
    return [np.flatnonzero(within & (nearest == number)) for number in range(len(topics))]


def branches(centres: Floats) -> list[Ints]:
    """Topics in about as many groups as each has members, by Ward's method."""
    if len(centres) < 2:
        return []
    tree = scipy.cluster.hierarchy.linkage(centres, "ward")
    numbers = scipy.cluster.hierarchy.fcluster(tree, round(len(centres) ** 0.5), "maxclust")
    return [np.flatnonzero(numbers == number) for number in np.flatnonzero(np.bincount(numbers) > 1)]
