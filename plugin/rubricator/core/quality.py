"""A model's quality report: what the held-out examples say of it, and whether its error rate is promised."""

from dataclasses import dataclass

from rubricator.core.attributes import AttributeQuality
from rubricator.core.filing.record import ConceptQuality, HeldOutSource, MeaningRecord, TrainingRecord
from rubricator.core.learning.risk_coverage import OperatingPoint, Point, RiskCoverage, examples_needed
from rubricator.core.rules import RuleWeight

ERROR_RATES = (0.02, 0.05, 0.1, 0.2)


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
    outcome: OperatingPoint
    outcomes: tuple[OperatingPoint, ...]
    curve: tuple[Point, ...]
    concepts: tuple[ConceptQuality, ...]
    caveat: str | None
    attributes: AttributeQuality | None
    meaning: MeaningRecord | None = None

    @classmethod
    def of(
        cls,
        record: TrainingRecord,
        curve: RiskCoverage,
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
            OperatingPoint.at(error_rate, curve),
            tuple(OperatingPoint.at(rate, curve) for rate in sorted({*ERROR_RATES, error_rate})),
            curve.points[:: max(len(curve.points) // 50, 1)],
            record.concepts,
            _caveat(record, curve, error_rate, worst),
            attributes,
            record.meaning,
        )


def _caveat(record: TrainingRecord, curve: RiskCoverage, error_rate: float, worst: RuleWeight | None) -> str | None:
    """Why the error rate is not promised, in figures."""
    rate = f"{100 * error_rate:g}%"
    if curve.supports(error_rate):
        return None
    if not record.fitted and not curve.held_out:
        means = "meaning, names" if record.meaning else "names"
        return f"There are no examples, so documents are filed by {means} and rules, and no error rate is promised."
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
