"""The tokenizer: from texts to tokens. A chunk's terms are worked out once, and remembered."""

from collections.abc import Iterable
from threading import Lock
from typing import NamedTuple

import numpy as np

from rubricator.core.arrays import with_room
from rubricator.core.arrays.compiled import I32, I64, U32, kernel, prefetch
from rubricator.core.arrays.strings import Strings, StringTable
from rubricator.core.text.pretokenizer import cut
from rubricator.core.text.tokens import Tokens
from rubricator.core.text.words import Words

_MOST_REMEMBERED = 500_000
_MOST_BYTES_REMEMBERED = 16_000_000
_FIRST_ROOM = 2**15


class Tokenizer:
    """Gives each chunk its terms (mostly one). Threads may share one, and wait for each other only over new chunks."""

    def __init__(self, stemmed: Words, whole: Words) -> None:
        self._words = stemmed, whole
        self._memory = _Memory(*self._words)

    def read(self, parts: Iterable[str]) -> Tokens:
        """Of titles and texts in turn."""
        memory, numbers, sizes = self._memory, [], [np.zeros(1, np.int64)]
        for chunks, in_each_text in cut(parts):
            numbers.append(memory.chunks.add(chunks))
            sizes.append(in_each_text)
        batch = _Batch(np.concatenate(numbers).view(np.uint32), np.cumsum(np.concatenate(sizes)))
        tokens = Tokens(*memory.stemmed.read(batch), lambda: Tokens(*memory.whole.read(batch)))
        if memory.is_full:
            self._memory = _Memory(*self._words)
        return tokens

    def chunks(self, text: str) -> tuple[Strings, I64]:
        """A text's chunks, at their places in its UTF-8. Chunk `n` gives the tokens `bounds[n]:bounds[n + 1]`."""
        memory, ((chunks, _),) = self._memory, cut([text])
        return chunks, np.append(0, np.cumsum(memory.stemmed.sizes(memory.chunks.add(chunks))))


class _Batch(NamedTuple):
    """The chunks of text `t`, by number, are `chunks[bounds[t]:bounds[t + 1]]`."""

    chunks: U32
    bounds: I64


class _Entries(NamedTuple):
    """The terms of chunk `n`, by number, are `terms[starts[n]:starts[n + 1]]`, for the first `size` chunks."""

    size: int
    starts: I64
    terms: I32


class _Renumbering(NamedTuple):
    """A batch's `distinct` terms. The id plus 1 of each term that it has met, and of each such chunk of one term."""

    distinct: I32
    of_terms: I32
    of_chunks: I32


class _Memory:
    def __init__(self, stemmed: Words, whole: Words) -> None:
        self.chunks = StringTable(_FIRST_ROOM)
        self.stemmed, self.whole = _Lexicon(self.chunks, stemmed), _Lexicon(self.chunks, whole)

    @property
    def is_full(self) -> bool:
        most = max(len(self.chunks), len(self.stemmed.terms))
        return most > _MOST_REMEMBERED or self.chunks.bytes > _MOST_BYTES_REMEMBERED


class _Lexicon:
    """The terms of a growing table of chunks. It catches up with the table when it is read."""

    def __init__(self, chunks: StringTable, words: Words) -> None:
        self.terms, self._chunks, self._words = StringTable(_FIRST_ROOM), chunks, words
        self._entries = _Entries(0, np.zeros(1, np.int64), np.zeros(0, np.int32))
        self._learning = Lock()

    def read(self, batch: _Batch) -> tuple[Strings, I32, I64, I64]:
        """The distinct terms in the order of appearance, the tokens' ids, the documents' offsets and titles' ends."""
        entries, terms = self._caught_up(), self.terms.strings
        bounds, room = np.empty_like(batch.bounds), len(batch.chunks) * 9 // 8
        while True:
            ids, distinct = np.empty(room, np.int32), np.empty(min(room, terms.size), np.int32)
            renumbering = _Renumbering(distinct, np.zeros(terms.size, np.int32), np.zeros(entries.size, np.int32))
            count = _expand(batch, entries, renumbering, ids, bounds)
            if bounds[-1] <= room:
                return terms.take(distinct[:count]), ids[: bounds[-1]], bounds[::2].copy(), bounds[1::2].copy()
            room = int(bounds[-1])

    def sizes(self, chunks: I32) -> I64:
        """How many terms each has."""
        starts = self._caught_up().starts
        return starts[1:].take(chunks) - starts.take(chunks)

    def _caught_up(self) -> _Entries:
        with self._learning:
            (known, starts, contents), chunks = self._entries, self._chunks.strings
            if chunks.size > known:
                sizes, terms = self._words.of_chunks(chunks.take(np.arange(known, chunks.size)))
                used = int(starts[known])
                starts, contents = with_room(starts, chunks.size + 1), with_room(contents, used + terms.size)
                starts[known + 1 : chunks.size + 1] = used + np.cumsum(sizes)
                contents[used : used + terms.size] = self.terms.add(terms)
                self._entries = _Entries(chunks.size, starts, contents)
            return self._entries


@kernel
def _expand(batch: _Batch, entries: _Entries, new: _Renumbering, ids: I32, bounds: I64) -> int:
    """Put each chunk's terms in its place, and count the distinct ones. `bounds` are right even if room runs out."""
    count = distinct = bounds[0] = 0
    for text in range(len(bounds) - 1):
        chunks = batch.chunks[batch.bounds[text] : batch.bounds[text + 1]]
        for chunk in chunks:
            prefetch(new.of_chunks, chunk)
            prefetch(entries.starts, chunk)
        for chunk in chunks:
            if new.of_chunks[chunk] and count < len(ids):
                ids[np.uint64(count)] = new.of_chunks[chunk] - 1
                count += 1
                continue
            terms = entries.terms[entries.starts[chunk] : entries.starts[chunk + 1]]
            for term in terms:
                if count < len(ids):
                    if new.of_terms[term] == 0:
                        new.distinct[distinct] = term
                        distinct = new.of_terms[term] = distinct + 1
                    ids[count] = new.of_terms[term] - 1
                    new.of_chunks[chunk] = new.of_terms[term] if len(terms) == 1 else 0
                count += 1
        bounds[text + 1] = count
    return distinct
