"""The analyzer: markup removal, tokenization, folding and stemming, on whole batches."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter

import numpy as np
import stopwords

from rubricator.core.arrays import Ints
from rubricator.core.arrays.strings import Strings
from rubricator.core.documents import Document
from rubricator.core.text.markup import plain_text
from rubricator.core.text.tokenizer import Tokenizer
from rubricator.core.text.tokens import Tokens
from rubricator.core.text.words import Words, language_code

_UNLISTED = {"en": "also can just may might must shall will"}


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
        self._tokenizer = Tokenizer(self._words, Words(self.language, stemming=False))

    @property
    def languages(self) -> tuple[str, ...]:
        return (self.language,)

    def of(self, language: str) -> "Analyzer":
        """The analyzer for one of its `languages`."""
        return self

    def language_of(self, document: Document) -> str:
        return self.language

    def by_language(self, documents: Sequence[Document]) -> dict[str, Ints]:
        """The rows of each language's documents."""
        return {self.language: np.arange(len(documents))}

    def documents(self, documents: Iterable[Document]) -> Tokens:
        return self._tokens(chain.from_iterable(map(attrgetter("title", "text"), documents)))

    def texts(self, texts: Iterable[str]) -> Tokens:
        """Plain strings, as documents without a title."""
        return self._tokens(part for text in texts for part in ("", text))

    def plain_texts(self, texts: Iterable[str]) -> Tokens:
        """Like `texts`, for those that have passed through `plain_text` already."""
        return self.plain_parts(part for text in texts for part in ("", text))

    def plain_parts(self, parts: Iterable[str]) -> Tokens:
        """Like `documents`, for titles and texts in turn that have passed through `plain_text` already."""
        return self._tokenizer.read(parts)

    def chunks(self, text: str) -> tuple[Strings, Ints]:
        """Where the chunks of a plain text lie, and the bounds of their tokens."""
        return self._tokenizer.chunks(text)

    def terms(self, text: str) -> tuple[str, ...]:
        return tuple(term for term, _, _ in self._words.find(plain_text(text)))

    def spans(self, text: str) -> list[Span]:
        """The terms with their places in the text. Markup is not removed here: pass it through `plain_text` first."""
        return [Span(*found) for found in self._words.find(text)]

    def fold(self, word: str) -> str:
        """A word without letter case or accents, and not stemmed."""
        return self._words.fold(word)

    def function_words(self) -> Tokens:
        """Words such as "the" and "of", where the language has a list of them."""
        return self.texts([*stopwords.safe_get_stopwords(self.language), _UNLISTED.get(self.language, "")])

    def _tokens(self, parts: Iterable[str]) -> Tokens:
        return self.plain_parts(map(plain_text, parts))
