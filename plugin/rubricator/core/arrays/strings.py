"""Many strings in one array of bytes, and a hash table that numbers them (string interning)."""

import secrets
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from rubricator.core.arrays import Ints, with_room
from rubricator.core.arrays.compiled import I32, I64, U8, U32, U64, kernel

PADDING = 8
# It differs between processes, so that no text can be written to fill one slot. No number depends on it.
_SCATTER = secrets.randbits(62) | 1 << 62 | 1
_SLOTS_PER_STRING = 4


class Strings(NamedTuple):
    """String `n` is the UTF-8 `data[starts[n]:ends[n]]`. None holds a zero byte, and `PADDING` follows the last."""

    data: U8
    starts: U64
    ends: U64

    @staticmethod
    def of(strings: Collection[str]) -> "Strings":
        joined = "\0".join([*strings, ""])
        if joined.count("\0") > len(strings):
            return Strings.of([string.replace("\0", "\ufffd") for string in strings])
        data = np.frombuffer(joined.encode("utf-8", "surrogatepass") + b"\1" * PADDING, np.uint8)
        bounds = np.append(0, np.flatnonzero(data == 0) + 1).view(np.uint64)
        return Strings(data, bounds[:-1], bounds[1:] - 1)

    @property
    def size(self) -> int:
        return len(self.starts)

    def take(self, chosen: Ints) -> "Strings":
        return Strings(self.data, self.starts.take(chosen), self.ends.take(chosen))

    def joined(self) -> U8:
        """End to end, with a zero after each."""
        joined = np.empty(int((self.ends - self.starts).sum()) + self.size, np.uint8)
        _join(self, joined)
        return joined

    def tolist(self) -> list[str]:
        return str(self.joined().data, "utf-8", "surrogatepass").split("\0")[:-1]


class _Table(NamedTuple):
    """Open addressing with linear probing. A slot holds a string's number plus 1; `heads` are first eight bytes."""

    slots: U32
    heads: U64
    data: U8
    starts: U64
    ends: U64
    scatter: int


class StringTable:
    """Numbers strings in the order in which they are first added. Threads may `find` at once, but not `add`."""

    def __init__(self, room: int = 0) -> None:
        self._size = 0
        self._table = _empty_table(room, np.empty(0, np.uint8))

    def __len__(self) -> int:
        return self._size

    @property
    def bytes(self) -> int:
        return int(self._table.ends[self._size - 1]) if self._size else 0

    @property
    def strings(self) -> Strings:
        """Those added so far. Later additions leave them as they are."""
        return Strings(self._table.data, self._table.starts[: self._size], self._table.ends[: self._size])

    def add(self, strings: Strings) -> I32:
        """The number of each."""
        numbers, size, done = np.empty(strings.size, np.int32), np.array([self._size], np.int64), 0
        while (done := _add(self._table, size, strings, done, numbers)) < strings.size:
            self._size = int(size[0])
            self._grow(int(strings.ends[done] - strings.starts[done]))
        self._size = int(size[0])
        return numbers

    def find(self, strings: Strings) -> I32:
        """The number of each, or -1."""
        numbers = np.empty(strings.size, np.int32)
        _find(self._table, strings, numbers)
        return numbers

    def _grow(self, length: int) -> None:
        data = with_room(self._table.data, max(self.bytes + length + PADDING, 16 * len(self._table.heads)))
        if self._size < len(self._table.heads):
            self._table = self._table._replace(data=data)
        else:
            table = _empty_table(4 * self._size, np.empty_like(data))
            _add(table, np.zeros(1, np.int64), self.strings, 0, np.empty(self._size, np.int32))
            self._table = table


def _empty_table(room: int, data: U8) -> _Table:
    room = 1 << max(room - 1, 63).bit_length()
    heads, starts, ends = np.empty((3, room), np.uint64)
    return _Table(np.zeros(_SLOTS_PER_STRING * room, np.uint32), heads, data, starts, ends, _SCATTER)


@kernel
def _add(table: _Table, size: I64, strings: Strings, first: int, numbers: I32) -> int:
    """From the `first` string on, until there is no room. Gives the place at which it stopped."""
    count = size[0]
    for at in range(max(first, 0), len(numbers)):
        start, end = strings.starts[at], strings.ends[at]
        slot = _slot(table, strings.data, start, end)
        if table.slots[slot] == 0:
            to = table.ends[count - 1] if count else np.uint64(0)
            if count == len(table.heads) or np.int64(to + end - start) + PADDING > len(table.data):
                size[0] = count
                return at
            for offset in range(np.uint64(0), end - start):
                table.data[to + offset] = strings.data[start + offset]
            table.heads[count] = _word(strings.data, start, end)
            table.starts[count], table.ends[count] = to, to + end - start
            count += 1
            table.slots[slot] = count
        numbers[at] = table.slots[slot] - 1
    size[0] = count
    return len(numbers)


@kernel
def _find(table: _Table, strings: Strings, numbers: I32) -> int:
    for at in range(len(numbers)):
        numbers[at] = np.int64(table.slots[_slot(table, strings.data, strings.starts[at], strings.ends[at])]) - 1
    return 0


@kernel
def _join(strings: Strings, joined: U8) -> int:
    to = 0
    for number in range(len(strings.starts)):
        for at in range(strings.starts[number], strings.ends[number]):
            joined[to] = strings.data[at]
            to += 1
        joined[to] = 0
        to += 1
    return 0


def _slot(table: _Table, data: U8, start: np.uint64, end: np.uint64) -> np.uint64:
    """The slot that holds a string, or else the free one where it belongs."""
    eight, scatter, mask = np.uint64(8), np.uint64(table.scatter), np.uint64(len(table.slots) - 1)
    head = _word(data, start, end)
    code, at = head * scatter, start + eight
    while at < end:
        code = (code ^ code >> np.uint64(29) ^ _word(data, at, end)) * scatter
        at += eight
    slot = ((code ^ code >> np.uint64(32)) * scatter) >> np.uint64(32) & mask
    while table.slots[slot] != 0:
        number = np.uint64(table.slots[slot] - 1)
        # No string holds a zero, so one of under eight bytes is known by its head.
        if table.heads[number] == head and (end - start < eight or _same_rest(table, number, data, start, end)):
            break
        slot = slot + np.uint64(1) & mask
    return slot


def _same_rest(table: _Table, number: np.uint64, data: U8, start: np.uint64, end: np.uint64) -> bool:
    own, own_end, offset = table.starts[number], table.ends[number], np.uint64(8)
    same = own_end - own == end - start
    while same and start + offset < end:
        same = _word(table.data, own + offset, own_end) == _word(data, start + offset, end)
        offset += np.uint64(8)
    return bool(same)


def _word(data: U8, start: np.uint64, end: np.uint64) -> np.uint64:
    """Up to eight bytes as one number. The compiler makes a single load of them."""
    word = np.uint64(0)
    for offset in range(8):
        word |= np.uint64(data[start + np.uint64(offset)]) << np.uint64(8 * offset)
    half = np.uint64(4) * min(end - start, np.uint64(8))
    return word & ((np.uint64(1) << half << half) - np.uint64(1))
