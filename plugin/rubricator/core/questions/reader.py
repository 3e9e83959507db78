"""A question in the user's words becomes a concept and an attribute."""

from collections.abc import Iterable
from dataclasses import dataclass

from rubricator.core.clustering.vocabulary import Role, Vocabulary
from rubricator.core.questions.cues import Asked, CueFinder, edited_cues
from rubricator.core.questions.lexicon import Lexicon
from rubricator.core.questions.mentions import Mention, MentionFinder
from rubricator.core.questions.words import Speller
from rubricator.core.steering import Cues
from rubricator.core.taxonomy import Taxonomy
from rubricator.errors import InputError

MAX_QUESTION_LENGTH = 5000
CLEAR_CUE = 0.05
"""Below this, a word only happened to occur in an attribute's examples."""

_RUNNER_UP = 0.5
_AS_GOOD = 0.9


@dataclass(frozen=True, slots=True)
class Reading:
    """How a question was read.

    `concepts` holds the likeliest topics in order, each with any others that the same words name about as well.
    `attributes` are those that may be meant, the likeliest first; the usual one is there even without a cue word.
    `words` are the telling words as corrected, apart from the concept's name.
    """

    concepts: tuple[tuple[str, ...], ...]
    concept_words: tuple[str, ...]
    attributes: tuple[Asked, ...]
    corrections: dict[str, str]
    words: tuple[str, ...]


class QuestionReader:
    def __init__(self, taxonomy: Taxonomy, lexicon: Lexicon, language: str, edits: Iterable[Cues] = ()) -> None:
        vocabulary = Vocabulary(language, "")
        self.cues = edited_cues(lexicon, edits, vocabulary)
        names = [name for concept in taxonomy for name in (concept.label, *concept.synonyms)]
        cue_words = [cue.word for cues in self.cues.values() for cue in cues]
        self._speller = Speller(vocabulary, names + cue_words, lexicon.usage)
        self._mentions = MentionFinder(taxonomy, vocabulary, lexicon.usage)
        self._usual = lexicon.usual
        self._asked = CueFinder(self.cues, vocabulary)

    def cue_weights(self, attribute: str | None) -> dict[str, float]:
        """The terms that an answer with this attribute is likely to hold."""
        return self._asked.weights.get(attribute or "", {})

    def read(self, question: str) -> Reading:
        if not question.strip():
            raise InputError("the question is empty")
        if len(question) > MAX_QUESTION_LENGTH:
            raise InputError(f"the question is longer than {MAX_QUESTION_LENGTH:,} characters")
        words = self._speller.words(question)
        mentions = self._mentions.find(words)
        named = [words[place] for place in mentions[0].places] if mentions else []
        rest = [word for word in words if word.term not in {each.term for each in named}]
        asked = {each.attribute: each for each in self._asked.find(rest)}
        if self._usual and (self._usual not in asked or asked[self._usual].score < CLEAR_CUE):
            asked[self._usual] = Asked(self._usual, CLEAR_CUE, ())
        return Reading(
            concepts=_topics(mentions),
            concept_words=tuple(word.written for word in named),
            attributes=tuple(sorted(asked.values(), key=lambda each: -each.score)),
            corrections={word.written: word.meant for word in words if word.meant},
            words=tuple(dict.fromkeys(word.meant or word.written for word in rest if word.role is not Role.STOP)),
        )


def _topics(mentions: list[Mention]) -> tuple[tuple[str, ...], ...]:
    topics: list[list[Mention]] = []
    for mention in mentions[:10]:
        head = topics[-1][0] if topics else None
        if head and mention.places == head.places and mention.score >= _AS_GOOD * head.score:
            topics[-1].append(mention)
        elif mention.score >= _RUNNER_UP * mentions[0].score:
            topics.append([mention])
    return tuple(tuple(mention.concept for mention in topic) for topic in topics[:3])
