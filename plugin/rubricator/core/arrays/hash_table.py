"""A hash table that a whole array of keys is looked up in at once."""

import numpy as np

from rubricator.core.arrays import Ints

_SCATTER = np.uint64(0x9E3779B97F4A7C15)


class KeyTable:
    """Numbers distinct 64-bit keys by their places. Several times as fast as a binary search for each."""

    def __init__(self, keys: Ints) -> None:
        bits = (4 * len(keys) + 1).bit_length()
        self._shift = np.uint64(64 - bits)
        self._keys = np.append(keys, 0)
        # Linear probing, laid out at once: in the order of their slots, each key takes the first free one.
        order = np.argsort(self._slots(keys), kind="stable")
        ranks = np.arange(len(keys))
        taken = np.maximum.accumulate(self._slots(keys)[order] - ranks) + ranks
        self._table = np.full(max(2**bits, taken.max(initial=0) + 1) + 1, -1, np.int32)
        self._table[taken] = order

    def places(self, wanted: Ints) -> Ints:
        """The place of each key, or -1."""
        slots = self._slots(wanted)
        found = self._table.take(slots)
        waiting = np.flatnonzero((found >= 0) & (self._keys.take(found) != wanted))
        while len(waiting):
            slots[waiting] += 1
            found[waiting] = tried = self._table.take(slots[waiting])
            waiting = waiting[(tried >= 0) & (self._keys.take(tried) != wanted[waiting])]
        return found

    def _slots(self, keys: Ints) -> Ints:
        return ((keys.view(np.uint64) * _SCATTER) >> self._shift).view(np.int64)
