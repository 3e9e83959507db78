"""TFIDF: all of a concept's examples as one long document."""

from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints
from rubricator.core.arrays.sparse import unit_rows, with_data
from rubricator.core.learning.learners.base import PlainWords, TrainingMatrix


class Tfidf(PlainWords):
    """Wibowo and Williams, section 2. Dividing by the document's own length changes no ranking."""

    sharpness = 25.0

    def vectors(self, counts: csr_array, idf: Floats, kinds: Ints) -> csr_array:
        return unit_rows(self._weighted(counts, idf, kinds))

    def centroids(self, matrix: TrainingMatrix) -> csr_array:
        return unit_rows(csr_array(matrix.members @ self._weighted(matrix.counts, matrix.idf, matrix.kinds)))

    def _weighted(self, counts: csr_array, idf: Floats, kinds: Ints) -> csr_array:
        words = self.learned_words(counts, idf, kinds)
        # The IDF is 1 more than the plain logarithm.
        return with_data(words, words.data * (idf[words.indices] - 1))
