"""PrTFIDF (Joachims 1997): P(concept | document) is the sum over words of P(concept | word) · P(word | document)."""

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints
from rubricator.core.arrays.sparse import divide_rows, row_sums, with_data
from rubricator.core.learning.learners.base import PlainWords, TrainingMatrix


class Probabilistic(PlainWords):
    sharpness = 30.0

    def vectors(self, counts: csr_array, idf: Floats, kinds: Ints) -> csr_array:
        words = self.learned_words(counts, idf, kinds)
        return divide_rows(words, row_sums(words, words.data))

    def centroids(self, matrix: TrainingMatrix) -> csr_array:
        # P(word | concept) · P(concept) is, up to a constant, the sum of P(word | example) over the concept's examples.
        joint = csr_array(matrix.truth.T.tocsr() @ matrix.vectors)
        given_word = with_data(joint, joint.data / np.asarray(joint.sum(axis=0))[joint.indices])
        return csr_array(matrix.tree.members @ given_word)
