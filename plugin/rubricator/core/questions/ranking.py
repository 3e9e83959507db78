"""Which of a concept's documents answer a question best, and so which attribute was asked for."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rubricator.core.documents import Document
from rubricator.core.model import Model
from rubricator.core.questions.cues import Asked, diminishing_sum
from rubricator.core.questions.reader import CLEAR_CUE, Reading, Topic
from rubricator.core.rubric import concepts_of, rubric_in

_NEARLY_AS_LIKELY = 0.6
_UNSURE_ATTRIBUTE = 0.95
_OUTSIDE_TITLE = 0.7
# On the scale of cue weights, where an attribute's own name has 1:
_WORDS_WORTH = 0.35
_UNDER_CONCEPT = 0.02
_CLEAR_LEAD = 0.1


@dataclass(frozen=True, slots=True)
class Candidate:
    """`place` is the document's among those given. `words` are the question's that it holds, the most telling first."""

    place: int
    attribute: str | None = None
    score: float = 0
    words: tuple[str, ...] = ()


def rank(model: Model, documents: Sequence[Document], topic: Topic, reading: Reading) -> list[Candidate]:
    """The best first. A document that was too unsure for an attribute of its own counts with the model's guess."""
    rubrics = [rubric_in(document.source) for document in documents]
    unsure = [document for document, rubric in zip(documents, rubrics, strict=True) if not rubric.get("attribute")]
    guesses = iter(model.classify(unsure, strategy="flat") if unsure else ())
    worth = {each.attribute: each.score for each in reading.attributes}
    candidates = []
    for place, (rubric, matches) in enumerate(zip(rubrics, _matches(model, documents, reading), strict=True)):
        attribute = rubric.get("attribute") or next(guesses).attribute
        score = worth.get(attribute or "", 0) * (1 if rubric.get("attribute") else _UNSURE_ATTRIBUTE)
        score += _WORDS_WORTH * diminishing_sum(weight for weight, _ in matches)
        score -= _UNDER_CONCEPT * set(topic.concepts).isdisjoint(concepts_of(rubric))
        candidates.append(Candidate(place, attribute, score, tuple(written for _, written in matches[:3])))
    return sorted(candidates, key=lambda candidate: -candidate.score)


def asked_for(reading: Reading, ranked: Sequence[Candidate] = ()) -> Asked | None:
    """The attribute that the cues ask for, unless a document of another holds the question's words far better."""
    cued = _cued(reading, {each.attribute for each in ranked})
    best_of_pair = next((each for each in ranked if cued and each.attribute == cued.attribute), None)
    if cued and ranked and (best := ranked[0]).attribute and best.words:
        to_beat = best_of_pair.score if best_of_pair else cued.score
        if best.score >= to_beat + _CLEAR_LEAD:
            return Asked(best.attribute, best.score, best.words)
    return cued


def _cued(reading: Reading, available: Collection[str | None]) -> Asked | None:
    """The likeliest attribute, or one nearly as likely that the concept has an answer for."""
    clear = [each for each in reading.attributes if each.score >= CLEAR_CUE]
    close = (each for each in clear if each.score >= _NEARLY_AS_LIKELY * clear[0].score and each.attribute in available)
    return next(close, clear[0] if clear else None)


def _matches(model: Model, documents: Sequence[Document], reading: Reading) -> list[list[tuple[float, str]]]:
    """The question's words in each document, the weightiest first. One that most of them hold tells none apart."""
    tokens, titles = model.analyzer.documents(documents), model.analyzer.texts(each.title for each in documents)
    held = [reading.details.keys() & tokens.of(place) for place in range(len(documents))]
    holders = Counter(term for terms in held for term in terms)

    def match(term: str, title: Collection[str]) -> tuple[float, str]:
        weight, written = reading.details[term]
        rarity = 1 - math.log(holders[term]) / math.log(len(documents) + 1)
        return weight * rarity * (1 if term in title else _OUTSIDE_TITLE), written

    return [sorted((match(term, titles.of(at)) for term in terms), reverse=True) for at, terms in enumerate(held)]
