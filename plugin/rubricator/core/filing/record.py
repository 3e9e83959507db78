"""The record of a training: how many examples it took, and how each concept fared in cross-validation."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from rubricator.core.filing.evidence import HeldOut

HeldOutSource = Literal["examples", "supplied", "answers", "none"]


@dataclass(frozen=True, slots=True)
class ConceptQuality:
    """Of a concept's `held_out` examples `found` had it as their guess; it was the guess of `guessed` in all."""

    concept: str
    examples: int
    held_out: int
    found: int
    guessed: int
    mistaken_for: str | None = None


@dataclass(frozen=True, slots=True)
class MeaningRecord:
    """How many `unlabelled` documents taught the model, and what the encoder costs at index time.

    `share` of the documents are expected to need it, which leaves a `rate` of documents a second on one core.
    Both are None where there were no documents to tell by.
    """

    unlabelled: int = 0
    share: float | None = None
    rate: int | None = None


@dataclass(frozen=True, slots=True)
class Suspect:
    """An example, by its key, whose label looks wrong: a model that had not seen it was sure of another branch."""

    key: str
    id: str
    guess: str
    confidence: float


@dataclass(frozen=True, slots=True)
class TrainingRecord:
    """The facts of one training that hold at any error rate.

    `left_out` examples were past what one training takes, or were supplied for calibration but repeat a fitted one.
    `answers` is how many random answers had a say in the threshold. `empty_share` of the examples that set it were
    tested with their whole concept withheld, to allow for the `empty` leaves. At least `wrong_labels` of the labels
    look wrong; `suspects` has the worst of the `suspected` examples.

    In a project of several `languages`, those count the fitted examples of each.
    """

    fitted: int = 0
    left_out: int = 0
    source: HeldOutSource = "none"
    exact: float | None = None
    concepts: tuple[ConceptQuality, ...] = ()
    meaning: MeaningRecord | None = None
    answers: int = 0
    empty: int = 0
    empty_share: float = 0.0
    wrong_labels: float = 0.0
    suspected: int = 0
    suspects: tuple[Suspect, ...] = ()
    languages: dict[str, int] = field(default_factory=dict)


def judge_concepts(held_out: HeldOut, examples: dict[str, int]) -> tuple[float | None, tuple[ConceptQuality, ...]]:
    """The share of exact guesses, and how each concept with examples fared."""
    if not held_out:
        return None, tuple(ConceptQuality(concept, count, 0, 0, 0) for concept, count in sorted(examples.items()))
    tree = held_out[0][0].tree
    guesses = np.concatenate([np.where(evidence.silent, -1, evidence.guesses) for evidence, _ in held_out])
    truths = [set(row) for _, truth in held_out for row in truth.tolil().rows]
    tested: dict[int, list[int]] = {}
    for guess, classes in zip(guesses.tolist(), truths, strict=True):
        for column in classes:
            tested.setdefault(column, []).append(guess if guess == column or guess not in classes else -1)
    guessed = np.bincount(guesses[guesses >= 0], minlength=len(tree.classes))
    concepts = []
    for concept, count in sorted(examples.items()):
        column = tree.class_numbers[concept]
        own = tested.get(column, [])
        mistakes = [guess for guess in own if guess not in (column, -1)]
        rival = tree.class_ids[np.bincount(mistakes).argmax()] if mistakes else None
        concepts.append(ConceptQuality(concept, count, len(own), own.count(column), int(guessed[column]), rival))
    return round(sum(concept.found for concept in concepts) / len(guesses), 4), tuple(concepts)
