"""Shortlists: documents by classes, kept as each document's few candidates and one value for all its other classes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats, Ints, places, ranges

_ALL_UP_TO, _BEST = 128, 32
_CELLS_AT_ONCE = 1_000_000
REST = -1
"""A column that no document lists, and so stands for all that it does not."""


def shortlist_size(classes: int) -> int:
    """How many classes a document lists by its words. Choosing among a few would cost more than it saves."""
    return classes if classes <= _ALL_UP_TO else _BEST


def blocks(rows: Ints, width: int) -> Iterator[Ints]:
    """The rows in parts, of which each is small enough to be held at its full width. There is at least one."""
    step = max(_CELLS_AT_ONCE // max(width, 1), 1)
    return (rows[start : start + step] for start in range(0, max(len(rows), 1), step))


@dataclass(frozen=True, eq=False)
class Shortlists:
    """Compressed sparse rows with ascending `columns`, in which an unlisted cell holds its row's `rest` and not 0.

    It is indexed like a dense array, by rows and columns. Nothing that is computed of a row depends on other rows.
    """

    starts: Ints
    columns: Ints
    values: Floats
    rest: Floats
    width: int

    @classmethod
    def of_rows(cls, columns: Ints, values: Floats, rest: Floats, width: int) -> "Shortlists":
        """From the same number of cells for each row."""
        return cls(np.arange(len(columns) + 1) * columns.shape[1], columns.ravel(), values.ravel(), rest, width)

    @classmethod
    def whole(cls, dense: Floats) -> "Shortlists":
        columns = np.broadcast_to(np.arange(dense.shape[1], dtype=np.int32), dense.shape)
        return cls.of_rows(columns, dense, np.zeros(len(dense), dense.dtype), dense.shape[1])

    @classmethod
    def of_best(cls, dense: Floats, count: int, sharpness: float) -> "Shortlists":
        """The highest of each row. In a softmax of `sharpness` times the values, the rest weighs what it did."""
        if (others := dense.shape[1] - count) <= 0:
            return cls.whole(dense)
        columns = np.sort(np.argpartition(dense, others, axis=1)[:, others:], axis=1)
        values = np.take_along_axis(dense, columns, axis=1)
        least = values.min(axis=1, keepdims=True)
        weights = np.exp(np.clip((dense - least) * np.float32(sharpness), -50, 0))
        np.put_along_axis(weights, columns, 0, axis=1)
        rest = least[:, 0] + np.log(weights.sum(axis=1) / np.float32(others)) / np.float32(sharpness)
        return cls.of_rows(columns, values, rest, dense.shape[1])

    @classmethod
    def stacked(cls, parts: Iterable["Shortlists"]) -> "Shortlists":
        """The rows of one part or more, in order."""
        parts = list(parts)
        arrays = zip(*((part.sizes, part.columns, part.values, part.rest) for part in parts), strict=True)
        sizes, columns, values, rest = map(np.concatenate, arrays)
        return cls(_starts(sizes), columns, values, rest, parts[0].width)

    def __len__(self) -> int:
        return len(self.rest)

    def __getitem__(self, cells: tuple[Ints, Ints]) -> Floats:
        found = self.places(*cells)
        return np.where(found >= 0, self.values[found] if len(self.values) else 0, self.rest[cells[0]])

    def __setitem__(self, cells: tuple[Ints, Ints], values: Floats) -> None:
        """Of listed cells only."""
        self.values[self.places(*cells)] = values

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.starts)

    @cached_property
    def rows(self) -> Ints:
        """The row of each listed cell."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @property
    def unlisted(self) -> Ints:
        return self.width - self.sizes

    @property
    def is_whole(self) -> bool:
        return len(self.values) == len(self) * self.width

    def places(self, rows: Ints, columns: Ints) -> Ints:
        """Where some cells stand among the listed ones, or -1."""
        keys = np.where(columns >= 0, rows.astype(np.int64, copy=False) * self.width + columns, -1)
        return keys if self.is_whole else places(self._keys, keys)

    def at(self, columns: Ints) -> Floats:
        """The values at some columns of each row."""
        return self[np.arange(len(self))[:, None], columns]

    def with_values(self, values: Floats, rest: Floats) -> "Shortlists":
        return replace(self, values=values, rest=rest)

    def including(self, cells: Sequence[tuple[Ints, Ints]]) -> "Shortlists":
        """The same values, with these cells listed too."""
        if self.is_whole:
            return self
        keys = np.concatenate([rows.astype(np.int64) * self.width + columns for rows, columns in cells])
        new = np.unique(keys[places(self._keys, keys) < 0])
        if not len(new):
            return self
        at, (rows, columns) = np.searchsorted(self._keys, new), np.divmod(new, self.width)
        starts = _starts(self.sizes + np.bincount(rows, minlength=len(self)))
        columns, values = np.insert(self.columns, at, columns), np.insert(self.values, at, self.rest[rows])
        return Shortlists(starts, columns, values, self.rest, self.width)

    def add(self, other: "Shortlists", weight: float) -> None:
        """In place. All that the other lists is listed here."""
        values, rest = other.values * np.float32(weight), other.rest * np.float32(weight)
        if len(values) != len(self.values):
            listed, values = values, self.spread(rest)
            values[self.places(other.rows, other.columns)] = listed
        self.values[:] += values
        self.rest[:] += rest

    def add_by_class(self, by_class: Floats) -> None:
        """In place. The unlisted classes get the mean of all."""
        table = with_mean(by_class)
        self.values[:] += np.tile(table[:REST], len(self)) if self.is_whole else table.take(self.columns)
        self.rest[:] += table[REST]

    def take(self, rows: Ints) -> "Shortlists":
        at = ranges(self.starts[rows], self.sizes[rows])
        return Shortlists(_starts(self.sizes[rows]), self.columns[at], self.values[at], self.rest[rows], self.width)

    def replacing(self, rows: Ints, others: "Shortlists") -> "Shortlists":
        """With some rows exchanged, for the `others` in their order."""
        order = np.arange(len(self))
        order[rows] = len(self) + np.arange(len(rows))
        return Shortlists.stacked([self, others]).take(order)

    def sums(self, values: Floats) -> Floats:
        """For each row, the sum of some value of its listed cells. Here and below, every row lists a cell."""
        return np.add.reduceat(values, self.starts[:-1])

    def maxima(self, values: Floats) -> Floats:
        return np.maximum.reduceat(values, self.starts[:-1])

    def spread(self, by_row: Floats) -> Floats:
        """A value of each row, for each of its listed cells."""
        return np.repeat(by_row, self.sizes)

    def best(self) -> Ints:
        """The listed column with the highest value, and of equals the first."""
        highest = np.flatnonzero(self.values == self.spread(self.maxima(self.values)))
        return self.columns[highest[np.searchsorted(highest, self.starts[:-1])]].astype(np.int64)

    def ranked(self) -> Ints:
        """The listed cells by number, with each row's in order from the highest."""
        order = np.empty(len(self.values), np.int64)
        by_size = np.argsort(self.sizes, kind="stable")
        edges = np.flatnonzero(np.diff(self.sizes[by_size], prepend=-1, append=-1))
        for first, last in pairwise(edges.tolist()):
            starts = self.starts[by_size[first:last], None]
            cells = starts + np.arange(self.sizes[by_size[first]])
            order[cells] = starts + np.argsort(-self.values[cells], axis=1, kind="stable")
        return order

    def top(self, count: int) -> tuple[Ints, Floats]:
        """Each row's highest columns and their values, in order. All rows list that many, or all there are."""
        cells = self.ranked()[self.starts[:-1, None] + np.arange(min(count, self.width))]
        return self.columns[cells].astype(np.int64), self.values[cells]

    def row(self, row: int) -> list[tuple[int, float]]:
        """The listed columns of one row with their values, the highest first."""
        cells = slice(self.starts[row], self.starts[row + 1])
        return sorted(zip(self.columns[cells].tolist(), self.values[cells].tolist(), strict=True), key=lambda c: -c[1])

    def marked(self, matrix: csr_array) -> Flags:
        """Which listed cells a matrix of the same shape has an entry at."""
        found, marked = self.places(*matrix.nonzero()), np.zeros(len(self.values), dtype=bool)
        marked[found[found >= 0]] = True
        return marked

    def softmax(self) -> "Shortlists":
        """Over all the columns: the unlisted ones have their share."""
        rest = np.where(self.unlisted > 0, self.rest, -np.inf)
        highest = np.maximum(self.maxima(self.values), rest)
        # Numbers near the smallest float are very slow to work with.
        values, rest = (np.exp(np.maximum(each, -50)) for each in (self.values - self.spread(highest), rest - highest))
        return self.with_values(values, rest).normalized()

    def normalized(self, least: float = 1e-9) -> "Shortlists":
        """With rows that add up to 1. One that adds up to less than `least` is divided by that."""
        rest = self.rest * (self.unlisted > 0)
        totals = np.maximum(self.sums(self.values) + rest * self.unlisted.astype(rest.dtype), least)
        return self.with_values(self.values / self.spread(totals), rest / totals)

    def excess(self) -> csr_array:
        """What the listed cells hold beyond their row's rest."""
        cells = self.values - self.spread(self.rest), self.columns.astype(np.int32), self.starts.astype(np.int32)
        return csr_array(cells, shape=(len(self), self.width))

    def toarray(self) -> Floats:
        dense = np.repeat(self.rest[:, None], self.width, axis=1)
        dense[self.rows, self.columns] = self.values
        return dense

    @cached_property
    def _keys(self) -> Ints:
        return self.rows * self.width + self.columns


def with_mean(by_class: Floats | Flags) -> Floats:
    """A value of each class, followed by their mean, so that `REST` indexes that."""
    return np.append(by_class, by_class.mean()).astype(np.float32)


def entries(matrix: csr_array, rows: Ints, columns: Ints) -> Floats:
    """Index a sparse matrix like a dense one."""
    rows, columns = np.broadcast_arrays(rows, columns)
    found = matrix[rows.flatten(), columns.flatten()] if rows.size else np.zeros(0, matrix.dtype)
    return np.asarray(found).reshape(rows.shape)


def _starts(sizes: Ints) -> Ints:
    return np.concatenate([[0], np.cumsum(sizes)])
