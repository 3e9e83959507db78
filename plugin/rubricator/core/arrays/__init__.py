"""Array types, and the few operations on ragged data that NumPy lacks."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
_Number = TypeVar("_Number", bound=np.generic)


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Runs of consecutive numbers, end to end: starts 5, 9 and lengths 2, 3 give 5, 6, 9, 10, 11."""
    ends = np.cumsum(lengths)
    numbers: Ints = np.repeat(starts - ends + lengths, lengths) + np.arange(ends[-1] if len(ends) else 0)
    return numbers


def places(ordered: Ints, wanted: Ints) -> Ints:
    """Where each wanted number stands in a sorted array, or -1."""
    if not len(ordered):
        return np.full(wanted.shape, -1)
    at = np.minimum(np.searchsorted(ordered, wanted), len(ordered) - 1)
    return np.where(ordered[at] == wanted, at, -1)


def with_room(array: NDArray[_Number], size: int) -> NDArray[_Number]:
    """The array if it has that size, and else a copy with room to spare after it."""
    if len(array) >= size:
        return array
    longer = np.empty(max(size, 2 * len(array)), array.dtype)
    longer[: len(array)] = array
    return longer
