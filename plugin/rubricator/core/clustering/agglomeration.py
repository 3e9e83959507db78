"""Average-link agglomerative clustering (Voorhees, 1986), which several classifications end in."""

import numpy as np
import scipy
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints
from rubricator.core.arrays.sparse import unit_rows

_ALWAYS_ALIKE = 0.9
_NEVER_ALIKE = 1e-6


def cosines(vectors: csr_array) -> Floats:
    """Between all rows (Belaïd and Alusse, equation 1). An empty row is like no other."""
    unit = unit_rows(vectors, np.float64)
    similarities: Floats = (unit @ unit.T).toarray()
    return similarities


def relative_cut(similarities: Floats, times: float) -> float:
    """A multiple of the similarity of the average pair."""
    pairs = scipy.spatial.distance.squareform(similarities, checks=False)
    return min(times * float(pairs.mean()), _ALWAYS_ALIKE) if len(pairs) else _ALWAYS_ALIKE


def agglomerate(similarities: Floats, cut: float, smallest: int = 2) -> list[Ints]:
    """The clusters whose parts have an average similarity of `cut` or more, the largest first."""
    numbers = np.zeros(len(similarities), dtype=np.int32)
    if len(similarities) > 1:
        # Rounding makes ties fall the same way whichever library did the sums.
        distances = np.round(np.maximum(1 - scipy.spatial.distance.squareform(similarities, checks=False), 0), 9)
        tree = scipy.cluster.hierarchy.linkage(distances, "average")
        numbers = scipy.cluster.hierarchy.fcluster(tree, 1 - max(cut, _NEVER_ALIKE) + 1e-9, "distance")
    clusters = [np.flatnonzero(numbers == number) for number in np.flatnonzero(np.bincount(numbers) >= smallest)]
    return sorted(clusters, key=lambda members: (-len(members), members[0]))
