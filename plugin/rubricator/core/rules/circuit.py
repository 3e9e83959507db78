"""Evaluates AND, OR and NOT for all rules and documents at once."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Ints
from rubricator.core.rules.expressions import AllOf, Expression, Leaf


def incidence(rows: Ints, columns: Ints, shape: tuple[int, int]) -> csr_array:
    """A matrix that is true at the given cells."""
    return csr_array((np.ones(len(rows), dtype=bool), (rows, columns)), shape=shape)


class Circuit:
    """Every distinct expression is a node that holds when its wanted parts, less its unwanted ones, reach a threshold.

    So each level of nesting costs one sparse product, however many rules there are.
    """

    def __init__(self, expressions: Sequence[Expression]) -> None:
        self._nodes: dict[Expression, int] = {}
        self._levels: list[int] = []
        self._needed: list[int] = []
        self._wires: list[tuple[int, int, int]] = []
        roots = np.array([self._add(expression) for expression in expressions], dtype=np.int64)
        self.leaves = {node: number for node, number in self._nodes.items() if isinstance(node, Leaf)}
        size = len(self._nodes)
        self._thresholds = np.array(self._needed, dtype=np.int32)
        self._outputs = incidence(roots, np.arange(len(roots)), (size, len(roots)))
        parts, wholes, signs = np.array(self._wires, dtype=np.int32).reshape(-1, 3).T
        levels = np.array(self._levels, dtype=np.int32)[wholes]
        self._layers = [
            csr_array((signs[at], (parts[at], wholes[at])), shape=(size, size))
            for at in (levels == level for level in np.unique(levels))
        ]

    def evaluate(self, document_count: int, documents: Ints, leaves: Ints) -> csr_array:
        """Documents by expressions, from the pairs of a document and a leaf's number that were found."""
        holding = incidence(documents, leaves, (document_count, len(self._nodes)))
        for layer in self._layers:
            sums = (holding @ layer).tocoo()
            reached = sums.data >= self._thresholds[sums.col]
            holding = holding + incidence(sums.row[reached], sums.col[reached], holding.shape)
        matched: csr_array = holding @ self._outputs
        matched.sort_indices()
        return matched

    def _add(self, expression: Expression) -> int:
        if expression in self._nodes:
            return self._nodes[expression]
        wanted = [] if isinstance(expression, Leaf) else list(map(self._add, expression.wanted))
        unwanted = list(map(self._add, expression.unwanted)) if isinstance(expression, AllOf) else []
        node = self._nodes[expression] = len(self._nodes)
        self._levels.append(1 + max((self._levels[part] for part in wanted + unwanted), default=-1))
        self._needed.append(len(wanted) if isinstance(expression, AllOf) else 1)
        self._wires += [(part, node, 1) for part in wanted] + [(part, node, -1) for part in unwanted]
        return node
