"""Why a document was filed where it was."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rubricator.core.arrays import Floats
from rubricator.core.documents import Document
from rubricator.core.filing.placement import Verdicts
from rubricator.core.filing.strategies import UNFILED
from rubricator.core.learning.features.ngrams import LETTERS, PAIR, WORD
from rubricator.core.rules import RuleWeight
from rubricator.core.text import Tokens

Stop = Literal["sure", "unsure", "unfamiliar", "no-evidence", "rule", "strategy"]
_RUNNERS_UP = 4
_WORDS = 10


@dataclass(frozen=True, slots=True)
class Candidate:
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
class Reasons:
    """`levels` run from the top down to the guess. `names` are the guess's names that the document uses."""

    stop: Stop
    reason: str
    threshold: float | None = None
    levels: tuple[Candidate, ...] = ()
    runners_up: tuple[Candidate, ...] = ()
    words: tuple[DecidingWord, ...] = ()
    names: tuple[str, ...] = ()
    rules: tuple[RuleWeight, ...] = ()


def give_reasons(verdicts: Verdicts, document: Document, tokens: Tokens, strategy: str, error_rate: float) -> Reasons:
    """For a batch of one document."""
    filer, evidence = verdicts.filer, verdicts.evidence
    tree, rules = filer.tree, evidence.hybrid.fired_on(document, filer.analyzer)
    if evidence.silent[0]:
        if not evidence.probabilities.any():
            return Reasons("rule", "Rules forbid every concept.", rules=rules)
        return Reasons("no-evidence", "It has no word that the model knows, and no name or rule applies.", rules=rules)

    def candidate(concept: int, probability: float, confidence: float | None = None) -> Candidate:
        sure = round(float(confidence), 4) if confidence is not None and filer.has_examples else None
        return Candidate(tree.ids[concept], tree.taxonomy[tree.ids[concept]].label, round(float(probability), 4), sure)

    chances, guess = evidence.probabilities[0], int(evidence.guesses[0])
    rivals = [end for end in np.argsort(-chances, kind="stable")[1 : _RUNNERS_UP + 1].tolist() if chances[end] > 0]
    steps = zip(evidence.paths[0], evidence.path_masses[0], verdicts.chances[0], strict=True)
    found = filer.names.matches([document], tokens).phrases
    return Reasons(
        *_why_it_stopped(verdicts, strategy, error_rate),
        round(verdicts.threshold(error_rate), 4) if strategy == "climb" else None,
        tuple(candidate(*step) for step in steps)[::-1],
        tuple(candidate(tree.ends[end], chances[end]) for end in rivals),
        _deciding_words(verdicts, tokens, guess, rivals),
        tuple(dict.fromkeys(filer.names.texts[name] for name in found[filer.names.ends[found] == guess])),
        rules,
    )


def _why_it_stopped(verdicts: Verdicts, strategy: str, error_rate: float) -> tuple[Stop, str]:
    evidence, tree = verdicts.evidence, verdicts.filer.tree
    node, path = int(verdicts.nodes(strategy, error_rate)[0]), evidence.paths[0].tolist()
    if strategy != "climb":
        return "strategy", f'The strategy "{strategy}" chose it, without regard to the error rate.'
    if verdicts.filer.calibration.gate.shuts_out(evidence)[0]:
        return "unfamiliar", "It is unlike the examples, so the error rate would not hold for it."

    threshold = verdicts.threshold(error_rate)

    def told(step: int) -> str:
        chance = float(verdicts.chances[0, step])
        # A near miss must not be rounded up to the threshold.
        shown = min(chance, round(threshold, 3) - 0.001) if chance < threshold else chance
        return f'"{tree.taxonomy[tree.ids[path[step]]].label}" is {max(shown, 0):.1%} sure'

    needed = f"the {threshold:.1%} needed"
    if node == UNFILED:
        highest = max(np.flatnonzero(verdicts.standing.confidence[0] >= 0), default=0)
        return "unsure", f"At best {told(int(highest))}, short of {needed}."
    step = path.index(node)
    if evidence.forced[0] and verdicts.chances[0, step] == 1:
        return "rule", "A rule says that it always belongs there."
    if step:
        return "unsure", f"{told(step)}, but {told(step - 1)}, short of {needed}."
    return "sure", f"{told(0)}, which reaches {needed}."


def _deciding_words(verdicts: Verdicts, tokens: Tokens, guess: int, rivals: list[int]) -> tuple[DecidingWord, ...]:
    scorer, vector = verdicts.filer.scorer, verdicts.evidence.clues.scores.vectors
    against = np.array([1.0, *[-1 / max(len(rivals), 1)] * len(rivals)])
    contrast = against @ (scorer.shares[np.array([guess, *rivals])] @ scorer.centroids)[:, vector.indices].toarray()
    weights = _by_term(verdicts, tokens, vector.data * contrast)
    # As the document first spells it.
    whole = tokens.unstemmed
    spelling = dict(zip(tokens.ids[::-1].tolist(), whole.ids[::-1].tolist(), strict=True))
    deciding = np.argsort(-np.abs(weights), kind="stable")[:_WORDS].tolist()
    words = [DecidingWord(whole.terms[spelling[term]], round(float(weights[term]), 4)) for term in deciding]
    return tuple(sorted((word for word in words if word.weight), key=lambda word: -word.weight))


def _by_term(verdicts: Verdicts, tokens: Tokens, weights: Floats) -> Floats:
    """Share out the weight of each pair and run of letters among the terms that it came from."""
    vocabulary, features = verdicts.filer.scorer.vocabulary, verdicts.evidence.clues.scores.vectors.indices
    numbers = {term: number for number, term in enumerate(tokens.terms)}
    sources: dict[int, list[int]] = {}
    term_of = dict(zip(tokens.unstemmed.ids.tolist(), tokens.ids.tolist(), strict=True))
    for word, run in zip(*(part.tolist() for part in vocabulary.runs_of(tokens.unstemmed.terms)), strict=True):
        sources.setdefault(run, []).append(term_of[word])
    by_term = np.zeros(len(tokens.terms))
    for feature, weight in zip(features.tolist(), weights.tolist(), strict=True):
        if vocabulary.kinds[feature] in (WORD, PAIR):
            sources[feature] = [numbers[term] for term in vocabulary.spell(feature).split(" ")]
        if vocabulary.kinds[feature] in (WORD, PAIR, LETTERS):
            np.add.at(by_term, sources[feature], weight / len(sources[feature]))
    return by_term
