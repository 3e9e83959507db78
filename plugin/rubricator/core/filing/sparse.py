"""Operations on the rows of sparse matrices."""

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats, Ints


def rows_of(matrix: csr_array) -> Ints:
    """The row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def with_data(matrix: csr_array, data: Floats) -> csr_array:
    return csr_array((data.astype(np.float32, copy=False), matrix.indices, matrix.indptr), shape=matrix.shape)


def keep(matrix: csr_array, chosen: Flags) -> csr_array:
    """Only some of the stored entries."""
    at = np.flatnonzero(chosen)
    starts = np.searchsorted(at, matrix.indptr).astype(np.int32)
    return csr_array((matrix.data[at], matrix.indices[at].astype(np.int32), starts), shape=matrix.shape)


def row_sums(matrix: csr_array, data: Floats) -> Floats:
    """The sum for each row of some value of its entries."""
    return np.asarray(with_data(matrix, data) @ np.ones(matrix.shape[1], np.float32))


def divide_rows(matrix: csr_array, divisors: Floats) -> csr_array:
    return with_data(matrix, matrix.data / np.repeat(np.maximum(divisors, 1e-12), np.diff(matrix.indptr)))


def unit_rows(matrix: csr_array) -> csr_array:
    return divide_rows(matrix, np.sqrt(row_sums(matrix, matrix.data**2)))


def strongest(matrix: csr_array, count: int) -> csr_array:
    """The entries of each row that are furthest from zero."""
    chosen = np.ones(matrix.nnz, dtype=bool)
    for row in np.flatnonzero(np.diff(matrix.indptr) > count):
        entries = slice(matrix.indptr[row], matrix.indptr[row + 1])
        sizes = np.abs(matrix.data[entries])
        chosen[entries] = sizes >= np.partition(sizes, -count)[-count]
    return keep(matrix, chosen)
