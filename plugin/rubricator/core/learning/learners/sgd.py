"""Stochastic gradient descent on sparse weights: the compiled inner loop of softmax regression."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats, Ints

_Rows = tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.float32]]
_SMALLEST_GRADIENT = 0.004
_NEGLIGIBLE_LOG_ODDS = -11


def descend(
    weights: csr_array,
    vectors: csr_array,
    truth: csr_array,
    shares: csr_array,
    order: Ints,
    rates: Floats,
    margin: float,
) -> None:
    """Change `weights` (features by nodes) in place, by one step for each example in `order`."""
    matrices = [_rows(matrix) for matrix in (weights, vectors, truth, shares)]
    # In pieces, so that Ctrl-C is heard.
    for start in range(0, len(order), 5000):
        piece = slice(start, start + 5000)
        _steps(*matrices, weights.shape[1], order[piece], rates[piece].astype(np.float32), margin)


def _rows(matrix: csr_array) -> _Rows:
    # Unsigned indices spare the compiled code a test for negative ones at every access.
    starts, columns = (part.astype(np.int32, copy=False).view(np.uint32) for part in (matrix.indptr, matrix.indices))
    return starts, columns, matrix.data


def _compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    try:
        compiled: Callable[..., Any] = numba.njit(function, fastmath=True, nogil=True, cache=True)
    except RuntimeError:  # Nowhere to keep the compiled code, as in a read-only container.
        compiled = numba.njit(function, fastmath=True, nogil=True)
    return compiled


@_compiled
def _steps(
    weights: _Rows, vectors: _Rows, truth: _Rows, shares: _Rows, nodes: int, order: Ints, rates: Floats, margin: float
) -> None:
    at_nodes = np.zeros(nodes, np.float32)
    at_classes = np.zeros(len(shares[0]) - 1, np.float32)
    moving = np.zeros(nodes, np.uint32)
    for step in range(len(order)):
        row = order[step]
        features = vectors[1][vectors[0][row] : vectors[0][row + 1]]
        values = vectors[2][vectors[0][row] : vectors[0][row + 1]]
        _score(weights, features, values, at_nodes)
        _errors(at_nodes, shares, truth[1][truth[0][row] : truth[0][row + 1]], margin, at_classes)
        count = _gradient(at_classes, shares, at_nodes, moving)
        if count:
            _update(weights, features, values, rates[step], at_nodes, moving[:count])


@_compiled
def _score(weights: _Rows, features: Ints, values: Floats, scores: Floats) -> None:
    starts, columns, data = weights
    for node in range(len(scores)):
        scores[node] = 0
    for at in range(len(features)):
        start, end, value = starts[features[at]], starts[features[at] + 1], values[at]
        if end - start == len(scores):
            row = data[start:end]
            for node in range(len(scores)):
                scores[node] += value * row[node]
        else:
            for entry in range(start, end):
                scores[columns[entry]] += value * data[entry]


@_compiled
def _errors(scores: Floats, shares: _Rows, true_classes: Ints, margin: float, errors: Floats) -> None:
    """Each class's probability less its target. The true classes start `margin` behind (Gimpel and Smith, 2010)."""
    starts, nodes, parts = shares
    for column in range(len(errors)):
        score = np.float32(0)
        for entry in range(starts[column], starts[column + 1]):
            score += parts[entry] * scores[nodes[entry]]
        errors[column] = score
    for column in true_classes:
        errors[column] -= margin
    best, total = errors[0], 0.0
    for column in range(len(errors)):
        best = max(best, errors[column])
    for column in range(len(errors)):
        errors[column] = np.exp(errors[column] - best) if errors[column] - best > _NEGLIGIBLE_LOG_ODDS else 0
        total += errors[column]
    for column in range(len(errors)):
        errors[column] /= total
    for column in true_classes:
        errors[column] -= 1 / len(true_classes)


@_compiled
def _gradient(errors: Floats, shares: _Rows, gradient: Floats, moving: Ints) -> int:
    """Pass the errors up to the nodes, and list the few nodes that are worth moving."""
    starts, nodes, parts = shares
    for node in range(len(gradient)):
        gradient[node] = 0
    for column in range(len(errors)):
        if errors[column] != 0:
            for entry in range(starts[column], starts[column + 1]):
                gradient[nodes[entry]] += parts[entry] * errors[column]
    count = 0
    for node in range(len(gradient)):
        if abs(gradient[node]) >= _SMALLEST_GRADIENT:
            moving[count] = node
            count += 1
        else:
            gradient[node] = 0
    return count


@_compiled
def _update(weights: _Rows, features: Ints, values: Floats, rate: float, gradient: Floats, moving: Ints) -> None:
    starts, columns, data = weights
    for at in range(len(features)):
        start, end, size = starts[features[at]], starts[features[at] + 1], rate * values[at]
        if end - start < len(gradient):
            for entry in range(start, end):
                data[entry] -= size * gradient[columns[entry]]
        elif len(moving) * 12 < len(gradient):
            for node in moving:
                data[start + node] -= size * gradient[node]
        else:
            row = data[start:end]
            for node in range(len(gradient)):
                row[node] -= size * gradient[node]
