"""Turns whole batches of text into terms."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count

import numpy as np

from rubricator.core.arrays import Ints, ranges
from rubricator.core.documents import Document
from rubricator.core.text.markup import plain_text
from rubricator.core.text.tokens import Tokens
from rubricator.core.text.words import MAX_TERM_LENGTH, Words, language_code

# A first, coarse cut works on UTF-8 bytes, where it is fastest: ASCII is lowered and its punctuation blanked.
# Each distinct chunk is then looked at once.
_COARSE = bytes(code if code > 127 or chr(code).isalnum() or chr(code) == "'" else 32 for code in range(256)).lower()
_REMEMBERED_CHUNKS = 200_000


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
        distinct: dict[bytes, int] = defaultdict(count().__next__)
        found: list[int] = []
        ends = [0]
        for part in parts:
            found += map(distinct.__getitem__, plain_text(part).encode(errors="replace").translate(_COARSE).split())
            ends.append(len(found))
        chunks = _Chunks(list(distinct), np.fromiter(found, np.int32, len(found)), np.array(ends))
        return self._stemmed.read(chunks, lambda: self._whole.read(chunks))


@dataclass(frozen=True, slots=True)
class _Chunks:
    distinct: Sequence[bytes]
    numbers: Ints
    part_ends: Ints


class _ChunkReader:
    """Gives each chunk its terms (mostly one), and remembers them for later batches."""

    def __init__(self, words: Words) -> None:
        self._words = words
        self._remembered: dict[bytes, tuple[str, ...]] = {}

    def read(self, chunks: _Chunks, unstem: Callable[[], Tokens] | None = None) -> Tokens:
        terms = self._terms_of(chunks.distinct)
        distinct: dict[str, int] = defaultdict(count().__next__)
        ids = np.fromiter(map(distinct.__getitem__, chain.from_iterable(terms)), np.int32)
        sizes = np.fromiter(map(len, terms), np.int32, len(terms))
        firsts = (np.cumsum(sizes, dtype=np.int32) - sizes).take(chunks.numbers)
        lengths = sizes.take(chunks.numbers)
        bounds = np.concatenate([[0], np.cumsum(lengths)])[chunks.part_ends]
        return Tokens(list(distinct), ids.take(ranges(firsts, lengths)), bounds[::2], bounds[1::2], unstem)

    def _terms_of(self, chunks: Sequence[bytes]) -> list[tuple[str, ...]]:
        if len(self._remembered) > _REMEMBERED_CHUNKS:
            self._remembered = {}
        known = self._remembered
        new = [chunk for chunk in chunks if chunk not in known]
        simple = [chunk for chunk in new if chunk.isalnum() and len(chunk) <= MAX_TERM_LENGTH]
        known.update(zip(simple, zip(self._words.stem(list(map(bytes.decode, simple)))), strict=True))
        return [known.get(chunk) or self._split(chunk, known) for chunk in chunks]

    def _split(self, chunk: bytes, known: dict[bytes, tuple[str, ...]]) -> tuple[str, ...]:
        terms = tuple(term for term, _, _ in self._words.find(chunk.decode()))
        if len(chunk) <= MAX_TERM_LENGTH:
            known[chunk] = terms
        return terms
