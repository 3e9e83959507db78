"""What the held-out examples say of a model."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rubricator.core.attributes.measures import AttributeQuality
from rubricator.core.filing.confidence import HeldOut
from rubricator.core.learning.risk_coverage import Curve, Point, examples_needed
from rubricator.core.rules import RuleWeight

HeldOutSource = Literal["examples", "supplied", "none"]
ERROR_RATES = (0.02, 0.05, 0.1, 0.2)


@dataclass(frozen=True, slots=True)
class Outcome:
    """What `climb` does with the held-out examples at one error rate. Shares run from 0 to 1.

    `at_most` is `wrong` with its margin; the rate is `supported` where that lies within it.
    `depth` is the mean level of the filed ones, counting the top as 1.
    """

    error_rate: float
    supported: bool
    threshold: float
    filed: float
    wrong: float
    at_most: float
    specificity: float
    depth: float

    @classmethod
    def at(cls, error_rate: float, curve: Curve) -> "Outcome":
        threshold = curve.threshold(error_rate)
        point = curve.at(threshold)
        shares = curve.shares(point)
        supported = curve.supports(error_rate)
        return cls(error_rate, supported, threshold, *shares, point.at_most, point.specificity, point.depth)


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
class Record:
    """The facts of one training that hold at any error rate.

    `left_out` examples were past what one training takes, or were supplied for calibration but repeat a fitted one.
    """

    fitted: int = 0
    left_out: int = 0
    source: HeldOutSource = "none"
    exact: float | None = None
    concepts: tuple[ConceptQuality, ...] = ()


@dataclass(frozen=True, slots=True)
class Quality:
    """`outcome` is that of the project's own error rate; `outcomes` has it among the usual ones.

    `needed` is the least number of filed held-out examples that could support the project's rate.
    `exact` is the share of held-out examples whose guess was one of their concepts.
    """

    fitted: int
    left_out: int
    held_out: int
    source: HeldOutSource
    exact: float | None
    needed: int
    outcome: Outcome
    outcomes: tuple[Outcome, ...]
    curve: tuple[Point, ...]
    concepts: tuple[ConceptQuality, ...]
    caveat: str | None
    attributes: AttributeQuality | None

    @classmethod
    def of(
        cls,
        record: Record,
        curve: Curve,
        error_rate: float,
        attributes: AttributeQuality | None,
        worst: RuleWeight | None,
    ) -> "Quality":
        return cls(
            record.fitted,
            record.left_out,
            curve.held_out,
            record.source,
            record.exact,
            examples_needed(error_rate),
            Outcome.at(error_rate, curve),
            tuple(Outcome.at(rate, curve) for rate in sorted({*ERROR_RATES, error_rate})),
            curve.points[:: max(len(curve.points) // 50, 1)],
            record.concepts,
            _caveat(record, curve, error_rate, worst),
            attributes,
        )


def judge_concepts(held_out: HeldOut, examples: dict[str, int]) -> tuple[float | None, tuple[ConceptQuality, ...]]:
    """The share of exact guesses, and how each concept with examples fared."""
    if not held_out:
        return None, tuple(ConceptQuality(concept, count, 0, 0, 0) for concept, count in sorted(examples.items()))
    tree = held_out[0][0].tree
    guesses = np.concatenate([np.where(evidence.silent, -1, evidence.guesses) for evidence, _ in held_out])
    truths = [set(row) for _, truth in held_out for row in truth.tolil().rows]
    tested: dict[int, list[int]] = {}
    for guess, ends in zip(guesses.tolist(), truths, strict=True):
        for end in ends:
            tested.setdefault(end, []).append(guess if guess == end or guess not in ends else -1)
    guessed = np.bincount(guesses[guesses >= 0], minlength=len(tree.ends))
    concepts = []
    for concept, count in sorted(examples.items()):
        end = tree.end_numbers[concept]
        own = tested.get(end, [])
        mistakes = [guess for guess in own if guess not in (end, -1)]
        rival = tree.end_ids[np.bincount(mistakes).argmax()] if mistakes else None
        concepts.append(ConceptQuality(concept, count, len(own), own.count(end), int(guessed[end]), rival))
    return round(sum(concept.found for concept in concepts) / len(guesses), 4), tuple(concepts)


def _caveat(record: Record, curve: Curve, error_rate: float, worst: RuleWeight | None) -> str | None:
    """Why the error rate is not promised, in figures."""
    rate = f"{100 * error_rate:g}%"
    if curve.supports(error_rate):
        return None
    if not record.fitted and not curve.held_out:
        return "There are no examples, so documents are filed by names and rules, and no error rate is promised."
    if len(record.concepts) == 1:
        return "Only one concept has examples, so no error could show among them, and no error rate is promised."
    if worst and curve.unruled and curve.unruled.supports(error_rate):
        return (
            f"An error rate of {rate} holds only where no always or never rule fires: "
            f"'{worst.rule.pattern[:100]}' is wrong on {worst.wrong:,} of the examples. Mend it, or remove it."
        )
    best = min((point.at_most for point in curve.points), default=1.0)
    shown = f"at best {best:.1%}" if best < 1 else "no rate at all"
    return (
        f"An error rate of {rate} is not promised: the {curve.held_out:,} held-out examples support {shown}, "
        f"and {rate} takes at least {examples_needed(error_rate):,} filed without an error. "
        "Only obvious documents are filed. Add examples, or allow a higher rate."
    )
