"""Turns whole batches of text into terms."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, compress, count, repeat
from operator import not_

import numpy as np

from rubricator.core.arrays import ranges
from rubricator.core.documents import Document
from rubricator.core.text.chunks import Chunks, cut
from rubricator.core.text.markup import plain_text
from rubricator.core.text.tokens import Tokens
from rubricator.core.text.words import MAX_TERM_LENGTH, Words, language_code

_REMEMBERED_CHUNKS = 300_000


@dataclass(frozen=True, slots=True)
class Span:
    """A term, and the characters that it came from."""

    term: str
    start: int
    end: int


class Analyzer:
    """Folds and stems the words of one language. Threads may share one."""

    def __init__(self, language: str = "en") -> None:
        self.language = language_code(language)
        self._words = Words(self.language, stemming=True)
        self._stemmed = _ChunkReader(self._words)
        self._whole = _ChunkReader(Words(self.language, stemming=False))

    def documents(self, documents: Iterable[Document]) -> Tokens:
        return self._tokens(part for document in documents for part in (document.title, document.text))

    def texts(self, texts: Iterable[str]) -> Tokens:
        """Plain strings, as documents without a title."""
        return self._tokens(part for text in texts for part in ("", text))

    def terms(self, text: str) -> tuple[str, ...]:
        return tuple(term for term, _, _ in self._words.find(plain_text(text)))

    def spans(self, text: str) -> list[Span]:
        """The terms with their places in the text. Markup is not removed here: pass it through `plain_text` first."""
        return [Span(*found) for found in self._words.find(text)]

    def fold(self, word: str) -> str:
        """A word without letter case or accents, and not stemmed."""
        return self._words.fold(word)

    def _tokens(self, parts: Iterable[str]) -> Tokens:
        chunks = cut(map(plain_text, parts))
        return self._stemmed.read(chunks, lambda: self._whole.read(chunks))


class _ChunkReader:
    """Gives each chunk its terms (mostly one), and remembers them for later batches."""

    def __init__(self, words: Words) -> None:
        self._words = words
        self._remembered: dict[bytes, tuple[str, ...]] = {}

    def read(self, chunks: Chunks, unstem: Callable[[], Tokens] | None = None) -> Tokens:
        terms = self._terms_of(chunks.distinct)
        distinct: dict[str, int] = {}
        first_seen = np.fromiter(map(distinct.setdefault, chain.from_iterable(terms), count()), np.int32)
        ids = (np.cumsum(first_seen == np.arange(len(first_seen)), dtype=np.int32) - 1)[first_seen]
        sizes = np.fromiter(map(len, terms), np.int32, len(terms))
        firsts = np.cumsum(sizes, dtype=np.int32) - sizes
        # Nearly every chunk is one term. Room is made only around those that are not.
        odd = np.flatnonzero((sizes != 1).take(chunks.numbers))
        odd_chunks = chunks.numbers[odd]
        shifts = np.concatenate([[0], np.cumsum(sizes[odd_chunks] - 1)])
        tokens = np.append(ids, np.int32(0))[firsts].take(chunks.numbers)
        if len(odd):
            tokens = np.repeat(tokens, sizes.astype(np.intp).take(chunks.numbers))
        tokens[ranges(odd + shifts[:-1], sizes[odd_chunks])] = ids[ranges(firsts[odd_chunks], sizes[odd_chunks])]
        bounds = chunks.bounds + shifts[np.searchsorted(odd, chunks.bounds)]
        return Tokens(list(distinct), tokens, bounds[::2], bounds[1::2], unstem)

    def _terms_of(self, chunks: Sequence[bytes]) -> list[tuple[str, ...]]:
        if len(self._remembered) > _REMEMBERED_CHUNKS:
            self._remembered = {}
        known = self._remembered
        terms = list(map(known.get, chunks, repeat(())))
        missing = list(compress(count(), map(not_, terms)))
        simple = [at for at in missing if chunks[at].isalnum() and len(chunks[at]) <= MAX_TERM_LENGTH]
        for at, stem in zip(simple, self._words.stem([chunks[at].decode() for at in simple]), strict=True):
            terms[at] = (stem,)
        for at in missing:
            terms[at] = terms[at] or self._split(chunks[at])
            if len(chunks[at]) <= MAX_TERM_LENGTH:
                known[chunks[at]] = terms[at]
        return terms

    def _split(self, chunk: bytes) -> tuple[str, ...]:
        return tuple(term for term, _, _ in self._words.find(chunk.decode()))
