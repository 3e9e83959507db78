"""The tokenizer: from chunks to tokens. A chunk's terms are worked out once, and remembered."""

from collections.abc import Callable
from threading import Lock

import numpy as np

from rubricator.core.arrays import ranges, with_room
from rubricator.core.arrays.compiled import I32, I64, U32, kernel
from rubricator.core.arrays.strings import Strings, StringTable
from rubricator.core.text.pretokenizer import Chunks
from rubricator.core.text.tokens import Tokens
from rubricator.core.text.words import Words

_MOST_REMEMBERED = 500_000
_MOST_BYTES_REMEMBERED = 16_000_000


class Tokenizer:
    """Gives each chunk its terms (mostly one). Threads may share one."""

    def __init__(self, words: Words) -> None:
        self._words = words
        self._memory: _Memory | None = None
        self._remembering = Lock()

    def read(self, chunks: Chunks, unstem: Callable[[], Tokens] | None = None) -> Tokens:
        with self._remembering:
            # Put back only after use, so that a memory left half written by Ctrl-C is never read again.
            memory, self._memory = self._memory or _Memory(self._words, chunks.distinct.size), None
            terms, starts, contents = memory.recall(chunks.distinct)
            self._memory = None if memory.is_full else memory
        numbers, bounds = chunks.numbers.view(np.uint32), np.empty_like(chunks.bounds)
        ids = np.empty(_expand(numbers, chunks.bounds, starts, contents, contents[:0], bounds), np.int32)
        _expand(numbers, chunks.bounds, starts, contents, ids, bounds)
        return Tokens(terms, ids, bounds[::2].copy(), bounds[1::2].copy(), unstem)


class _Memory:
    """The terms of chunk `n` are `_contents[_starts[n]:_starts[n + 1]]`, by their numbers in `_terms`."""

    def __init__(self, words: Words, room: int) -> None:
        self._words = words
        self._chunks, self._terms = StringTable(room), StringTable(room)
        self._starts, self._contents = np.zeros(1, np.int64), np.zeros(0, np.int32)

    @property
    def is_full(self) -> bool:
        tables = self._chunks, self._terms
        return max(map(len, tables)) > _MOST_REMEMBERED or self._chunks.bytes > _MOST_BYTES_REMEMBERED

    def recall(self, chunks: Strings) -> tuple[Strings, I64, I32]:
        """The distinct terms of some distinct chunks, in the order of appearance, and the terms of each chunk."""
        known = len(self._chunks)
        numbers = self._chunks.add(chunks)
        if len(self._chunks) > known:
            self._learn(chunks.take(np.flatnonzero(numbers >= known)), known)
        firsts = self._starts.take(numbers)
        sizes = self._starts.take(numbers + 1) - firsts
        contents = self._contents.take(ranges(firsts, sizes))
        distinct = np.empty_like(contents)
        count = _renumber(contents.view(np.uint32), np.zeros(len(self._terms), np.uint32), distinct)
        return self._terms.strings.take(distinct[:count]), np.append(0, np.cumsum(sizes)), contents

    def _learn(self, chunks: Strings, known: int) -> None:
        sizes, terms = self._words.of_chunks(chunks)
        used = int(self._starts[known])
        self._starts = with_room(self._starts, known + 1 + len(sizes))
        self._starts[known + 1 : known + 1 + len(sizes)] = used + np.cumsum(sizes)
        self._contents = with_room(self._contents, used + terms.size)
        self._contents[used : used + terms.size] = self._terms.add(terms)


@kernel
def _renumber(numbers: U32, places: U32, distinct: I32) -> int:
    """In place, from 0 in the order of appearance. `distinct` gets the old numbers, and their count is returned."""
    count = 0
    for at in range(len(numbers)):
        if places[numbers[at]] == 0:
            distinct[count] = numbers[at]
            count += 1
            places[numbers[at]] = count
        numbers[at] = places[numbers[at]] - 1
    return count


@kernel
def _expand(chunks: U32, bounds: I64, starts: I64, contents: I32, ids: I32, new_bounds: I64) -> int:
    """Put each chunk's terms in its place, and count them. With no room in `ids`, only count."""
    count = new_bounds[0] = 0
    for text in range(len(bounds) - 1):
        for chunk in chunks[bounds[text] : bounds[text + 1]]:
            first, size = starts[chunk], starts[chunk + 1] - starts[chunk]
            if len(ids) and size == 1:
                ids[count] = contents[first]
            elif len(ids):
                for at in range(size):
                    ids[count + at] = contents[first + at]
            count += size
        new_bounds[text + 1] = count
    return count
