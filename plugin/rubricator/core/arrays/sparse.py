"""Building sparse matrices, and operations on their rows."""

from collections.abc import Collection, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.arrays.compiled import F32, I64, U8, U32, kernel

Precision = type[np.float32] | type[np.float64]


class Rows(NamedTuple):
    """A sparse matrix as kernels read and write it."""

    starts: U32
    columns: U32
    values: F32

    @staticmethod
    def of(matrix: csr_array) -> "Rows":
        """It shares the matrix's memory where the types allow."""
        starts, columns = (np.ascontiguousarray(part, np.int32) for part in (matrix.indptr, matrix.indices))
        return Rows(starts.view(np.uint32), columns.view(np.uint32), np.ascontiguousarray(matrix.data, np.float32))

    @staticmethod
    def empty(rows: int, room: int) -> "Rows":
        return Rows(np.zeros(rows + 1, np.uint32), np.empty(room, np.uint32), np.empty(room, np.float32))

    def matrix(self, width: int) -> csr_array:
        used = slice(int(self.starts[-1]))
        parts = self.values[used], self.columns[used].view(np.int32), self.starts.view(np.int32)
        return csr_array(parts, shape=(len(self.starts) - 1, width))


def checked(values: Floats, columns: Ints, starts: Ints, shape: tuple[int, int]) -> csr_array:
    """A matrix from stored arrays. Neither SciPy's loops nor the kernels would notice an index out of bounds."""
    matrix = csr_array((values, columns, starts), shape=shape)
    within = not matrix.nnz or 0 <= matrix.indices.min() <= matrix.indices.max() < shape[1]
    if not (within and (matrix.indptr[:-1] <= matrix.indptr[1:]).all() and np.isfinite(matrix.data).all()):
        raise ValueError("a sparse matrix is malformed")
    return matrix


def incidence(rows: Ints, columns: Ints, shape: tuple[int, int]) -> csr_array:
    """A matrix that is true at the given cells."""
    cells = rows.astype(np.int32, copy=False), columns.astype(np.int32, copy=False)
    return csr_array((np.ones(len(rows), dtype=bool), cells), shape=shape)


def marks(rows: Sequence[Collection[int]], width: int, dtype: Precision | type[bool] = np.float32) -> csr_array:
    """A matrix with ones at the given columns of each row."""
    columns = np.fromiter(chain.from_iterable(map(sorted, rows)), np.int32)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return csr_array((np.ones(len(columns), dtype), columns, starts), shape=(len(rows), width))


def rows_of(matrix: csr_array) -> Ints:
    """The row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def with_data(matrix: csr_array, data: Floats, dtype: Precision = np.float32) -> csr_array:
    return csr_array((data.astype(dtype, copy=False), matrix.indices, matrix.indptr), shape=matrix.shape)


def keep(matrix: csr_array, chosen: Flags) -> csr_array:
    """Only some of the stored entries."""
    at = np.flatnonzero(chosen)
    starts = np.searchsorted(at, matrix.indptr).astype(np.int32)
    return csr_array((matrix.data[at], matrix.indices[at].astype(np.int32), starts), shape=matrix.shape)


def row_sums(matrix: csr_array, data: Floats, dtype: Precision = np.float32) -> Floats:
    """The sum for each row of some value of its entries."""
    return np.asarray(with_data(matrix, data, dtype) @ np.ones(matrix.shape[1], dtype))


def has_entry(matrix: csr_array, columns: Flags) -> Flags:
    """Whether each row has an entry in one of the chosen columns."""
    found = np.zeros(matrix.shape[0], dtype=bool)
    _has_entry(Rows.of(matrix), columns.view(np.uint8), found.view(np.uint8))
    return found


@kernel
def _has_entry(matrix: Rows, chosen: U8, found: U8) -> int:
    for row in range(len(found)):
        for column in matrix.columns[matrix.starts[row] : matrix.starts[row + 1]]:
            if chosen[column]:
                found[row] = 1
                break
    return 0


def paired_dots(matrix: csr_array, others: csr_array, rows: Ints) -> Floats:
    """The dot product of each row of a matrix with one of the `rows` of another."""
    dots, dense = np.empty(len(rows), np.float32), np.zeros(matrix.shape[1], np.float32)
    rows = np.ascontiguousarray(rows, np.int64)
    _paired_dots(Rows.of(matrix), Rows.of(others), rows, np.argsort(rows), dense, dots)
    return dots


@kernel
def _paired_dots(matrix: Rows, others: Rows, rows: I64, order: I64, dense: F32, dots: F32) -> int:
    """In an `order` that keeps equal `rows` together, so that each is spread into `dense` once."""
    spread = -1
    for row in order:
        if rows[row] != spread:
            for entry in range(others.starts[max(spread, 0)], others.starts[spread + 1]):
                dense[others.columns[entry]] = 0
            spread = rows[row]
            for entry in range(others.starts[spread], others.starts[spread + 1]):
                dense[others.columns[entry]] = others.values[entry]
        dot = np.float32(0)
        for entry in range(matrix.starts[row], matrix.starts[row + 1]):
            dot += matrix.values[entry] * dense[matrix.columns[entry]]
        dots[row] = dot
    return 0


def transposed(matrix: csr_array, least: float = 0) -> csr_array:
    """With ascending columns, and without the entries that are nearer to zero than `least`."""
    rows = Rows.of(matrix)
    if least:
        rows, whole = Rows.empty(matrix.shape[0], matrix.nnz + 1), rows
        _prune(whole, least, rows)
    return csr_array(rows.matrix(matrix.shape[1]).T.tocsr())


@kernel
def _prune(matrix: Rows, least: float, pruned: Rows) -> int:
    end = 0
    for row in range(len(matrix.starts) - 1):
        for entry in range(matrix.starts[row], matrix.starts[row + 1]):
            pruned.columns[end], pruned.values[end] = matrix.columns[entry], matrix.values[entry]
            end += abs(matrix.values[entry]) >= least
        pruned.starts[row + 1] = end
    return 0


def copy_transposed(source: csr_array, target: csr_array) -> None:
    """Into the entries that the target already stores, whose columns ascend."""
    _copy_transposed(Rows.of(source), Rows.of(target), target.indptr.astype(np.uint32), target.shape[1])


@kernel
def _copy_transposed(source: Rows, target: Rows, cursors: U32, width: int) -> int:
    for row in range(width):
        for entry in range(source.starts[row], source.starts[row + 1]):
            column = source.columns[entry]
            at, end = np.int64(cursors[column]), np.int64(target.starts[column + 1])
            if end - target.starts[column] == width:
                target.values[target.starts[column] + row] = source.values[entry]
                continue
            while at < end and target.columns[at] < row:
                at += 1
            if at < end and target.columns[at] == row:
                target.values[at] = source.values[entry]
            cursors[column] = at
    return 0


def divide_rows(matrix: csr_array, divisors: Floats, dtype: Precision = np.float32) -> csr_array:
    return with_data(matrix, matrix.data / np.repeat(np.maximum(divisors, 1e-12), np.diff(matrix.indptr)), dtype)


def unit_rows(matrix: csr_array, dtype: Precision = np.float32) -> csr_array:
    return divide_rows(matrix, np.sqrt(row_sums(matrix, matrix.data**2, dtype)), dtype)


def strongest(matrix: csr_array, count: int) -> csr_array:
    """The entries of each row that are furthest from zero."""
    chosen = np.ones(matrix.nnz, dtype=bool)
    for row in np.flatnonzero(np.diff(matrix.indptr) > count):
        entries = slice(matrix.indptr[row], matrix.indptr[row + 1])
        sizes = np.abs(matrix.data[entries])
        chosen[entries] = sizes >= np.partition(sizes, -count)[-count]
    return keep(matrix, chosen)
