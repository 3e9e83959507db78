"""Multinomial naive Bayes on the words with the highest EMIM: the attribute paper's learner."""

import numpy as np
import scipy
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints
from rubricator.core.learning.learners.base import LinearModel

_WORDS_PER_ATTRIBUTE = 200
_SMOOTHING = 0.05


class NaiveBayes:
    word_order = False

    def fit(self, features: csr_array, truth: Ints, attribute_count: int) -> LinearModel:
        members = np.eye(attribute_count, dtype=np.float32)[truth]
        sizes = members.sum(axis=0)
        information = emim((features > 0).T @ members, sizes)
        words = np.unique(np.argsort(-information[:, sizes > 0], axis=0, kind="stable")[:_WORDS_PER_ATTRIBUTE])
        counts = features[:, words].T @ members + _SMOOTHING
        likelihoods = np.log(counts / counts.sum(axis=0))
        weights = np.zeros((features.shape[1], attribute_count), dtype=np.float32)
        # Centring changes no ranking, and leaves positive weights on the words that speak for an attribute.
        weights[words] = likelihoods - likelihoods.mean(axis=1, keepdims=True)
        return LinearModel(csr_array(weights), np.log((sizes + _SMOOTHING) / len(truth)))


def emim(together: Floats, sizes: Floats) -> Floats:
    """The expected mutual information of each word and attribute (van Rijsbergen 1979), from document counts."""
    both, attribute = together / np.float64(sizes.sum()), sizes / np.float64(sizes.sum())
    word = both.sum(axis=1, keepdims=True)
    cells = [
        (both, word * attribute),
        (word - both, word * (1 - attribute)),
        (attribute - both, (1 - word) * attribute),
        (1 - word - attribute + both, (1 - word) * (1 - attribute)),
    ]
    terms = (scipy.special.rel_entr(np.maximum(seen, 0), np.maximum(chance, 1e-12)) for seen, chance in cells)
    return np.asarray(sum(terms))
