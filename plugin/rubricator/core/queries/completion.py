"""Autocompletion: the words and the concepts' names that some typed letters may stand for."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from rapidfuzz.distance import OSA

from rubricator.core.documents import Document
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.localizing import by_language
from rubricator.core.text import Analyzer, plain_text
from rubricator.core.text.stop_words import Role, Vocabulary

SLIPS_FROM = 4
"""A shorter word with one slip could be almost any other."""

_WORD = re.compile(r"[\w\u0300-\u036f\u0900-\u0963\u0966-\u0dff]+")
"""Python counts neither accents that stand apart nor Indic vowel signs as letters."""

_LONGEST_WORD = 40
_CHARACTERS_READ = 20_000
_IN_TITLE, _AFTER_THE_WORD_BEFORE = 3, 3
_COMPLETIONS = 3


def plain_words(text: str) -> list[str]:
    return [word for word in _WORD.findall(unicodedata.normalize("NFC", text).lower()) if len(word) <= _LONGEST_WORD]


def is_stop_word(vocabulary: Vocabulary, word: str) -> bool:
    return all(each.role is Role.STOP for each in vocabulary.words(word))


def meant_by(typed: str, words: Collection[str]) -> list[str]:
    """The words that begin as typed, or else do but for one slip after the first letter, or else lack its ending."""
    found = [word for word in words if word.startswith(typed)]
    if found or len(typed) < SLIPS_FROM or not typed.isalpha():
        return found
    ends = len(typed) - 1, len(typed), len(typed) + 1
    alike = [word for word in words if word[0] == typed[0]]
    slipped = [word for word in alike if any(OSA.distance(typed, word[:end], score_cutoff=1) <= 1 for end in ends)]
    return slipped or [word for word in alike if len(word) > SLIPS_FROM and typed.startswith(word)]


class NameCompleter:
    """Finds concepts by the beginnings of the words in their labels and synonyms, in any order and language."""

    def __init__(self, taxonomy: Taxonomy, analyzer: Analyzer) -> None:
        self._taxonomy, self._analyzer = taxonomy, analyzer
        known = {each.id: by_language(each, analyzer.languages).values() for each in taxonomy}
        self._names = [(key, self._words(name)) for key in known for each in known[key] for name in each.names]
        self._labels = {key: [self._words(each.label) for each in known[key]] for key in known}
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number, (_, words) in enumerate(self._names):
            for word in words:
                self._holders[word].append(number)
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        self._by_stem: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for word in self._holders:
            self._by_initial[word[0]].append(word)
            self._by_stem[analyzer.terms(word)].append(word)

    def concepts(self, typed: Sequence[str]) -> dict[str, int]:
        """Those with the last word in a name, and the others in it or in a label above it, the best first.

        Each has a rank: 0 if the name is all typed, 1 if a label begins so, 2 for other labels and 3 for synonyms.
        """
        meant = [self._meant(word) for word in self._words(" ".join(typed))]
        ranks: dict[str, tuple[int, int]] = {}
        for number in sorted({number for words in meant[-1:] for word in words for number in self._holders[word]}):
            concept, name = self._names[number]
            lacking = [words for words in meant if words.isdisjoint(name)]
            if any(words.isdisjoint(self._above(concept)) for words in lacking):
                continue
            is_whole = not lacking and len(name) == len(meant)
            rank = 0 if is_whole else 3 if name not in self._labels[concept] else 1 if name[0] in meant[0] else 2
            ranks[concept] = min(ranks.get(concept, (rank, len(name))), (rank, len(name)))
        return {concept: ranks[concept][0] for concept in sorted(ranks, key=ranks.__getitem__)}

    def _meant(self, typed: str) -> set[str]:
        same_stem = self._by_stem.get(self._analyzer.terms(typed), ())
        return {*meant_by(typed, self._by_initial.get(typed[0], ())), *same_stem}

    def _above(self, concept: str) -> list[str]:
        steps = (step for step in self._taxonomy.lineage(concept) if step != concept)
        return [word for step in steps for label in self._labels[step] for word in label]

    def _words(self, text: str) -> tuple[str, ...]:
        return tuple(filter(None, map(self._analyzer.fold, plain_words(text))))


def complete(
    vocabulary: Vocabulary, typed: Sequence[str], kept: Collection[str], documents: Sequence[Document]
) -> dict[str, list[int]]:
    """The likeliest whole queries in the words of some matching documents, each with the documents that have its end.

    The words in `kept` stay as they are, unless last.
    """
    titles = [set(plain_words(each.title[:_CHARACTERS_READ])) for each in documents]
    texts = [plain_words(plain_text(f"{each.title}\n{each.text}"[:_CHARACTERS_READ])) for each in documents]
    vocabularies = list(map(set, texts))
    known = set[str]().union(*vocabularies)

    def ranked(word: str, before: str | None = None) -> list[str]:
        votes = Counter[str]()
        meant, phrased = set(meant_by(word, known)), set[str]()
        for title, text, own in zip(titles, texts, vocabularies, strict=True):
            following = {text[at + 1] for at, each in enumerate(text[:-1]) if each == before} if before in own else ()
            phrased |= meant.intersection(following)
            for each in meant & own:
                votes[each] += 1 + _IN_TITLE * (each in title) + _AFTER_THE_WORD_BEFORE * (each in following)
        # Beside "door seal", a rarer word from elsewhere in the text would only make nonsense: "door see".
        best = max((votes[each] for each in phrased if not is_stop_word(vocabulary, each)), default=0)
        offered = [each for each in votes if each == word or each in phrased or 2 * votes[each] >= best]
        return sorted(offered, key=lambda each: (each != word, -votes[each], each))

    opening = [word if word in kept else next(iter(ranked(word)), word) for word in typed[:-1]]
    endings: dict[tuple[str, ...], str] = {}
    for word in ranked(typed[-1], opening[-1] if opening else None):
        if len(endings) < _COMPLETIONS and word not in opening and not is_stop_word(vocabulary, word):
            endings.setdefault(vocabulary.analyzer.terms(word), word)
    return {
        " ".join([*opening, word]): [at for at, own in enumerate(vocabularies) if word in own]
        for word in endings.values()
    }
