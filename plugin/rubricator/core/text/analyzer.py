"""Turns whole batches of text into terms."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count

import numpy as np

from rubricator.core.arrays import ranges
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
        self._words = Words(self.language)
        self._remembered: dict[bytes, tuple[str, ...]] = {}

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
        chunk_numbers: dict[bytes, int] = defaultdict(count().__next__)
        numbers: list[int] = []
        ends = [0]
        for part in parts:
            numbers += map(
                chunk_numbers.__getitem__, plain_text(part).encode(errors="replace").translate(_COARSE).split()
            )
            ends.append(len(numbers))
        chunks = np.fromiter(numbers, np.int32, len(numbers))

        chunk_terms = self._terms_of(list(chunk_numbers))
        term_numbers: dict[str, int] = defaultdict(count().__next__)
        ids = np.fromiter(map(term_numbers.__getitem__, chain.from_iterable(chunk_terms)), np.int32)
        sizes = np.fromiter(map(len, chunk_terms), np.int32, len(chunk_terms))
        lengths = sizes[chunks]
        bounds = np.concatenate([[0], np.cumsum(lengths)])[ends]
        firsts = (np.cumsum(sizes) - sizes)[chunks]
        return Tokens(list(term_numbers), ids[ranges(firsts, lengths)], bounds[::2], bounds[1::2])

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
