"""A threshold circuit, which evaluates AND, OR and NOT for all rules and documents at once."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays.sparse import incidence
from rubricator.core.rules.expressions import AllOf, Expression, Leaf


class Circuit:
    """Every distinct expression is a node that holds when its wanted parts, less its unwanted ones, reach a threshold.

    So each level of nesting costs one sparse product, however many rules there are.
    """

    def __init__(self, expressions: Sequence[Expression | None]) -> None:
        """None stands for an expression that never holds."""
        self._nodes: dict[Expression, int] = {}
        self._levels: list[int] = []
        self._needed: list[int] = []
        self._wires: list[tuple[int, int, int]] = []
        present = [(self._add(each), number) for number, each in enumerate(expressions) if each]
        roots, columns = np.array(present, dtype=np.int32).reshape(-1, 2).T
        self.leaves = {node: number for node, number in self._nodes.items() if isinstance(node, Leaf)}
        size = len(self._nodes)
        self._thresholds = np.array(self._needed, dtype=np.int32)
        self._outputs = incidence(roots, columns, (size, len(expressions)))
        parts, wholes, signs = np.array(self._wires, dtype=np.int32).reshape(-1, 3).T
        levels = np.array(self._levels, dtype=np.int32)[wholes]
        self._layers = [
            csr_array((signs[at], (parts[at], wholes[at])), shape=(size, size))
            for at in (levels == level for level in np.unique(levels))
        ]

    def __len__(self) -> int:
        return len(self._nodes)

    def evaluate(self, holding: csr_array) -> csr_array:
        """Documents by expressions, from documents by nodes with the leaves that were found."""
        for layer in self._layers:
            sums = holding @ layer
            reached = sums.data >= self._thresholds[sums.indices]
            holding = holding + csr_array((reached, sums.indices, sums.indptr), shape=holding.shape)
        # Going through columns sorts each row in linear time.
        return csr_array(holding @ self._outputs).tocsc().tocsr()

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
