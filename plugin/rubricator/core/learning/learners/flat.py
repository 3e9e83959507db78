"""What every attribute learner is."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints


@dataclass(frozen=True, slots=True, eq=False)
class Centroids:
    """`weights` is features by attributes. Scores are meant as rough log-odds; calibration sets their scale."""

    weights: csr_array
    offsets: Floats

    def scores(self, features: csr_array) -> Floats:
        return np.asarray((features @ self.weights).toarray() + self.offsets, dtype=np.float64)


class Learner(Protocol):
    word_order: bool
    """Whether it reads word pairs and the opening, or only words."""

    def fit(self, features: csr_array, truth: Ints, attribute_count: int) -> Centroids: ...
