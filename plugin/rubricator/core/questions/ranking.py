"""Which documents answer a question best, and so which concept and attribute it was about.

Concept, attribute, words and meaning each add to a document's score. None of them shuts a document out.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from rubricator.core.documents import Document
from rubricator.core.encoder import Encoder, text_of
from rubricator.core.model import Model
from rubricator.core.questions.cues import Asked, diminishing_sum
from rubricator.core.questions.reader import CLEAR_CUE, Reading, Topic
from rubricator.core.rubric import Rubric, RubricField, concepts_of
from rubricator.core.taxonomy import Taxonomy
from rubricator.core.text import Tokens

MOST_ENCODED = 40
"""How many documents a question may have the encoder read."""

_GUESSES = 3
_CHARACTERS_READ = 30_000
_NEARLY_AS_LIKELY = 0.6
_OUTSIDE_TITLE = 0.7
_GUESSED = 0.85
_SURE_CUE = 0.4
_CLEAR_LEAD = 0.5
_CLOSE_IN_MEANING, _FAR_IN_MEANING = 0.4, 0.25
_ENOUGH_WORDS = 0.6


@dataclass(frozen=True, slots=True)
class Signals:
    """What speaks for a document, each from 0 to about 1; or the weight of each."""

    cue: float = 0
    """How strongly the question asks for its attribute, or a little less for the model's best guess at that."""
    at: float = 0
    under: float = 0
    above: float = 0
    """It is filed at, at or under, or above the concept that the question names."""
    near: float = 0
    """It is filed under a concept that the question names less well, or that it may be about."""
    name: float = 0
    """The share of the concept's name that its title has."""
    words: float = 0
    coverage: float = 0
    """The question's rarer words that it holds, and the share of all that the question says."""
    meaning: float = 0
    gist: float = 0
    """Its cosine with the question, and with the question less the concept's name, which all its documents share."""

    def score(self, weights: "Signals") -> float:
        return float(sum(getattr(self, name) * getattr(weights, name) for name in Signals.__slots__))


# Rounded from a softmax regression on questions other than those of the benchmarks.
_FOR_A_PAIR = Signals(cue=7, at=2, under=7, above=3.5, near=3.5, name=5, words=4, coverage=1, gist=2)
"""The weights for a question that only names a concept and an attribute."""
_FOR_DETAILS = Signals(cue=2, under=4, above=2.5, near=2, words=4.5, coverage=0.5, meaning=11, gist=11)
"""Those for one that says much more. Most lie between."""


@dataclass(frozen=True, slots=True)
class Candidate:
    """`place` is the document's among those given. `words` are the question's that it holds, the most telling first.

    `detail` is how much the question says besides its concept and a sure attribute, from 0 to 1.
    """

    place: int
    attribute: str | None
    lineage: frozenset[str]
    signals: Signals
    words: tuple[str, ...]
    detail: float

    @property
    def score(self) -> float:
        return self.detail * self.signals.score(_FOR_DETAILS) + (1 - self.detail) * self.signals.score(_FOR_A_PAIR)


def classified(model: Model, question: str, reading: Reading) -> Reading:
    """The reading of a question that names no concept: it is classified like a document."""
    prediction = model.predict([Document("", text=question)], thorough=True)
    filed = model.decide(prediction, *model.choices(None, None))[0].concepts
    likeliest = prediction.concepts.evidence.probabilities.row(0)[:_GUESSES]
    guesses = tuple(model.filer.tree.class_ids[each] for each, _ in likeliest) if model.encoder else ()
    return replace(reading, topics=(Topic(filed[:1]),) if filed else (), guesses=guesses)


def rank(model: Model, documents: Sequence[Document], reading: Reading, field: RubricField) -> list[Candidate]:
    """The best first. A document that was too unsure for an attribute of its own counts with the model's guess."""
    if not documents:
        return []
    documents = [replace(each, text=each.text[:_CHARACTERS_READ]) for each in documents]
    taxonomy, rubrics = model.taxonomy, [field.read(document.source) for document in documents]
    asked_in = model.analyzer.of(reading.language)
    tokens, titles = model.analyzer.documents(documents), asked_in.texts(each.title for each in documents)
    attributes, matches = _attributes(model, documents, tokens, rubrics, reading), _matches(tokens, titles, reading)
    named = {concept for topic in reading.topics[:1] if topic.words for concept in topic.concepts}
    above = {step for concept in named for step in taxonomy.lineage(concept)} - named
    others = {concept for topic in reading.topics for concept in topic.concepts}.union(reading.guesses) - named
    name = set(asked_in.terms(" ".join(reading.name)))
    said = sum(weight for weight, _ in reading.details.values())
    cue_words = {word for each in reading.attributes[:1] if each.score > _SURE_CUE for word in each.words}
    detail = min(sum(weight for weight, written in reading.details.values() if written not in cue_words), 1)
    candidates = []
    for place, (rubric, (attribute, cue), found) in enumerate(zip(rubrics, attributes, matches, strict=True)):
        filed = set(filter(None, map(taxonomy.current, concepts_of(rubric))))
        lineage = frozenset(step for concept in filed for step in taxonomy.lineage(concept))
        under = bool(named & lineage)
        signals = Signals(
            cue=cue,
            at=bool(named & filed),
            under=under,
            above=not under and bool(above & filed),
            near=not under and bool(others & lineage),
            name=len(name.intersection(titles.of(place))) / len(name.union(titles.of(place))) if name else 0,
            words=diminishing_sum(weight for weight, _ in found),
            coverage=sum(reading.details[term][0] for _, term in found) / said if said else 0,
        )
        written = tuple(reading.details[term][1] for _, term in found[:3])
        candidates.append(Candidate(place, attribute, lineage, signals, written, detail))
    return _best_first(candidates)


def with_meaning(
    ranked: Sequence[Candidate], documents: Sequence[Document], question: str, reading: Reading, encoder: Encoder
) -> list[Candidate]:
    """The best candidates in a new order, which counts their meaning too; then the others."""
    best, gist = ranked[:MOST_ENCODED], question
    for word in reading.topics[0].words if reading.topics else ():
        gist = re.sub(rf"(?<!\w){re.escape(word)}(?!\w)", "", gist)
    vectors = encoder.encode([question, " ".join(gist.split()), *(text_of(documents[each.place]) for each in best)])
    read = [
        replace(each, signals=replace(each.signals, meaning=whole, gist=rest))
        for each, (whole, rest) in zip(best, (vectors[2:] @ vectors[:2].T).tolist(), strict=True)
    ]
    return [*_best_first(read), *ranked[MOST_ENCODED:]]


def topic_of(reading: Reading, ranked: Sequence[Candidate]) -> Topic | None:
    """The concept that the question is about. One that it does not name must be borne out by the best answer."""
    if not reading.topics:
        return None
    answered = next((each for each in reading.topics if ranked and ranked[0].lineage & set(each.concepts)), None)
    if reading.topics[0].words:
        return answered or reading.topics[0]
    return answered if answered and is_answered(ranked) else None


def is_answered(ranked: Sequence[Candidate]) -> bool:
    """Whether the best document is close to the question: in meaning if that was read, and else in its words."""
    if not ranked:
        return False
    best = ranked[0].signals
    has_the_words = best.coverage >= _ENOUGH_WORDS
    return best.meaning >= (_FAR_IN_MEANING if has_the_words else _CLOSE_IN_MEANING) if best.meaning else has_the_words


def asked_for(reading: Reading, ranked: Sequence[Candidate], *, on_topic: bool) -> Asked | None:
    """The attribute that the cues ask for, or the best answer's. A sure cue yields only to a far better answer.

    A question about no concept has an attribute only if its cue is sure and it has a close answer.
    """
    cued = _cued(reading, {each.attribute for each in ranked if each.signals.under or each.signals.near})
    if not (on_topic or (cued and cued.score > _SURE_CUE and is_answered(ranked))):
        return None
    if not (cued and ranked) or (best := ranked[0]).attribute == cued.attribute:
        return cued
    with_cue = next((each.score for each in ranked if each.attribute == cued.attribute), best.score + cued.score)
    leads = cued.score <= _SURE_CUE or best.score >= with_cue + _CLEAR_LEAD
    fits_details = best.words or (best.signals.gist and best.detail)
    if not (leads and fits_details):
        return cued
    return Asked(best.attribute, best.score, best.words) if best.attribute else None


def _best_first(candidates: Sequence[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.score)


def _cued(reading: Reading, available: Collection[str | None]) -> Asked | None:
    """The likeliest attribute, or one nearly as likely that the concept has an answer for."""
    clear = [each for each in reading.attributes if each.score >= CLEAR_CUE]
    close = (each for each in clear if each.score >= _NEARLY_AS_LIKELY * clear[0].score and each.attribute in available)
    return next(close, clear[0] if clear else None)


def _attributes(
    model: Model, documents: Sequence[Document], tokens: Tokens, rubrics: Sequence[Rubric], reading: Reading
) -> Iterator[tuple[str | None, float]]:
    """Each document's attribute or the best guess at it, and the cue for that or for another that it may well treat."""
    cues, classifier = {each.attribute: each.score for each in reading.attributes}, model.attributes
    guesses: Sequence[str | None] = [None] * len(documents)
    expected = [0.0] * len(documents)
    if classifier.attributes:
        concepts = [_guessed_concept(model.taxonomy, rubric) for rubric in rubrics]
        prediction = classifier.predict(documents, tokens, concepts)
        guesses = classifier.decide(prediction, None)
        expected = (prediction.probabilities[:, :-1] @ [cues.get(name, 0) for name in classifier.attributes]).tolist()
    for rubric, guess, chance in zip(rubrics, guesses, expected, strict=True):
        own = rubric.get("attribute")
        cue = cues.get(own, 0) if own else _GUESSED * cues.get(guess or "", 0)
        yield own or guess, cue if own and rubric.get("status") == "editor" else max(cue, chance)


def _guessed_concept(taxonomy: Taxonomy, rubric: Rubric) -> str | None:
    return taxonomy.current(next(iter(concepts_of({"concept": rubric.get("guess")})), ""))


def _matches(tokens: Tokens, titles: Tokens, reading: Reading) -> list[list[tuple[float, str]]]:
    """The question's terms in each document, the weightiest first. One that most of them hold tells none apart."""
    held = [reading.details.keys() & tokens.of(place) for place in range(len(tokens))]
    holders = Counter(term for terms in held for term in terms)

    def match(term: str, title: Collection[str]) -> tuple[float, str]:
        rarity = 1 - math.log(holders[term]) / math.log(len(tokens) + 1)
        return reading.details[term][0] * rarity * (1 if term in title else _OUTSIDE_TITLE), term

    return [sorted((match(term, titles.of(at)) for term in terms), reverse=True) for at, terms in enumerate(held)]
