"""The tokenizer: from chunks to tokens. A chunk's terms are worked out once, and cached by number."""

from array import array
from collections.abc import Callable, Sequence
from itertools import compress, count, filterfalse, repeat
from threading import Lock

import numpy as np

from rubricator.core.arrays import Ints, ranges
from rubricator.core.text.pretokenizer import Chunks
from rubricator.core.text.tokens import Serials, Tokens
from rubricator.core.text.words import MAX_TERM_LENGTH, Words

_MOST_REMEMBERED = 300_000


class Tokenizer:
    """Gives each chunk its terms (mostly one). Threads may share one."""

    def __init__(self, words: Words) -> None:
        self._words = words
        self._memory = _Memory(words)
        self._remembering = Lock()

    def read(self, chunks: Chunks, unstem: Callable[[], Tokens] | None = None) -> Tokens:
        with self._remembering:
            # Put back only after use, so that a memory left half written by Ctrl-C is never read again.
            memory, self._memory = self._memory, _Memory(self._words)
            sizes, serials = memory.recall(chunks.distinct)
            if len(memory) <= _MOST_REMEMBERED:
                self._memory = memory
        distinct, ids = _in_order_of_appearance(serials)
        firsts = np.cumsum(sizes) - sizes
        # Nearly every chunk is one term. Room is made only around those that are not.
        odd = np.flatnonzero((sizes != 1).take(chunks.numbers))
        odd_chunks = chunks.numbers[odd]
        shifts = np.concatenate([[0], np.cumsum(sizes[odd_chunks] - 1)])
        tokens = np.append(ids, np.int32(0))[firsts].take(chunks.numbers)
        if len(odd):
            tokens = np.repeat(tokens, sizes.take(chunks.numbers))
        tokens[ranges(odd + shifts[:-1], sizes[odd_chunks])] = ids[ranges(firsts[odd_chunks], sizes[odd_chunks])]
        bounds = chunks.bounds + shifts[np.searchsorted(odd, chunks.bounds)]
        return Tokens(Serials(memory.terms, distinct), tokens, bounds[::2], bounds[1::2], unstem)


class _Memory:
    """Only ever added to. A term's serial is its place in `terms`."""

    def __init__(self, words: Words) -> None:
        self.terms: list[str] = []
        self._words = words
        self._serials: dict[str, int] = {}
        self._chunks: dict[bytes, int] = {}
        # The terms of chunk n are `_contents[_starts[n]:_starts[n + 1]]`.
        self._starts, self._contents = array("q", [0]), array("q")

    def __len__(self) -> int:
        return max(len(self._starts), len(self._contents))

    def recall(self, chunks: Sequence[bytes]) -> tuple[Ints, Ints]:
        """How many terms each chunk has, and the serials of them all."""
        numbers = np.fromiter(map(self._chunks.get, chunks, repeat(-1)), np.int64, len(chunks))
        new = np.flatnonzero(numbers < 0)
        numbers[new] = np.arange(len(new)) + len(self._starts) - 1
        self._learn([chunks[at] for at in new.tolist()])
        starts = np.frombuffer(self._starts, np.int64).take([numbers, numbers + 1])
        sizes = starts[1] - starts[0]
        return sizes, np.frombuffer(self._contents, np.int64).take(ranges(starts[0], sizes))

    def _learn(self, chunks: list[bytes]) -> None:
        sizes, terms = self._words.of_chunks(chunks)
        unseen = list(dict.fromkeys(filterfalse(self._serials.__contains__, terms)))
        self._serials.update(zip(unseen, count(len(self.terms))))
        self.terms += unseen
        first = len(self._starts) - 1
        self._starts.extend((np.cumsum(sizes, dtype=np.int64) + len(self._contents)).tolist())
        self._contents.extend(map(self._serials.__getitem__, terms))
        short = np.fromiter(map(len, chunks), np.int64, len(chunks)) <= MAX_TERM_LENGTH
        self._chunks.update(compress(zip(chunks, count(first)), short.tolist()))


def _in_order_of_appearance(serials: Ints) -> tuple[Ints, Ints]:
    """The distinct serials, and each one's place among them."""
    everywhere = np.arange(len(serials), dtype=np.int32)
    firsts = np.empty(serials.max(initial=0) + 1, np.int32)
    firsts[serials] = len(serials)
    np.minimum.at(firsts, serials, everywhere)
    first_seen = firsts.take(serials)
    is_first = first_seen == everywhere
    return serials[is_first], (np.cumsum(is_first, dtype=np.int32) - 1).take(first_seen)
