"""The pre-tokenizer: it cuts UTF-8 bytes into chunks and numbers them, without a Python object for any word."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rubricator.core.arrays.compiled import I32, I64, U8, U64, kernel
from rubricator.core.arrays.strings import PADDING, Strings, StringTable

_CHARACTERS_AT_ONCE = 65_536
"""So that all the work on them stays in the processor's cache."""


@dataclass(frozen=True, slots=True, eq=False)
class Chunks:
    """What stands between spaces and ASCII punctuation. Text `t` has the chunks `numbers[bounds[t]:bounds[t + 1]]`."""

    distinct: Strings
    numbers: I32
    bounds: I64


def cut(texts: Iterable[str]) -> Chunks:
    """ASCII letters are lowered. All else waits until each distinct chunk is looked at."""
    texts = list(texts)
    ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)))
    table = StringTable(min(int(ends[-1]) // 64, 65_536) if texts else 0)
    numbers, bounds = [np.zeros(0, np.int32)], np.zeros(len(texts) + 1, np.int64)
    pieces = [0, *(np.flatnonzero(np.diff(ends // _CHARACTERS_AT_ONCE)) + 1).tolist(), len(texts)]
    for first, last in pairwise(pieces):
        encoded = [text.encode("utf-8", "replace") for text in texts[first:last]]
        lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
        data = np.frombuffer(bytearray(b" ").join([*encoded, bytes(PADDING)]), np.uint8)
        edges = np.empty((2, len(data) // 2 + 1), np.uint64)
        count = _split(data, lengths, edges.ravel(), bounds[first : last + 1])
        numbers.append(table.add(Strings(data, edges[0, :count], edges[1, :count])))
    return Chunks(table.strings, np.concatenate(numbers), bounds)


@kernel
def _split(data: U8, lengths: I64, edges: U64, bounds: I64) -> int:
    """Lower and blank `data` in place. The first half of `edges` gets the chunks' starts, and the second their ends."""
    for at in range(len(data)):
        byte, lower = data[at], np.uint8(data[at] | 32)
        kept = (byte > 127) | (np.uint8(byte - ord("0")) < 10) | (byte == ord("'"))
        data[at] = lower if np.uint8(lower - ord("a")) < 26 else byte if kept else np.uint8(0)
    half, count, start = np.uint64(len(edges) // 2), np.uint64(0), np.uint64(0)
    for text in range(len(lengths)):
        end, begun = start + np.uint64(lengths[text] + 1), start
        # Every byte writes a chunk, but only a chunk's end keeps it: a branch here would be mispredicted at each word.
        for place in range(start, end):
            edges[count], edges[half + count] = begun, place
            blank = np.uint64(data[place] == 0)
            count += blank & np.uint64(begun != place)
            begun = max(begun, blank * (place + np.uint64(1)))
        bounds[text + 1], start = bounds[0] + np.int64(count), end
    return np.int64(count)  # type: ignore[return-value]
