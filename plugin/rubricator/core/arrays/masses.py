"""Probabilities summed up a tree, without an array of documents by nodes."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints
from rubricator.core.arrays.shortlists import entries


@dataclass(frozen=True, slots=True, eq=False)
class Masses:
    """Documents by nodes: the probability of each with all below it. It is indexed like a dense array.

    A node has the `rest` of a document once for each of its classes, and the `excess` of the listed ones.
    That is dense where the classes are so few that all are listed.
    """

    excess: csr_array | Floats
    rest: Floats
    sizes: Floats

    def __getitem__(self, cells: tuple[Ints, Ints]) -> Floats:
        rows, nodes = cells
        excess = entries(self.excess, rows, nodes) if isinstance(self.excess, csr_array) else self.excess[cells]
        return np.maximum(excess + self.rest[rows] * self.sizes[nodes], 0)

    def of_rows(self, rows: Ints) -> Floats:
        """A few of the documents by all nodes."""
        excess = self.excess[rows].toarray() if isinstance(self.excess, csr_array) else self.excess[rows]
        masses: Floats = np.maximum(excess + self.rest[rows, None] * self.sizes, 0)
        return masses
