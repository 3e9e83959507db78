"""Many strings in one array of bytes, and a hash table that numbers them (string interning)."""

import secrets
from collections.abc import Collection
from threading import Lock
from typing import NamedTuple

import numpy as np

from rubricator.core.arrays import Ints, with_room
from rubricator.core.arrays.compiled import I32, I64, U8, U32, U64, kernel, prefetch

PADDING = 16
_HEAD, _WORD = np.uint64(16), np.uint64(8)
# It differs between processes, so that no text can be written to fill one slot. No number depends on it.
_SCATTER = secrets.randbits(62) | 1 << 62 | 1
_SLOTS_PER_STRING = 4
_BLOCK = 512
_AHEAD = 8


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
        return Strings.split(joined.encode("utf-8", "surrogatepass"))

    @staticmethod
    def split(joined: bytes) -> "Strings":
        """Of strings with a zero after each."""
        data = np.frombuffer(joined + b"\1" * PADDING, np.uint8)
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
    """Open addressing with linear probing. A slot holds a string's number plus 1, or 0 if it is free.

    `heads` has two words for each value of a slot: the string's first sixteen bytes, or zeros after its end.
    """

    slots: U32
    heads: U64
    data: U8
    starts: U64
    ends: U64
    scatter: int


class StringTable:
    """Numbers strings in the order in which they are first added. Threads may share one.

    A string is never moved or removed, so finding takes no lock: it overlooks those that came after it began.
    """

    def __init__(self, room: int = 0) -> None:
        self._table, self._size = _empty_table(room, np.empty(PADDING, np.uint8)), 0
        # The kernel's own count, which is right even if Ctrl-C comes as it returns.
        self._filled = np.zeros(1, np.int64)
        self._adding = Lock()

    def __len__(self) -> int:
        return self._size

    @property
    def bytes(self) -> int:
        return int(self.strings.ends[-1]) if self._size else 0

    @property
    def strings(self) -> Strings:
        size, table = self._size, self._table
        return Strings(table.data, table.starts[:size], table.ends[:size])

    def add(self, strings: Strings) -> I32:
        """The number of each."""
        numbers, done = self.find(strings), 0
        if len(missing := np.flatnonzero(numbers < 0)):
            new, added = strings.take(missing), np.empty(len(missing), np.int32)
            with self._adding:
                while (done := _add(self._table, self._filled, new, done, added)) < new.size:
                    self._grow(int(new.ends[done] - new.starts[done]))
                self._size = int(self._filled[0])
            numbers[missing] = added
        return numbers

    def find(self, strings: Strings) -> I32:
        """The number of each, or -1."""
        numbers, (ones, twos) = np.empty(strings.size, np.int32), np.empty((2, _BLOCK), np.uint64)
        _find(self._size, self._table, strings, ones, twos, numbers)
        return numbers

    def _grow(self, length: int) -> None:
        self._size = size = int(self._filled[0])
        data = with_room(self._table.data, max(self.bytes + length + PADDING, 12 * len(self._table.starts)))
        if size < len(self._table.starts):
            self._table = self._table._replace(data=data)
        else:
            table = _empty_table(4 * size, np.empty_like(data))
            _add(table, np.zeros(1, np.int64), self.strings, 0, np.empty(size, np.int32))
            self._table = table


def _empty_table(room: int, data: U8) -> _Table:
    room = 1 << max(room - 1, 63).bit_length()
    heads, (starts, ends) = np.empty(2 * room + 2, np.uint64), np.empty((2, room), np.uint64)
    heads[:2] = 0
    return _Table(np.zeros(_SLOTS_PER_STRING * room, np.uint32), heads, data, starts, ends, _SCATTER)


@kernel
def _find(size: int, table: _Table, strings: Strings, ones: U64, twos: U64, numbers: I32) -> int:
    """Among the first `size` strings of the table. `ones` and `twos` are room for the heads of a block of strings."""
    for first in range(0, len(numbers), len(ones)):
        last = first + len(ones)
        block = Strings(strings.data, strings.starts[first:last], strings.ends[first:last])
        _find_block(size, table, block, ones, twos, numbers[first:last])
    return 0


def _find_block(size: int, table: _Table, strings: Strings, ones: U64, twos: U64, numbers: I32) -> None:
    """Nine words in ten are short and in their first slot.

    Each step towards it is a loop without a branch, so the processor hashes many at once, and fetches many slots.
    """
    data, starts, ends = strings
    for at in range(len(numbers)):
        ones[at], twos[at] = _eight_bytes(data, starts[at]), _eight_bytes(data, starts[at] + _WORD)
    for at in range(len(numbers)):
        length = ends[at] - starts[at]
        one, two = _first_bytes(ones[at], length), _first_bytes(twos[at], max(length, _WORD) - _WORD)
        ones[at], twos[at], numbers[at] = one, two, _first_slot(table, one, two)
    for at in range(len(numbers)):
        numbers[at] = min(table.slots[np.uint32(numbers[at])], size)
        prefetch(table.heads, 2 * numbers[at])
    for at in range(len(numbers)):
        held = np.uint32(numbers[at])
        differs = table.heads[2 * held] ^ ones[at] | table.heads[2 * held + 1] ^ twos[at]
        is_doubtful = (differs != 0) & (held != 0) | (ends[at] - starts[at] >= _HEAD)
        numbers[at] = _look_up(size, table, data, starts[at], ends[at])[0] if is_doubtful else held - 1


@kernel
def _add(table: _Table, size: I64, strings: Strings, first: int, numbers: I32) -> int:
    """From the `first` string on. Gives where room ran out."""
    for at in range(first, len(numbers)):
        ahead = min(at + _AHEAD, len(numbers) - 1)
        one, two = _head(strings.data, strings.starts[ahead], strings.ends[ahead])
        prefetch(table.slots, _first_slot(table, one, two))
        start, end = strings.starts[at], strings.ends[at]
        numbers[at], slot = _look_up(size[0], table, strings.data, start, end)
        if numbers[at] < 0:
            if not _append(table, size[0], strings.data, start, end):
                return at
            numbers[at] = size[0]
            size[0] = table.slots[slot] = size[0] + 1
    return len(numbers)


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


def _look_up(size: int, table: _Table, data: U8, start: np.uint64, end: np.uint64) -> tuple[int, np.uint64]:
    """A string's number and its slot, or else -1 and the free slot where it belongs."""
    one, two = _head(data, start, end)
    rest, at = two, start + _HEAD
    while at < end:
        rest = (rest ^ rest >> np.uint64(29)) * np.uint64(table.scatter) + _word(data, at, end)
        at += _WORD
    slot = _first_slot(table, one, rest)
    while True:
        held = table.slots[slot]
        if held == 0 or held > size:
            return -1, slot
        # No string holds a zero, so a short one is known by its head.
        same_head = table.heads[2 * held] == one and table.heads[2 * held + 1] == two
        if same_head and (end - start < _HEAD or _same_rest(table, held - 1, data, start, end)):
            return held - 1, slot
        slot = slot + np.uint64(1) & np.uint64(len(table.slots) - 1)


def _first_slot(table: _Table, one: np.uint64, rest: np.uint64) -> np.uint64:
    scatter, half = np.uint64(table.scatter), np.uint64(32)
    code = one * scatter
    code = (code ^ code >> half ^ rest) * scatter
    return ((code ^ code >> half) * scatter) >> half & np.uint64(len(table.slots) - 1)


def _same_rest(table: _Table, number: int, data: U8, start: np.uint64, end: np.uint64) -> bool:
    own, own_end, offset = table.starts[number], table.ends[number], _HEAD
    same = own_end - own == end - start
    while same and start + offset < end:
        same = _word(table.data, own + offset, own_end) == _word(data, start + offset, end)
        offset += _WORD
    return bool(same)


def _append(table: _Table, number: int, data: U8, start: np.uint64, end: np.uint64) -> bool:
    """Store a string, if there is room."""
    to = table.ends[number - 1] if number else np.uint64(0)
    if number == len(table.starts) or np.int64(to + end - start) + PADDING > len(table.data):
        return False
    for offset in range(np.uint64(0), max(end - start, _HEAD)):
        table.data[to + offset] = data[start + offset]
    table.heads[2 * number + 2], table.heads[2 * number + 3] = _head(data, start, end)
    table.starts[number], table.ends[number] = to, to + end - start
    return True


def _head(data: U8, start: np.uint64, end: np.uint64) -> tuple[np.uint64, np.uint64]:
    return _word(data, start, end), _word(data, start + _WORD, max(end, start + _WORD))


def _word(data: U8, start: np.uint64, end: np.uint64) -> np.uint64:
    """Up to eight bytes as one number."""
    return _first_bytes(_eight_bytes(data, start), end - start)


def _eight_bytes(data: U8, start: np.uint64) -> np.uint64:
    """The compiler makes a single load of them."""
    word = np.uint64(0)
    for offset in range(8):
        word |= np.uint64(data[start + np.uint64(offset)]) << np.uint64(8 * offset)
    return word


def _first_bytes(word: np.uint64, count: np.uint64) -> np.uint64:
    half = np.uint64(4) * min(count, _WORD)
    return word & ((np.uint64(1) << half << half) - np.uint64(1))
