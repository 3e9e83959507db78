"""Sublinear TF-IDF, with each kind of feature scaled to a length of its own."""

import math

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints
from rubricator.core.arrays.compiled import F32, F64, U8, kernel
from rubricator.core.arrays.sparse import Rows


def sublinear_tfidf(counts: csr_array, idf: Floats, kinds: Ints, lengths: Floats) -> csr_array:
    """log(1 + count) · idf, without the features whose idf is 0. `lengths` has one for each kind."""
    counted = Rows.of(counts)
    weighed = Rows(np.empty_like(counted.starts), np.empty_like(counted.columns), np.log1p(counted.values))
    by_feature = np.asarray(idf, np.float32), np.asarray(kinds, np.int8).view(np.uint8)
    _weigh(counted, *by_feature, np.asarray(lengths, np.float64), np.empty(len(lengths)), weighed)
    return weighed.matrix(counts.shape[1])


@kernel
def _weigh(counts: Rows, idf: F32, kinds: U8, lengths: F64, scales: F64, weighed: Rows) -> int:
    end = weighed.starts[0] = 0
    for row in range(len(counts.starts) - 1):
        for kind in range(len(scales)):
            scales[kind] = 0
        for entry in range(counts.starts[row], counts.starts[row + 1]):
            feature = counts.columns[entry]
            weight = weighed.values[entry] * idf[feature]
            weighed.columns[end], weighed.values[end] = feature, weight
            scales[kinds[feature]] += weight * weight
            end += weight != 0
        weighed.starts[row + 1] = end
        for kind in range(len(scales)):
            scales[kind] = lengths[kind] / max(math.sqrt(scales[kind]), 1e-9)
        for entry in range(weighed.starts[row], weighed.starts[row + 1]):
            weighed.values[entry] *= np.float32(scales[kinds[weighed.columns[entry]]])
    return 0
