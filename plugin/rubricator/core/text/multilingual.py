"""The analyzer of a project of several languages."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce

import numpy as np

from rubricator.core.arrays import Ints
from rubricator.core.documents import Document
from rubricator.core.text.analyzer import Analyzer
from rubricator.core.text.detection import LanguageDetector
from rubricator.core.text.tokens import Tokens


class MultilingualAnalyzer(Analyzer):
    """Each document is stemmed in its own language. Plain strings are read in the first, unless by `of` another."""

    def __init__(self, languages: Sequence[str], detector: LanguageDetector) -> None:
        super().__init__(languages[0])
        self._each = {language: Analyzer(language) for language in languages}
        self._detector = detector

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(self._each)

    def of(self, language: str) -> Analyzer:
        return self._each.get(language) or self._each[self.language]

    def language_of(self, document: Document) -> str:
        return self._detector.of(document)

    def by_language(self, documents: Sequence[Document]) -> dict[str, Ints]:
        rows = defaultdict(list)
        for row, document in enumerate(documents):
            rows[self.language_of(document)].append(row)
        return {language: np.array(own) for language, own in rows.items()}

    def documents(self, documents: Iterable[Document]) -> Tokens:
        listed = list(documents)
        groups = self.by_language(listed)
        if len(groups) < 2:
            return self.of(next(iter(groups), self.language)).documents(listed)
        parts = (self.of(language).documents([listed[row] for row in rows]) for language, rows in groups.items())
        return reduce(Tokens.followed_by, parts).take(np.argsort(np.concatenate(list(groups.values()))))
