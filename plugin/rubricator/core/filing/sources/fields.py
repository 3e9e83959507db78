"""Structured fields as a source of scores: categorical naive Bayes on their values, weighed field by field."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.arrays.shortlists import REST, Shortlists, entries
from rubricator.core.arrays.sparse import divide_rows, keep, marks, rows_of, with_data
from rubricator.core.documents import Document, Value, field_values
from rubricator.core.learning.hierarchy import Tree
from rubricator.core.learning.logistic import Priors, Weights
from rubricator.core.values import as_code, as_number

_SMOOTHING = 1.0
_MOST_CLASSES, _MOST_LISTED = 200, 16
_LONGEST_CODE = 200
_TELLING_SHARE = 0.8
_PRIORS = {"class": (0.5, 0.4), "parent": (0.1, 0.2)}


def _code(value: Value) -> str | None:
    return as_code(value)[:_LONGEST_CODE]


def _magnitude(value: Value) -> str | None:
    """A number's third of a decade, so that prices which are near each other count as one."""
    number = as_number(value)
    return f"{'-' * (number < 0)}{math.floor(3 * math.log10(abs(number)))}" if number else None


READINGS: Mapping[str, Callable[[Value], str | None]] = {"value": _code, "magnitude": _magnitude}


@dataclass(frozen=True, eq=False)
class ValueCounts:
    """The examples of each class that have each of the `features`, which are one `reading` of a field's values."""

    path: str
    reading: str
    features: Sequence[str]
    counts: csr_array

    @classmethod
    def fit(cls, path: str, reading: str, documents: Sequence[Document], truth: csr_array) -> "ValueCounts":
        held = [_features(each, path, reading) for each in documents]
        numbers = {feature: number for number, feature in enumerate(sorted(set(chain.from_iterable(held))))}
        counts = csr_array(marks([[numbers[each] for each in own] for own in held], len(numbers)).T @ truth).tocsr()
        counts.sort_indices()
        return cls(path, reading, list(numbers), counts)

    def shares(self, documents: Sequence[Document]) -> csr_array:
        """Documents by features. The known ones of a document add up to 1."""
        numbers, held = self._numbers, (_features(each, self.path, self.reading) for each in documents)
        known = marks([[numbers[each] for each in own if each in numbers] for own in held], len(numbers))
        return divide_rows(known, np.maximum(np.diff(known.indptr), 1).astype(np.float32))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {feature: number for number, feature in enumerate(self.features)}


@dataclass(frozen=True, slots=True, eq=False)
class FieldScores:
    """For each field and reading, how much likelier a document's values make each class, and each parent, as a log."""

    source: "FieldSource"
    classes: Sequence[csr_array]
    parents: Sequence[csr_array]
    purity: Sequence[csr_array]

    @property
    def priors(self) -> Priors:
        names = (f"{table.reading} of {table.path}" for table in self.source.tables)
        return {f"{name}, {level}": prior for name in names for level, prior in _PRIORS.items()}

    def cells(self) -> list[tuple[Ints, Ints]]:
        """The documents and classes that are worth listing."""
        return [(rows_of(best), best.indices) for best in (_highest(each, _MOST_LISTED) for each in self.classes)]

    def signals(self, classes: Ints, examples: Ints) -> Sequence[Floats]:
        rows, listed = np.arange(len(classes))[:, None], classes != REST
        return [signal * listed for signal in self._at(rows, np.where(listed, classes, 0))]

    def add_logits(self, logits: Shortlists, weights: Weights, examples: Ints) -> None:
        for signal, weight in zip(self._at(logits.rows, logits.columns), weights, strict=True):
            logits.values[:] += np.float32(weight) * signal

    def by_field(self, classes: Ints, weights: Weights) -> dict[str, Floats]:
        """What each field adds to the logits of some classes, for a batch of one document."""
        added = np.array(weights)[:, None] * np.array(self._at(np.zeros_like(classes), classes))
        paths = np.repeat([table.path for table in self.source.tables], len(_PRIORS))
        return {path: added[paths == path].sum(axis=0) for path in dict.fromkeys(paths.tolist())}

    def vouch_for(self, classes: Ints) -> Flags:
        """Whether a document has a value that examples of one class nearly alone have."""
        rows = np.arange(len(classes))
        return np.asarray(np.any([entries(each, rows, classes) >= _TELLING_SHARE for each in self.purity], axis=0))

    def _at(self, rows: Ints, classes: Ints) -> list[Floats]:
        parents = self.source.parents[classes]
        pairs = zip(self.classes, self.parents, strict=True)
        return [found for own, above in pairs for found in (entries(own, rows, classes), entries(above, rows, parents))]


@dataclass(frozen=True, eq=False)
class FieldSource:
    tree: Tree
    tables: Sequence[ValueCounts]

    @classmethod
    def fit(cls, tree: Tree, paths: Iterable[str], documents: Sequence[Document], truth: csr_array) -> "FieldSource":
        return cls(tree, [ValueCounts.fit(path, each, documents, truth) for path in paths for each in READINGS])

    def score(self, documents: Sequence[Document]) -> FieldScores:
        shares = [table.shares(documents) for table in self.tables]
        scores = (
            [csr_array(own @ each) for each in weights] for own, weights in zip(shares, self._weights, strict=True)
        )
        return FieldScores(self, *zip(*scores, strict=True))

    @cached_property
    def parents(self) -> Ints:
        """The node above each class's leaf. A class at the top stands for itself."""
        above = self.tree.parents[self.tree.leaves, 0]
        return np.where(above >= 0, above, self.tree.leaves)

    @cached_property
    def _weights(self) -> list[tuple[csr_array, csr_array, csr_array]]:
        upwards = marks([[parent] for parent in self.parents.tolist()], len(self.tree))
        return [(_lift(t.counts), _lift(csr_array(t.counts @ upwards)), _purity(t.counts)) for t in self.tables]


def _features(document: Document, path: str, reading: str) -> set[str]:
    return set(filter(None, map(READINGS[reading], field_values(document.source, path))))


def _lift(counts: csr_array) -> csr_array:
    """The log of P(class | value) / P(class), with Dirichlet smoothing, above that of a class never seen with it."""
    usual = counts.sum(axis=0) / max(counts.sum(), 1)
    kept = _highest(counts, _MOST_CLASSES)
    return with_data(kept, np.log1p(kept.data / (_SMOOTHING * usual[kept.indices])))


def _purity(counts: csr_array) -> csr_array:
    return _highest(divide_rows(counts, counts.sum(axis=1) + 1), 1)


def _highest(matrix: csr_array, count: int) -> csr_array:
    """No more than so many entries of each row, even where many are equal."""
    rows, ranks = rows_of(matrix), np.zeros(matrix.nnz, np.int64)
    ranks[np.lexsort((matrix.indices, -matrix.data, rows))] = np.arange(matrix.nnz) - matrix.indptr[rows]
    return keep(matrix, ranks < count)
