"""The pre-tokenizer: it cuts UTF-8 bytes into chunks, without a Python object for every word."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubricator.core.arrays import Ints

# ASCII letters are lowered and ASCII punctuation is blanked. All else waits until each distinct chunk is looked at.
_COARSE = bytes(code if code > 127 or chr(code).isalnum() or chr(code) == "'" else 32 for code in range(256)).lower()
_LONGEST_KEYED = 32
_MASKS = np.array([256**size - 1 for size in range(9)], dtype=np.uint64)
_SCATTER = 0x9E3779B97F4A7C15
_BYTES_AT_ONCE = 8_000_000


@dataclass(frozen=True, slots=True, eq=False)
class Chunks:
    """What stands between spaces and ASCII punctuation. Text `t` has the chunks `numbers[bounds[t]:bounds[t + 1]]`.

    Only very long chunks may stand in `distinct` twice.
    """

    distinct: Sequence[bytes]
    numbers: Ints
    bounds: Ints


def cut(texts: Iterable[str]) -> Chunks:
    pieces = [_cut(piece) for piece in _pieces(texts)]
    if len(pieces) == 1:
        return pieces[0]
    distinct: dict[bytes, int] = defaultdict(count().__next__)
    numbers = [np.fromiter(map(distinct.__getitem__, piece.distinct), np.int32)[piece.numbers] for piece in pieces]
    lengths = np.concatenate([[0], *(np.diff(piece.bounds) for piece in pieces)])
    return Chunks(list(distinct), np.concatenate(numbers), np.cumsum(lengths))


def _pieces(texts: Iterable[str]) -> Iterator[list[bytes]]:
    piece: list[bytes] = []
    size = 0
    for text in texts:
        if size > _BYTES_AT_ONCE:
            yield piece
            piece, size = [], 0
        piece.append(text.encode("utf-8", "replace"))
        size += len(text)
    yield piece


def _cut(texts: list[bytes]) -> Chunks:
    joined = b" ".join([b"", *texts, bytes(_LONGEST_KEYED)]).translate(_COARSE)
    inside = np.frombuffer(joined, np.uint8) != ord(" ")
    edges = np.flatnonzero(inside[1:] != inside[:-1])
    edges += 1
    starts, lengths = edges[::2], edges[1::2]
    lengths -= starts

    delegates = _alike(_windows(joined, "<u8"), starts, lengths, _LONGEST_KEYED)
    numbers = np.arange(len(starts), dtype=np.int32)
    chosen = np.flatnonzero(delegates == numbers)
    numbers[chosen] = np.arange(len(chosen))
    text_starts = np.cumsum(np.fromiter(chain([-1], map(len, texts)), np.int64) + 1)
    distinct = _spell(joined, starts[chosen], lengths[chosen])
    return Chunks(distinct, numbers.take(delegates), np.searchsorted(starts, text_starts))


def _windows(joined: bytes, kind: str) -> NDArray[Any]:
    """The value that begins at each byte."""
    return np.ndarray(len(joined) - np.dtype(kind).itemsize + 1, kind, joined, strides=(1,))


def _spell(joined: bytes, starts: Ints, lengths: Ints) -> list[bytes]:
    letters = _windows(joined, "V16")[starts].view(np.uint8).reshape(-1, 16)
    letters *= np.tri(17, 16, -1, dtype=np.uint8).take(lengths, axis=0, mode="clip")
    spelled: list[bytes] = letters.view("S16").ravel().tolist()
    long = np.flatnonzero(lengths > 16)
    for at, start, size in zip(long.tolist(), starts[long].tolist(), lengths[long].tolist(), strict=True):
        spelled[at] = joined[start : start + size]
    return spelled


def _alike(windows: NDArray[np.uint64], starts: Ints, lengths: Ints, reach: int) -> Ints:
    """For each chunk, the place of an equal one that stands for it. One longer than `reach` stands for itself."""
    if not reach or not len(starts):
        return np.arange(len(starts))
    keys = windows[starts]
    keys &= _MASKS.take(lengths, mode="clip")
    # Up to eight bytes are their own key. More are numbered by head and rest, behind a zero, which begins no chunk.
    long = np.flatnonzero(lengths > 8)
    rests = _alike(windows, starts[long] + 8, lengths[long] - 8, reach - 8)
    keys[long] = _delegates(keys[long]).astype(np.uint64) << np.uint64(36) | rests.astype(np.uint64) << np.uint64(8)
    return _delegates(keys)


def _delegates(keys: NDArray[np.uint64]) -> Ints:
    """For each key, the place of one equal key that stands for them all.

    All keys write their place into a hash table. Those that read back the place of a different key try again.
    """
    delegates = np.empty(len(keys), np.int32)
    waiting = np.arange(len(keys), dtype=np.int32)
    left, scatter = keys, _SCATTER
    while len(waiting):
        bits = max(len(left).bit_length() - 1, 10)
        slots = left * np.uint64(scatter)
        slots >>= np.uint64(64 - bits)
        table = np.empty(2**bits, np.int32)
        table[slots.view(np.int64)] = waiting
        found = table.take(slots.view(np.int64))
        delegates[slice(None) if left is keys else waiting] = found
        missed = np.flatnonzero(keys.take(found) != left)
        waiting, left = waiting.take(missed), left.take(missed)
        scatter = scatter * _SCATTER % 2**64
    return delegates
