"""Agglomerative hierarchical clustering of the results' words."""

import numpy as np
from scipy.sparse import csr_array, hstack

from rubricator.core.arrays import Floats
from rubricator.core.clustering.agglomeration import agglomerate, cosines, relative_cut
from rubricator.core.clustering.results import AnalyzedResults, Draft
from rubricator.core.text.stop_words import Role

_QUERY_PAIR_WEIGHT = 0.7
_NEIGHBOURS_WEIGHT = 0.5


def ahc(results: AnalyzedResults) -> list[Draft]:
    vectors = csr_array(hstack([results.vectors, _query_pairs(results)]))
    similarities = _with_neighbours(cosines(vectors))
    clusters = agglomerate(similarities, relative_cut(similarities, results.profile.cut))
    return [Draft(members, results.labels.for_members(members)) for members in clusters]


def _query_pairs(results: AnalyzedResults) -> csr_array:
    """The query tells no results apart, but its neighbours do: "HMS Beagle", "Beagle 2"."""
    tree = results.tree
    pairs = np.flatnonzero(tree.lengths == 2)
    first, second = (results.words.roles[tree.firsts[pairs] + step] for step in (0, 1))
    pairs = pairs[(np.minimum(first, second) == Role.QUERY) & (first != second)]
    return csr_array(tree.members[pairs].T * (_QUERY_PAIR_WEIGHT * results.rarity(tree.sizes[pairs])))


def _with_neighbours(similarities: Floats) -> Floats:
    """The cosines once each result has borrowed words from those like it, as two on one subject may share none."""
    neighbours = similarities - np.diag(np.diag(similarities))
    lengths = np.sqrt(np.sum((neighbours @ similarities) * neighbours, axis=1))
    mixing = np.eye(len(similarities)) + neighbours * (_NEIGHBOURS_WEIGHT / np.maximum(lengths, 1e-9))[:, None]
    products = mixing @ similarities @ mixing.T
    norms = np.maximum(np.sqrt(np.diag(products)), 1e-9)
    mixed: Floats = products / np.outer(norms, norms)
    return mixed
