"""A question's words, with small misspellings put right."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne

from rubricator.core.text.signs import signs_at
from rubricator.core.text.stop_words import Role, Vocabulary

_SHORTEST_CORRECTED = 5
_TWO_MISTAKES_FROM = 9
_BACKGROUND = 0.5
_SENTENCE = re.compile(r"[.!?。！？؟\n]+(?=\s|$)|[。！？\n]|$")
_ASKING = {
    "en": re.compile(
        r"^\W*(what|how|why|which|who|where|is|are|can|could|should|does|do|please)\b"
        r"|\b(to know|wonder(ing)?|tell me|looking for|need (help|advice|info))",
        re.IGNORECASE,
    )
}
"""How a sentence asks without a question mark."""


@dataclass(frozen=True, slots=True)
class QuestionWord:
    """`meant` is the word that a misspelling is taken for. `stress` is lower in the background to a question."""

    written: str
    term: str
    role: Role
    stress: float
    meant: str | None = None
    signs: str = ""


class Speller:
    """Corrects only towards the words of names and cues, and never a word that is known as it stands."""

    def __init__(self, vocabulary: Vocabulary, wanted: Iterable[str], usage: Mapping[str, float]) -> None:
        self._vocabulary = vocabulary
        self._known = usage
        whole = vocabulary.analyzer.texts(wanted)
        self._wanted_terms = set(whole.terms)
        self._apart = {pair for number in range(len(whole)) for pair in pairwise(whole.of(number))}
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        stems = dict(zip(whole.unstemmed.ids.tolist(), whole.ids.tolist(), strict=True))
        uses = [(usage.get(whole.terms[stem], 0), whole.unstemmed.terms[word]) for word, stem in stems.items()]
        # Of two words that are equally close, the first wins, so the more used come first.
        for _, word in sorted(uses, reverse=True):
            self._by_initial[word[0]].append(word)

    def words(self, question: str) -> list[QuestionWord]:
        ends = list(_SENTENCE.finditer(question))
        places = [end.start() for end in ends]
        starts = [0, *(end.end() for end in ends)]
        asking = [self._asks(question[start : end.end()]) for start, end in zip(starts, ends, strict=False)]
        words: list[QuestionWord] = []
        for word in self._vocabulary.words(question):
            written = question[word.start : word.end]
            stress = 1 if asking[bisect_right(places, word.start)] or not any(asking) else _BACKGROUND
            meant = self._correction(written, word.term) if word.role is Role.TELLING else None
            term = self._vocabulary.analyzer.terms(meant)[0] if meant else word.term
            words.append(
                QuestionWord(written, term, word.role, stress, meant, signs_at(question, word.start, word.end))
            )
            if len(words) > 1 and (joined := self._joined(*words[-2:])):
                words[-2:] = [joined]
        return words

    def _asks(self, sentence: str) -> bool:
        form = _ASKING.get(self._vocabulary.analyzer.language)
        return bool(set(sentence) & set("?？؟") or (form and form.search(sentence)))

    def _joined(self, first: QuestionWord, second: QuestionWord) -> QuestionWord | None:
        """ "Dish washer" is "dishwasher", unless some name has the two words apart."""
        halves = first.written, second.written
        if Role.STOP in (first.role, second.role) or not all(half.isalpha() and len(half) > 2 for half in halves):
            return None
        terms = self._vocabulary.analyzer.terms(meant := "".join(halves).lower())
        if len(terms) != 1 or terms[0] not in self._wanted_terms or (first.term, second.term) in self._apart:
            return None
        return QuestionWord(" ".join(halves), terms[0], Role.TELLING, first.stress, meant)

    def _correction(self, written: str, term: str) -> str | None:
        word = self._vocabulary.analyzer.fold(written)
        if term in self._wanted_terms or term in self._known or len(word) < _SHORTEST_CORRECTED or not word.isalpha():
            return None
        mistakes = 2 if len(word) >= _TWO_MISTAKES_FROM else 1
        found = extractOne(word, self._by_initial.get(word[0], ()), scorer=OSA.distance, score_cutoff=mistakes)
        return found[0] if found else None
