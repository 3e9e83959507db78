"""Operations on dense rows: unit vectors, cosines that no batch changes, and the softmax."""

import numpy as np

from rubricator.core.arrays import Floats

_GRID = 2048


def unit(vectors: Floats) -> Floats:
    lengths = np.sqrt((vectors * vectors).sum(axis=1, keepdims=True))
    return np.asarray(vectors / np.maximum(lengths, 1e-9), dtype=np.float32)


def on_grid(vectors: Floats, *, as_unit: bool = True) -> Floats:
    """Unit vectors, or vectors that are at most 2 long, in multiples of 2⁻¹¹.

    Every partial sum in the dot product of two such vectors fits single precision exactly. So a matrix product gives
    the same bits in whatever order it adds, and that order depends on the size of the batch.
    """
    lengths = 1 if as_unit else np.minimum(np.linalg.norm(vectors, axis=1, keepdims=True), 2)
    return np.asarray(np.round(unit(vectors) * lengths * _GRID) / _GRID, dtype=np.float16).astype(np.float32)


def softmax(logits: Floats) -> Floats:
    """Of each row, in place."""
    logits -= logits.max(axis=1, keepdims=True)
    # Numbers near the smallest float are very slow to work with.
    chances = np.exp(np.maximum(logits, -50, out=logits), out=logits)
    chances /= chances.sum(axis=1, keepdims=True)
    return chances
