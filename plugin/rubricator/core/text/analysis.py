"""The version of the analysis that made a model's terms, so that a new one cannot silently change its filing."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import Stemmer

from rubricator.core.documents import digest
from rubricator.core.text.analyzer import Analyzer

VERSION = 1
"""Raise it with any change to the terms that a text gives."""
_MOST_WORDS = 20_000


@dataclass(frozen=True, slots=True)
class Analysis:
    """Our own `version`, the stemming library's, and the digest of the `terms` that it gave for some `words`.

    A release of that library changes few languages, so it matters only if those terms change.
    """

    version: int = 1
    stemmer: str = ""
    words: str = ""
    terms: str = digest()

    @classmethod
    def of(cls, analyzer: Analyzer, texts: Iterable[str]) -> Self:
        words = " ".join(analyzer.texts(texts).unstemmed.terms[:_MOST_WORDS])
        return cls(VERSION, Stemmer.version(), words, _terms(analyzer, words))

    def holds_for(self, analyzer: Analyzer) -> bool:
        same_stemmer = self.stemmer == Stemmer.version()
        return self.version == VERSION and (same_stemmer or self.terms == _terms(analyzer, self.words))


def _terms(analyzer: Analyzer, words: str) -> str:
    return digest(*(term for each in analyzer.languages for term in analyzer.of(each).texts([words]).of(0)))
