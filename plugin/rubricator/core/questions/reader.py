"""A question in the user's words becomes a concept and an attribute."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rubricator.core.documents import Document
from rubricator.core.questions.cues import Asked, CueFinder, edited_cues
from rubricator.core.questions.lexicon import Lexicon
from rubricator.core.questions.mentions import Mention, MentionFinder
from rubricator.core.questions.words import QuestionWord, Speller
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.taxonomy.attributes import Cues
from rubricator.core.taxonomy.localizing import localized
from rubricator.core.text import Analyzer
from rubricator.core.text.stop_words import Role, Vocabulary
from rubricator.errors import InputError

MAX_QUESTION_LENGTH = 5000
CLEAR_CUE = 0.05
"""Below this, a word only happened to occur in an attribute's examples."""

_RUNNER_UP = 0.5
_AS_GOOD = 0.9
_EVERYDAY = 0.3
_LEAST_SAID = 0.1
_USUAL_YIELDS = 0.55
"""In "details of the prices", the usual attribute's word only frames the other's."""


@dataclass(frozen=True, slots=True)
class Topic:
    """A concept, with any others that the same `words` name about as well."""

    concepts: tuple[str, ...]
    words: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Reading:
    """How a question was read.

    `topics` and `attributes` come the likeliest first; the usual attribute is there even without a cue word.
    `words` are the telling words as corrected, apart from the concept's name. `details` has their terms, each with
    how much it says, from 0 to 1, and as it was written. `guesses` are concepts that are only worth a look.
    """

    topics: tuple[Topic, ...]
    attributes: tuple[Asked, ...]
    corrections: dict[str, str]
    words: tuple[str, ...]
    details: dict[str, tuple[float, str]]
    guesses: tuple[str, ...] = ()
    language: str = ""

    @property
    def name(self) -> tuple[str, ...]:
        """The words that name the likeliest topic, as corrected."""
        return tuple(self.corrections.get(word, word) for topic in self.topics[:1] for word in topic.words)


def check_question(question: str) -> None:
    if not question.strip():
        raise InputError("the question is empty")
    if len(question) > MAX_QUESTION_LENGTH:
        raise InputError(f"the question is longer than {MAX_QUESTION_LENGTH:,} characters")


class QuestionReader:
    def __init__(self, taxonomy: Taxonomy, lexicon: Lexicon, language: str, edits: Sequence[Cues] = ()) -> None:
        self._language = language
        vocabulary = Vocabulary(language, "")
        self.cues = edited_cues(lexicon, edits, vocabulary)
        names = [name for concept in taxonomy for name in (concept.label, *concept.synonyms)]
        cue_words = [cue.word for cues in self.cues.values() for cue in cues]
        self._speller = Speller(vocabulary, names + cue_words, lexicon.usage)
        self._mentions = MentionFinder(taxonomy, vocabulary, lexicon.usage)
        self._usual = lexicon.usual
        self._usage = lexicon.usage
        self._asked = CueFinder(self.cues, vocabulary, (word for edit in edits for word in edit.removed))

    def cue_weights(self, attribute: str | None) -> dict[str, float]:
        """The terms that an answer with this attribute is likely to hold."""
        return self._asked.weights.get(attribute or "", {})

    def read(self, question: str) -> Reading:
        check_question(question)
        words = self._speller.words(question)
        mentions = self._mentions.find(words)
        named = [words[place] for place in mentions[0].places] if mentions else []
        rest = [word for word in words if word.term not in {each.term for each in named}]
        asked = {each.attribute: each for each in self._asked.find(rest)}
        if self._usual:
            cued = asked.get(self._usual, Asked(self._usual, 0, ()))
            score = cued.score * _USUAL_YIELDS
            asked[self._usual] = replace(cued, score=score) if score >= CLEAR_CUE else Asked(self._usual, CLEAR_CUE, ())
        telling = [word for word in rest if word.role is not Role.STOP]
        return Reading(
            topics=_topics(mentions, words),
            attributes=tuple(sorted(asked.values(), key=lambda each: -each.score)),
            corrections={word.written: word.meant for word in words if word.meant},
            words=tuple(dict.fromkeys(word.meant or word.written for word in telling)),
            details={word.term: (self._says(word), word.written) for word in sorted(telling, key=self._says)},
            language=self._language,
        )

    def _says(self, word: QuestionWord) -> float:
        """Little if it is an everyday word, is used about most concepts, or stands in the story around the question."""
        worth = 1 if word.role in (Role.TELLING, Role.NUMBER) else _EVERYDAY
        return worth * word.stress**2 * max(1 - math.sqrt(self._usage.get(word.term, 0)), _LEAST_SAID)


class MultilingualReader(QuestionReader):
    """Reads each question in its own language."""

    def __init__(self, taxonomy: Taxonomy, lexicon: Lexicon, analyzer: Analyzer, edits: Sequence[Cues] = ()) -> None:
        first, *others = languages = analyzer.languages
        super().__init__(localized(taxonomy, first, languages), lexicon, first, edits)
        self._analyzer = analyzer
        self._others = {
            language: QuestionReader(localized(taxonomy, language, languages), lexicon, language, edits)
            for language in others
        }

    def read(self, question: str) -> Reading:
        check_question(question)
        other = self._others.get(self._analyzer.language_of(Document("", text=question)))
        return other.read(question) if other else super().read(question)


def _topics(mentions: list[Mention], words: list[QuestionWord]) -> tuple[Topic, ...]:
    topics: list[list[Mention]] = []
    for mention in mentions[:10]:
        head = topics[-1][0] if topics else None
        if head and mention.places == head.places and mention.score >= _AS_GOOD * head.score:
            topics[-1].append(mention)
        elif mention.score >= _RUNNER_UP * mentions[0].score:
            topics.append([mention])
    return tuple(
        Topic(tuple(mention.concept for mention in topic), tuple(words[place].written for place in topic[0].places))
        for topic in topics[:3]
    )
