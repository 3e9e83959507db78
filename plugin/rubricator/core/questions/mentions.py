"""Which concept a question is about, going by the labels and synonyms that it mentions."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rubricator.core.questions.words import QuestionWord
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.text.signs import Signs, required_signs
from rubricator.core.text.stop_words import Role, Vocabulary

_SLACK = 3
"""How many other words may stand among those of a name."""

_LEAST_COVERAGE = 0.6
_VERBATIM = 1.25
_SYNONYM = 0.95
_MISSPELT = 0.8
_ACRONYM_AS_WORD = 0.5
_REPEATED = 0.15
_ANCESTOR = 0.5


@dataclass(frozen=True, slots=True)
class Mention:
    """`places` are the words of the question that name the concept."""

    concept: str
    score: float
    places: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class _Name:
    concept: str
    written: str
    terms: tuple[str, ...]
    telling: frozenset[str]
    is_label: bool
    signs: Signs = ()

    def admits(self, word: QuestionWord) -> bool:
        """Whether a word with one of its terms has the right signs: "C#" does not name C++."""
        wanted = [signs for term, signs in zip(self.terms, self.signs, strict=False) if term == word.term]
        return not wanted or None in wanted or word.signs in wanted


class MentionFinder:
    """The longer and rarer a name, the more it counts: "Japanese maple" beats "maple", and both beat "tree"."""

    def __init__(self, taxonomy: Taxonomy, vocabulary: Vocabulary, usage: Mapping[str, float]) -> None:
        self._taxonomy = taxonomy
        self._usage = usage
        self._names = [
            _name(vocabulary, concept.id, written, written == concept.label)
            for concept in taxonomy
            for written in (concept.label, *concept.synonyms)
        ]
        texts, terms = [name.written for name in self._names], [name.terms for name in self._names]
        for number, signs in required_signs(texts, terms, vocabulary.analyzer).items():
            self._names[number] = replace(self._names[number], signs=signs)
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number, name in enumerate(self._names):
            for term in name.telling:
                self._holders[term].append(number)
        self._weights = {
            term: math.log1p(len(taxonomy) / len({self._names[number].concept for number in numbers}))
            * (1 - min(usage.get(term, 0), 0.8) ** 0.5)
            for term, numbers in self._holders.items()
        }
        self._totals = [sum(map(self._weights.__getitem__, sorted(name.telling))) for name in self._names]

    def find(self, words: Sequence[QuestionWord]) -> list[Mention]:
        """The concepts that are mentioned, the likeliest topic first."""
        places = defaultdict(list)
        for place, word in enumerate(words):
            places[word.term].append(place)
        shared: Counter[int] = Counter()
        for term in places:
            shared.update(dict.fromkeys(self._holders.get(term, ()), self._weights.get(term, 0)))
        best: dict[str, Mention] = {}
        for number, weight in shared.items():
            if weight >= _LEAST_COVERAGE * self._totals[number]:
                mention = self._mention(self._names[number], self._totals[number], words, places)
                if mention and (mention.concept not in best or mention.score > best[mention.concept].score):
                    best[mention.concept] = mention
        mentions = (self._with_ancestors(mention, best) for mention in best.values())
        return sorted(mentions, key=lambda mention: (-mention.score, mention.concept))

    def _mention(
        self, name: _Name, total: float, words: Sequence[QuestionWord], places: dict[str, list[int]]
    ) -> Mention | None:
        candidates = sorted(at for term in name.telling for at in places.get(term, ()) if name.admits(words[at]))
        found = []
        for start in candidates:
            window = {words[at].term: at for at in reversed(candidates) if 0 <= at - start < len(name.terms) + _SLACK}
            if score := self._score(name, total, words, sorted(window.values())):
                found.append(Mention(name.concept, score, tuple(sorted(window.values()))))
        if not found:
            return None
        best = max(found, key=lambda mention: mention.score)
        repeats = len({mention.places[-1] for mention in found if len(mention.places) == len(best.places)}) - 1
        return Mention(name.concept, best.score * (1 + _REPEATED * min(repeats, 3)), best.places)

    def _score(self, name: _Name, total: float, words: Sequence[QuestionWord], places: list[int]) -> float:
        met = [words[place] for place in places]
        coverage = sum(self._weights[word.term] for word in met) / total
        if coverage < _LEAST_COVERAGE or self._is_everyday_word(name, met):
            return 0
        start = places[0] - name.terms.index(met[0].term)
        verbatim = start >= 0 and tuple(word.term for word in words[start : start + len(name.terms)]) == name.terms
        weight = sum(self._weights[word.term] * (_MISSPELT if word.meant else 1) for word in met)
        # Of two verbatim names with the same telling words, as "hepatitis" and "hepatitis A", the longer one wins.
        form = _VERBATIM + 0.05 * len(name.terms) if verbatim else 1
        if name.written.isupper() and not (name.is_label or met[0].written.isupper()):
            form *= _ACRONYM_AS_WORD
        return weight * coverage**2 * form * (1 if name.is_label else _SYNONYM) * math.sqrt(met[0].stress)

    def _is_everyday_word(self, name: _Name, met: list[QuestionWord]) -> bool:
        """The acronym "ALL" is not the word "all", and "how" is no part of a name by itself."""
        if name.written.isupper() and len(name.terms) == 1 and not met[0].written.isupper():
            everyday = met[0].role is not Role.TELLING or met[0].term in self._usage
            return met[0].meant is not None or (everyday and not name.is_label)
        return len(met) < len(name.telling) and all(word.role is not Role.TELLING for word in met)

    def _with_ancestors(self, mention: Mention, all_found: dict[str, Mention]) -> Mention:
        """ "The filter of my dryer" is about the filters under dryers, not about dryers or other filters."""
        above = (all_found[step] for step in self._taxonomy.lineage(mention.concept) if step in all_found)
        apart = [other for other in above if not set(other.places) & set(mention.places)]
        if not apart:
            return mention
        support = max(apart, key=lambda other: other.score)
        score = max(mention.score, support.score) + _ANCESTOR * min(mention.score, support.score)
        return Mention(mention.concept, score, tuple(sorted(mention.places + support.places)))


def _name(vocabulary: Vocabulary, concept: str, written: str, is_label: bool) -> _Name:
    words = vocabulary.words(written)
    telling = [word.term for word in words if word.role is not Role.STOP]
    terms = tuple(word.term for word in words)
    # Beside a single telling word, a stop word is what makes the name: "Down payment" is not any payment.
    return _Name(concept, written, terms, frozenset(telling if len(telling) > 1 else terms), is_label)
