"""Explanations: why a document was filed where it was, the words that decided it, and what is near in meaning."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rubricator.core.arrays import Floats
from rubricator.core.documents import Document
from rubricator.core.filing.chances import Chances
from rubricator.core.filing.filer import Filer
from rubricator.core.filing.placement import ConceptPrediction
from rubricator.core.filing.sources import Scores
from rubricator.core.filing.sources.centroids import CentroidScores
from rubricator.core.filing.sources.meaning import MeaningSource
from rubricator.core.filing.strategies import UNFILED
from rubricator.core.learning.features.ngrams import CHARS, PAIR, WORD
from rubricator.core.rules import RuleWeight
from rubricator.core.text import Tokens
from rubricator.core.values import as_text

Stop = Literal["sure", "unsure", "unfamiliar", "no-evidence", "rule", "strategy"]
_RUNNERS_UP = 4
_WORDS = 10
_LONGEST_VALUE = 200
_NEAREST_CONCEPTS, _NEAREST_EXAMPLES = 5, 3


@dataclass(frozen=True, slots=True)
class ConceptCandidate:
    """A concept's probability; on the path to the guess, with its descendants', and the confidence in it."""

    concept: str
    label: str
    probability: float
    confidence: float | None = None


@dataclass(frozen=True, slots=True)
class DecidingWord:
    """What a word adds to the guess's score, over what it adds to the runners-up. Below 0 it speaks against."""

    word: str
    weight: float


@dataclass(frozen=True, slots=True)
class DecidingValue:
    """What a field of evidence adds to the guess's log-odds, over what it adds to the runners-up."""

    field: str
    value: str
    weight: float


@dataclass(frozen=True, slots=True)
class NearConcept:
    concept: str
    label: str
    similarity: float


@dataclass(frozen=True, slots=True)
class NearExample:
    """An example's id and `opening`, with the labels of its concepts."""

    id: str
    opening: str
    labels: tuple[str, ...]
    similarity: float


@dataclass(frozen=True, slots=True)
class Meaning:
    """What is nearest in meaning, by cosine. It had a part in the filing only if the encoder was `consulted`."""

    consulted: bool
    concepts: tuple[NearConcept, ...]
    examples: tuple[NearExample, ...]


@dataclass(frozen=True, slots=True)
class Reasons:
    """`levels` run from the top down to the guess. `names` are the guess's names that the document uses.

    In a project of several languages, `language` is the one that it was read in.
    """

    stop: Stop
    reason: str
    threshold: float | None = None
    levels: tuple[ConceptCandidate, ...] = ()
    runners_up: tuple[ConceptCandidate, ...] = ()
    words: tuple[DecidingWord, ...] = ()
    names: tuple[str, ...] = ()
    rules: tuple[RuleWeight, ...] = ()
    meaning: Meaning | None = None
    values: tuple[DecidingValue, ...] = ()
    language: str | None = None


def give_reasons(
    filer: Filer, prediction: ConceptPrediction, document: Document, tokens: Tokens, strategy: str, error_rate: float
) -> Reasons:
    """For a batch of one document."""
    evidence, threshold = prediction.evidence, filer.threshold(error_rate)
    tree, rules = filer.tree, filer.hybrid.fired_on(document, filer.analyzer)
    if evidence.silent[0]:
        if not evidence.probabilities.values.any():
            return Reasons("rule", "Rules forbid every concept that it could belong to.", rules=rules)
        return Reasons("no-evidence", "It has no word that the model knows, and no name or rule applies.", rules=rules)

    def candidate(concept: int, probability: float, confidence: float | None = None) -> ConceptCandidate:
        sure = round(float(confidence), 4) if confidence is not None and filer.has_examples else None
        return ConceptCandidate(
            tree.ids[concept], tree.taxonomy[tree.ids[concept]].label, round(float(probability), 4), sure
        )

    guess, likeliest = int(evidence.guesses[0]), evidence.probabilities.row(0)[1 : _RUNNERS_UP + 1]
    rivals = {column: chance for column, chance in likeliest if chance > 0}
    steps = zip(evidence.paths[0], evidence.path_masses[0], prediction.confidence[0], strict=True)
    # An `always` rule leaves no runner-up, so the guess is held against what would have been likeliest without it.
    against = list(rivals) or [column for column, _ in evidence.stacked.row(0) if column != guess][:1]
    found = filer.names.matches([document], tokens).phrases
    by_transfer = filer.calibration.transferred and filer.has_examples
    return Reasons(
        *(_why_several(filer, prediction, strategy, threshold) or _why_it_stopped(prediction, strategy, threshold)),
        round(threshold, 4) if strategy == "climb" else None,
        tuple(candidate(*step) for step in steps)[::-1],
        tuple(candidate(tree.classes[column], chance) for column, chance in rivals.items()),
        () if by_transfer else _deciding_words(evidence.scores.centroids, tokens, guess, against),
        tuple(dict.fromkeys(filer.names.texts[name] for name in found[filer.names.classes[found] == guess])),
        rules,
        values=_deciding_values(filer, evidence.scores, document, guess, against),
    )


def nearest_in_meaning(filer: Filer, source: MeaningSource, vector: Floats, consulted: bool) -> Meaning:
    def label(column: int) -> str:
        return filer.tree.taxonomy[filer.tree.class_ids[column]].label

    def nearest(cosines: Floats, count: int) -> list[tuple[int, float]]:
        return [(at, round(float(cosines[at]), 3)) for at in np.argsort(-cosines, kind="stable")[:count].tolist()]

    concepts = [
        NearConcept(filer.tree.class_ids[column], label(column), cosine)
        for column, cosine in nearest(source.score(vector[None]).cosines.toarray()[0], _NEAREST_CONCEPTS)
    ]
    examples = []
    for row, cosine in nearest(source.example_cosines(vector), _NEAREST_EXAMPLES) if filer.neighbours else ():
        example, labels = filer.neighbours[row], tuple(map(label, source.truth[[row]].indices.tolist()))
        examples.append(NearExample(example.id, example.opening, labels, min(cosine, 1)))
    return Meaning(consulted, tuple(concepts), tuple(examples))


def _why_several(
    filer: Filer, prediction: ConceptPrediction, strategy: str, threshold: float
) -> tuple[Stop, str] | None:
    """Where more than the path to the guess has a say."""
    found, tree, multilabel = prediction.frontier, filer.tree, filer.calibration.multilabel
    if not (found and multilabel.sections and strategy == "climb"):
        return None
    given, needed = found.chances.take(found.given(threshold, len(tree))), f"the {threshold:.1%} needed"

    def told(chances: Chances) -> str:
        cells = zip(chances.concepts.tolist(), chances.values.tolist(), strict=True)
        return ", ".join(f'"{tree.taxonomy[tree.ids[concept]].label}" ({chance:.1%})' for concept, chance in cells)

    on_path = prediction.nodes(strategy, threshold)
    if not multilabel.subjects and given.concepts.tolist() == tree.concepts[on_path[on_path != UNFILED]].tolist():
        return None
    if len(given.rows):
        stop: Stop = "sure" if tree.is_leaf[given.concepts[0]] else "unsure"
        needed += ", with up to twice that doubt for a text with several topics" * bool(given.values.min() < threshold)
        return stop, f"Each concept is judged on its own, and these reach {needed}: {told(given)}."
    if prediction.novel[0]:
        return None
    best = found.chances.take(np.argsort(-found.chances.values)[:1])
    return "unsure", f"No concept reaches {needed}" + (f": the nearest is {told(best)}." if len(best.rows) else ".")


def _why_it_stopped(prediction: ConceptPrediction, strategy: str, threshold: float) -> tuple[Stop, str]:
    evidence, tree = prediction.evidence, prediction.evidence.tree
    node, path = int(prediction.nodes(strategy, threshold)[0]), evidence.paths[0].tolist()
    if strategy != "climb":
        return "strategy", f'The strategy "{strategy}" chose it, without regard to the error rate.'
    if prediction.novel[0]:
        if not evidence.scores.examples.any():
            return "unfamiliar", "It is far from every concept."
        return "unfamiliar", "It is unlike the examples, so the error rate would not hold for it."

    def told(step: int) -> str:
        chance = float(prediction.confidence[0, step])
        # A near miss must not be rounded up to the threshold.
        shown = min(chance, round(threshold, 3) - 0.001) if chance < threshold else chance
        return f'"{tree.taxonomy[tree.ids[path[step]]].label}" is {max(shown, 0):.1%} sure'

    needed = f"the {threshold:.1%} needed"
    if node == UNFILED:
        highest = max(np.flatnonzero(prediction.ranking.confidence[0] >= 0), default=0)
        return "unsure", f"At best {told(int(highest))}, short of {needed}."
    step = path.index(node)
    if evidence.forced[0] and prediction.confidence[0, step] == 1:
        return "rule", "A rule says that it always belongs there."
    if step:
        return "unsure", f"{told(step)}, but {told(step - 1)}, short of {needed}."
    return "sure", f"{told(0)}, which reaches {needed}."


def _deciding_values(
    filer: Filer, scores: Scores, document: Document, guess: int, rivals: list[int]
) -> tuple[DecidingValue, ...]:
    if scores.fields is None:
        return ()
    cascade = filer.calibration.cascade
    stacker = cascade.stacker if cascade and scores.meaning else filer.calibration.stacker
    added = scores.fields.by_field(np.array([guess, *rivals]), stacker.by_source(scores)[-1])
    weights = {path: float(own[0] - own[1:].sum() / max(len(rivals), 1)) for path, own in added.items()}
    values = (
        DecidingValue(path, ", ".join(map(as_text, found))[:_LONGEST_VALUE], round(weights[path], 4))
        for path, found in document.values(weights)
    )
    return tuple(sorted(values, key=lambda each: -each.weight))


def _deciding_words(scores: CentroidScores, tokens: Tokens, guess: int, rivals: list[int]) -> tuple[DecidingWord, ...]:
    source, vector = scores.source, scores.vectors
    against = np.array([1.0, *[-1 / max(len(rivals), 1)] * len(rivals)])
    contrast = against @ (source.shares[np.array([guess, *rivals])] @ source.centroids)[:, vector.indices].toarray()
    weights = _by_term(scores, tokens, vector.data * contrast)
    # As the document first spells it.
    whole = tokens.unstemmed
    spelling = dict(zip(tokens.ids[::-1].tolist(), whole.ids[::-1].tolist(), strict=True))
    deciding = np.argsort(-np.abs(weights), kind="stable")[:_WORDS].tolist()
    words = [DecidingWord(whole.terms[spelling[term]], round(float(weights[term]), 4)) for term in deciding]
    return tuple(sorted((word for word in words if word.weight), key=lambda word: -word.weight))


def _by_term(scores: CentroidScores, tokens: Tokens, weights: Floats) -> Floats:
    """Share out the weight of each pair and character n-gram among the terms that it came from."""
    vectorizer, features = scores.source.vectorizer, scores.vectors.indices
    numbers = {term: number for number, term in enumerate(tokens.terms)}
    sources: dict[int, list[int]] = {}
    term_of = dict(zip(tokens.unstemmed.ids.tolist(), tokens.ids.tolist(), strict=True))
    for word, run in zip(*(part.tolist() for part in vectorizer.char_ngrams_of(tokens.unstemmed.terms)), strict=True):
        sources.setdefault(run, []).append(term_of[word])
    by_term = np.zeros(len(tokens.terms))
    for feature, weight in zip(features.tolist(), weights.tolist(), strict=True):
        if vectorizer.kinds[feature] in (WORD, PAIR):
            sources[feature] = [numbers[term] for term in vectorizer.spell(feature).split(" ")]
        if vectorizer.kinds[feature] in (WORD, PAIR, CHARS):
            np.add.at(by_term, sources[feature], weight / len(sources[feature]))
    return by_term
