"""TFIDF: all of a concept's examples as one long document."""

from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints
from rubricator.core.arrays.sparse import unit_rows, with_data
from rubricator.core.learning.learners.base import Lesson, PlainWords


class Tfidf(PlainWords):
    """Wibowo and Williams, section 2. Dividing by the document's own length changes no ranking."""

    sharpness = 25.0

    def vectors(self, counts: csr_array, rarity: Floats, kinds: Ints) -> csr_array:
        return unit_rows(self._weighted(counts, rarity, kinds))

    def centroids(self, lesson: Lesson) -> csr_array:
        return unit_rows(csr_array(lesson.members @ self._weighted(lesson.counts, lesson.rarity, lesson.kinds)))

    def _weighted(self, counts: csr_array, rarity: Floats, kinds: Ints) -> csr_array:
        words = self.learned_words(counts, rarity, kinds)
        # Rarity is 1 more than the plain logarithm.
        return with_data(words, words.data * (rarity[words.indices] - 1))
