"""Stop words, and the other roles that a word has in a cluster's label, a question or a heading."""

from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

import stopwords
import stopwordsiso

from rubricator.core.text import NO_STEMMING, Analyzer
from rubricator.core.text.legal_stop_words import FORMULAE, GENERALITIES

_WordLists = tuple[frozenset[str], frozenset[str]]


class Role(IntEnum):
    """What a word can do for a label.

    A stop word ("of") only ever stands inside one. A common word ("new", "home"), a number or a word of the query
    may be part of one, as in "New York" or "Beagle 2", but is none by itself.
    """

    STOP = 0
    COMMON = 1
    QUERY = 2
    NUMBER = 3
    TELLING = 4


@dataclass(frozen=True, slots=True)
class Word:
    term: str
    role: Role
    start: int
    end: int


class Vocabulary:
    """Reads the words of one query's results. Stop words are matched whole: stemmed, "use" would take "useful".

    The `language` may be a list, such as "en,de". The first stems, and each text has the stop words that it uses most.
    """

    def __init__(
        self,
        language: str,
        query: str,
        stemming: bool = True,
        stop_words: tuple[str, ...] = (),
        *,
        of_laws: bool = False,
    ) -> None:
        first, *others = language.split(",")
        self.analyzer = _analyzer(first if stemming else NO_STEMMING)
        self._stemmer = _analyzer(first)
        self._lists = [_word_lists(each, first) for each in (self._stemmer.language, *others)]
        self._of_laws = of_laws
        if of_laws:
            self._lists = [(stop | FORMULAE, common | GENERALITIES) for stop, common in self._lists]
        self._added = {term for word in stop_words for term in self.analyzer.terms(word)}
        self._query = set(self._stemmer.terms(query))

    def words(self, text: str) -> list[Word]:
        words, lists = [], self._lists_for(text)
        for span in self.analyzer.spans(text):
            written = text[span.start : span.end]
            words.append(Word(span.term, self._role(span.term, written, *lists), span.start, span.end))
        return words

    def gist(self, text: str) -> str:
        """What a label says beyond the query, whatever the order and the endings of its words."""
        telling = (text[word.start : word.end] for word in self.words(text) if word.role not in (Role.STOP, Role.QUERY))
        return " ".join(sorted(set(self._stemmer.terms(" ".join(telling)))))

    def _lists_for(self, text: str) -> _WordLists:
        if len(self._lists) == 1:
            return self._lists[0]
        words = [word if word.isascii() else self._stemmer.fold(word) for word in text.lower().split()]
        return max(self._lists, key=lambda lists: sum(word in lists[0] for word in words))

    def _role(self, term: str, written: str, stop: frozenset[str], common: frozenset[str]) -> Role:
        plain = written.lower() if written.isascii() else self._stemmer.fold(written.replace("’", "'"))
        if plain in stop or term in self._added:
            return Role.STOP
        stems = (term,) if self.analyzer is self._stemmer else self._stemmer.terms(written)
        if self._query.issuperset(stems):
            return Role.QUERY
        if plain.isdigit() or (self._of_laws and plain[:1].isdigit()):
            return Role.NUMBER
        return Role.COMMON if plain in common or (len(plain) == 1 and plain.isascii()) else Role.TELLING


@lru_cache(maxsize=8)
def _analyzer(language: str) -> Analyzer:
    return Analyzer(language)


@lru_cache(maxsize=16)
def _word_lists(language: str, folded_as: str) -> _WordLists:
    """The short list has a language's function words; the long one adds words that any text may hold."""
    fold = _analyzer(folded_as).fold
    common = frozenset(map(fold, stopwordsiso.stopwords(language)))
    # The analyzer may read "isn't" as two words.
    words = stopwords.safe_get_stopwords(language)
    stop = frozenset(fold(part) for word in words for part in (word, *word.split("'")))
    return stop or common, common
