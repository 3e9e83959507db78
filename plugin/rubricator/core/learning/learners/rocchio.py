"""Rocchio: towards the mean of a concept's examples, away from the mean of the others."""

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints
from rubricator.core.arrays.sparse import keep, rows_of, unit_rows, with_data
from rubricator.core.learning.learners.base import PlainWords, TrainingMatrix

_TOWARDS, _AWAY = 16, 4


class Rocchio(PlainWords):
    sharpness = 25.0

    def vectors(self, counts: csr_array, idf: Floats, kinds: Ints) -> csr_array:
        words = self.learned_words(counts, idf, kinds)
        return unit_rows(with_data(words, (1 + np.log(words.data)) * idf[words.indices]))

    def centroids(self, matrix: TrainingMatrix) -> csr_array:
        members = matrix.members
        sums = csr_array(members @ matrix.vectors)
        inside = np.diff(members.indptr)[rows_of(sums)]
        outside = np.maximum(members.shape[1] - inside, 1)
        others = matrix.vectors.sum(axis=0)[sums.indices] - sums.data
        # Joachims (1997): α = 16, β = 4, and negative weights become 0.
        weights = _TOWARDS * sums.data / inside - _AWAY * others / outside
        return unit_rows(keep(with_data(sums, weights), weights > 0))
