"""A hash table of 64-bit keys, for compiled loops and for whole arrays."""

from typing import NamedTuple

import numpy as np

from rubricator.core.arrays import Ints
from rubricator.core.arrays.compiled import I32, I64, U32, kernel, prefetch

_SCATTER = np.uint64(0x9E3779B97F4A7C15)
_AHEAD = 16


class KeyTable(NamedTuple):
    """Numbers distinct keys by their places. Open addressing with linear probing: a slot holds a place plus 1."""

    keys: I64
    slots: U32

    @staticmethod
    def of(keys: Ints) -> "KeyTable":
        if keys.ndim != 1:
            raise ValueError("the keys of a table are a flat array")
        table = KeyTable(np.ascontiguousarray(keys, np.int64), np.zeros(1 << (3 * len(keys)).bit_length(), np.uint32))
        _fill(table)
        return table

    def places(self, wanted: Ints) -> I32:
        """The place of each key, or -1."""
        found = np.empty(wanted.shape, np.int32)
        _places(self, np.ascontiguousarray(wanted, np.int64), found)
        return found


def place_of(table: KeyTable, key: int) -> int:
    """For kernels: the place of one key, or -1."""
    place: int = table.slots[_slot(table, key)] - 1
    return place


def expect(table: KeyTable, key: int) -> None:
    """For kernels: begin to fetch what `place_of` will read first."""
    prefetch(table.slots, _first_slot(table, key))


def expect_key(table: KeyTable, key: int) -> None:
    """For kernels, a while after `expect`: begin to fetch what `place_of` will read next."""
    prefetch(table.keys, table.slots[_first_slot(table, key)] - 1)


@kernel
def _fill(table: KeyTable) -> int:
    for place in range(len(table.keys)):
        table.slots[_slot(table, table.keys[place])] = place + 1
    return 0


@kernel
def _places(table: KeyTable, wanted: I64, found: I32) -> int:
    for at in range(len(wanted)):
        expect(table, wanted[min(at + _AHEAD, len(wanted) - 1)])
        found[at] = place_of(table, wanted[at])
    return 0


def _slot(table: KeyTable, key: int) -> np.uint64:
    slot = _first_slot(table, key)
    while table.slots[slot] != 0 and table.keys[table.slots[slot] - 1] != key:
        slot = slot + np.uint64(1) & np.uint64(len(table.slots) - 1)
    return slot


def _first_slot(table: KeyTable, key: int) -> np.uint64:
    code = np.uint64(key) * _SCATTER
    return ((code ^ code >> np.uint64(32)) * _SCATTER) >> np.uint64(32) & np.uint64(len(table.slots) - 1)
