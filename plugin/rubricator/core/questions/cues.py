"""Which attribute a question asks for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from rubricator.core.questions.lexicon import Cue, Lexicon
from rubricator.core.questions.words import QuestionWord
from rubricator.core.taxonomy.attributes import Cues
from rubricator.core.text.stop_words import Role, Vocabulary

_NAME_WEIGHT = 1.0
_EDITOR_WEIGHT = 1.5
_PARAPHRASED = 0.6
_KINDRED = 0.7
_SHORTEST_ROOT = 5
_FURTHER_CUES = 0.5
"""Each further cue counts this much less than the one before, so that a long story does not outweigh one clear word."""

_FAULT = ("problem", "fault", "troubleshooting")
_PARAPHRASES = {
    "en": {
        "why": ("cause", "reason"),
        "how many": ("number", "frequency", "estimated"),
        "how common": ("frequency", "estimated"),
        "how often": ("frequency", "regularly"),
        "how long": ("duration", "time"),
        "how much": ("price", "cost", "amount"),
        "what to do": ("advice", "tips", "recommended"),
        **dict.fromkeys(("tell me about", "explain", "describe"), ("overview", "definition", "information")),
        **dict.fromkeys(("how likely", "how rare"), ("risk", "chance", "frequency")),
        **dict.fromkeys(("how can I tell", "how do I know"), ("signs", "symptoms", "check")),
        **dict.fromkeys(("get rid of", "fix", "remedy", "remedies", "cure"), ("solution", "repair", "treatment")),
        "what happens if": ("consequences", "outcome", "complications"),
        **dict.fromkeys(
            ("won't", "wont", "will not", "doesn't", "doesnt", "can't", "not working", "stopped", "broken", "wrong"),
            _FAULT,
        ),
        **dict.fromkeys(("isn't", "isnt", "aren't", "no longer"), _FAULT),
    }
}
"""Question forms seldom occur in answers, so each borrows the cues of some everyday words, if a project has those."""


@dataclass(frozen=True, slots=True)
class Asked:
    attribute: str
    score: float
    words: tuple[str, ...]


def diminishing_sum(weights: Iterable[float]) -> float:
    """The weights come the greatest first."""
    return sum(weight * _FURTHER_CUES**rank for rank, weight in enumerate(weights))


def edited_cues(lexicon: Lexicon, edits: Iterable[Cues], vocabulary: Vocabulary) -> dict[str, tuple[Cue, ...]]:
    """Each attribute's cues: what editors added, the words of its own name, and what was learned."""
    by_attribute = {edit.attribute: edit for edit in edits}
    terms = vocabulary.analyzer.terms
    table = {}
    for attribute, learned in lexicon.cues.items():
        edit = by_attribute.get(attribute, Cues(attribute))
        named = [attribute[word.start : word.end] for word in vocabulary.words(attribute) if word.role is not Role.STOP]
        # One word of a longer name is a weaker sign than all of it.
        cues = [Cue(word, _EDITOR_WEIGHT) for word in edit.added]
        cues += [Cue(word, round(_NAME_WEIGHT / len(named) ** 0.5, 3)) for word in named]
        kept: dict[tuple[str, ...], Cue] = {}
        for cue in sorted([*cues, *learned], key=lambda cue: -cue.weight):
            kept.setdefault(terms(cue.word), cue)
        removed = set(map(terms, edit.removed))
        table[attribute] = tuple(cue for key, cue in kept.items() if key and key not in removed)
    return table


class CueFinder:
    def __init__(self, cues: Mapping[str, Sequence[Cue]], vocabulary: Vocabulary, removed: Iterable[str]) -> None:
        removed_forms = set(map(vocabulary.analyzer.terms, removed))
        self._starting_with: dict[str, list[tuple[tuple[str, ...], str, float]]] = defaultdict(list)
        self.weights: dict[str, dict[str, float]] = defaultdict(dict)
        for attribute, own in cues.items():
            for cue in own:
                terms = vocabulary.analyzer.terms(cue.word)
                self.weights[attribute].setdefault(terms[-1], cue.weight)
                self._starting_with[terms[0]].append((terms, attribute, cue.weight))
        for form, words in _PARAPHRASES.get(vocabulary.analyzer.language, {}).items():
            terms, meant = vocabulary.analyzer.terms(form), set(map(vocabulary.analyzer.terms, words))
            borrowed = [cue for each in sorted(meant) for cue in self._starting_with.get(each[0], ()) if cue[0] == each]
            if terms not in removed_forms:
                self._starting_with[terms[0]] += [(terms, name, weight * _PARAPHRASED) for _, name, weight in borrowed]
        self._by_root: dict[str, list[str]] = defaultdict(list)
        for term in self._starting_with:
            self._by_root[term[:_SHORTEST_ROOT]].append(term)

    def find(self, words: Sequence[QuestionWord]) -> list[Asked]:
        """The attributes that the words ask for, the likeliest first."""
        found: dict[str, dict[str, tuple[float, str]]] = defaultdict(dict)
        for place, word in enumerate(words):
            for attribute, weight, met in self._cues_at(words[place:]):
                sighting = weight * word.stress**2, " ".join(each.written for each in met)
                found[attribute][word.term] = max(sighting, found[attribute].get(word.term, sighting))
        asked = []
        for attribute, sightings in found.items():
            ranked = sorted(sightings.values(), reverse=True)
            score = diminishing_sum(weight for weight, _ in ranked)
            asked.append(Asked(attribute, score, tuple(written for _, written in ranked[:3])))
        return sorted(asked, key=lambda each: (-each.score, each.attribute))

    def _cues_at(self, words: Sequence[QuestionWord]) -> Iterator[tuple[str, float, Sequence[QuestionWord]]]:
        """The cues that begin at the first word. Kindred words count, as stemming parts "treat" from "treatment"."""
        own = words[0].term
        for first in self._by_root.get(own[:_SHORTEST_ROOT], ()):
            if first.startswith(own) or own.startswith(first):
                for terms, attribute, weight in self._starting_with[first]:
                    met = words[: len(terms)]
                    if tuple(word.term for word in met[1:]) == terms[1:]:
                        yield attribute, weight * (1 if first == own else _KINDRED), met
