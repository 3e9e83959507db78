"""The pre-tokenizer: it cuts UTF-8 bytes into chunks and numbers them, without a Python object for any word."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from rubricator.core.arrays.compiled import I64, U8, U64, kernel
from rubricator.core.arrays.strings import PADDING, Strings

_CHARACTERS_AT_ONCE = 120_000
"""So that all the work on them stays in the processor's cache."""
_BLOCK, _BITS_AT_ONCE = 64, 14
_ONE, _LOW_BITS, _GATHER = map(np.uint64, (1, 0x7F7F7F7F7F7F7F7F, 0x0002040810204081))


def cut(texts: Iterable[str]) -> Iterator[tuple[Strings, I64]]:
    """A few texts at a time: their chunks in order, and how many each has. ASCII letters lose their case."""
    texts = list(texts)
    ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)))
    pieces = [0, *(np.flatnonzero(np.diff(ends // _CHARACTERS_AT_ONCE)) + 1).tolist(), len(texts)]
    for first, last in pairwise(pieces):
        encoded = [text.encode("utf-8", "replace") for text in texts[first:last]]
        data = np.frombuffer(bytearray(b" ").join([*encoded, bytes(_BLOCK + PADDING)]), np.uint8)
        starts, stops = np.empty((2, len(data) // 2 + _BITS_AT_ONCE), np.uint64)
        count = _split(data, data[: len(data) // _BLOCK * _BLOCK].view(np.uint64), starts, stops)
        text_ends = np.cumsum(np.fromiter(map(len, [b"", *encoded]), np.uint64, len(encoded) + 1) + _ONE) - _ONE
        yield Strings(data, starts[:count], stops[:count]), np.diff(np.searchsorted(starts[:count], text_ends))


@kernel
def _split(data: U8, words: U64, starts: U64, ends: U64) -> int:
    """Lower and blank `data` in place, and count the chunks. `words` are the same bytes, in whole blocks.

    A block becomes one bit for each byte, so that the work follows the chunks (Langdale and Lemire's simdjson).
    """
    for at in range(len(data)):
        byte, lower = data[at], np.uint8(data[at] | 32)
        kept = (byte > 127) | (np.uint8(byte - ord("0")) < 10) | (byte == ord("'"))
        data[at] = lower if np.uint8(lower - ord("a")) < 26 else byte if kept else np.uint8(0)
    begun = ended = 0
    carry = np.uint64(0)
    for block in range(len(words) // 8):
        inside = np.uint64(0)
        for at in range(8):
            word = words[8 * block + at]
            high_bits = ((word & _LOW_BITS) + _LOW_BITS | word) & ~_LOW_BITS
            inside |= high_bits * _GATHER >> np.uint64(56) << np.uint64(8 * at)
        after, carry = inside << _ONE | carry, inside >> np.uint64(63)
        begun = _list_bits(inside & ~after, block, starts, begun)
        ended = _list_bits(after & ~inside, block, ends, ended)
    return ended


def _list_bits(bits: np.uint64, block: int, places: U64, count: int) -> int:
    """It writes a few places too many, which the next block overwrites, so that most blocks take the same branches."""
    to, count = np.uint64(count), count + _count_bits(bits)
    while bits:
        for at in range(_BITS_AT_ONCE):
            places[to + np.uint64(at)] = _BLOCK * block + _count_bits(~bits & bits - _ONE)
            bits &= bits - _ONE
        to += np.uint64(_BITS_AT_ONCE)
    return count


def _count_bits(bits: np.uint64) -> int:
    """The compiler makes one instruction of this loop."""
    count = 0
    while bits:
        bits &= bits - _ONE
        count += 1
    return count
