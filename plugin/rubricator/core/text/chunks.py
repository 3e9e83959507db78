"""A first, coarse cut of text, made on its UTF-8 bytes and without a Python object for every word."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from rubricator.core.arrays import Ints

# ASCII letters are lowered and ASCII punctuation is blanked. All else waits until each distinct chunk is looked at.
_COARSE = bytes(code if code > 127 or chr(code).isalnum() or chr(code) == "'" else 32 for code in range(256)).lower()
_KEY_BYTES = 16
_MASKS = (np.tri(_KEY_BYTES + 1, _KEY_BYTES, -1, dtype=np.uint8) * 255).view(np.uint64)
_BYTES_AT_ONCE = 4_000_000


@dataclass(frozen=True, slots=True, eq=False)
class Chunks:
    """What stands between spaces and ASCII punctuation. Text `t` has the chunks `numbers[bounds[t]:bounds[t + 1]]`."""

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
    joined = b" ".join([b"", *texts, bytes(_KEY_BYTES)]).translate(_COARSE)
    inside = np.frombuffer(joined, np.uint8) != ord(" ")
    edges = np.flatnonzero(inside[1:] != inside[:-1])
    starts, lengths = edges[::2] + 1, edges[1::2] - edges[::2]

    # A chunk's key is its bytes, padded with zeros. The few that are too long for that get a number instead.
    windows = np.ndarray(len(joined) - _KEY_BYTES + 1, f"V{_KEY_BYTES}", joined, strides=(1,))
    keys = windows[starts].view(np.uint64).reshape(-1, 2)
    keys &= _MASKS.take(lengths, axis=0, mode="clip")
    long = np.flatnonzero(lengths > _KEY_BYTES)
    long_chunks: dict[bytes, int] = defaultdict(count().__next__)
    spans = zip(starts[long].tolist(), lengths[long].tolist(), strict=True)
    keys[long, 0], keys[long, 1] = 0, [long_chunks[joined[start : start + size]] for start, size in spans]

    delegates = _delegates(keys)
    chosen = np.flatnonzero(delegates == np.arange(len(keys), dtype=np.int32))
    numbers = np.empty(len(keys), np.int32)
    numbers[chosen] = np.arange(len(chosen))
    distinct: list[bytes] = keys[chosen].view(f"S{_KEY_BYTES}").ravel().tolist()
    spelled = list(long_chunks)
    for number in np.flatnonzero(keys[chosen, 0] == 0).tolist():
        distinct[number] = spelled[keys[chosen[number], 1]]
    text_starts = np.cumsum([0, *map(len, texts)]) + np.arange(len(texts) + 1)
    return Chunks(distinct, numbers.take(delegates), np.searchsorted(starts, text_starts))


def _delegates(keys: NDArray[np.uint64]) -> Ints:
    """For each key, the place of one equal key that stands for them all.

    All keys write their place into a hash table. Those that read back the place of a different key try again.
    """
    bits = max(len(keys).bit_length() - 1, 8)
    table = np.empty(2**bits, np.int32)
    delegates = np.empty(len(keys), np.int32)
    waiting, left = np.arange(len(keys), dtype=np.int32), keys
    random = np.random.default_rng(0)
    while len(waiting):
        one, other = random.integers(2**64, size=2, dtype=np.uint64) | np.uint64(1)
        slots = ((left[:, 0] * one + left[:, 1] * other) >> np.uint64(64 - bits)).view(np.int64)
        table[slots] = waiting
        found = table.take(slots)
        delegates[waiting if len(left) < len(keys) else slice(None)] = found
        differences = keys.take(found, axis=0) ^ left
        missed = np.flatnonzero((differences[:, 0] | differences[:, 1]) != 0)
        waiting, left = waiting.take(missed), left.take(missed, axis=0)
    return delegates
