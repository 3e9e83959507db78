"""Character n-grams, hashed. They let a new form or compound borrow from the known words."""

from collections.abc import Sequence

import numpy as np

from rubricator.core.arrays import Ints

_LENGTHS = (3, 4, 5)
_PRIME = 0x100000001B3


def char_ngrams(terms: Sequence[str]) -> tuple[Ints, Ints]:
    """Each run of 3 to 5 letters, counting the spaces around a term: the term's number, and the run's 64-bit hash."""
    text = "".join(f" {term} " for term in terms)
    letters = np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.int64)
    owners = np.repeat(np.arange(len(terms)), np.fromiter(map(len, terms), np.int64, len(terms)) + 2)
    hashes = np.zeros((len(letters), len(_LENGTHS)), np.int64)
    whole = np.zeros(hashes.shape, dtype=bool)
    running = letters
    for length in range(2, max(_LENGTHS) + 1):
        running = running[:-1] * _PRIME + letters[length - 1 :]
        if length in _LENGTHS:
            hashes[: len(running), _LENGTHS.index(length)] = running
            whole[: len(running), _LENGTHS.index(length)] = owners[: len(running)] == owners[length - 1 :]
    return np.repeat(owners, whole.sum(axis=1)), hashes[whole]
