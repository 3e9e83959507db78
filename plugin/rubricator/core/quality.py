"""A model's quality report: what the held-out examples say of it, and whether its error rate is promised."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rubricator.core.attributes import AttributeQuality
from rubricator.core.filing.cross_validation import ENOUGH_ANSWERS
from rubricator.core.filing.filer import Filer
from rubricator.core.filing.record import ConceptQuality, HeldOutSource, MeaningRecord, Suspect, TrainingRecord
from rubricator.core.learning.forecast import answers_needed
from rubricator.core.learning.risk_coverage import OperatingPoint, Point, RiskCoverage, examples_needed
from rubricator.core.rules import RuleWeight
from rubricator.core.text.languages import OTHER, in_words

ERROR_RATES = (0.02, 0.05, 0.1, 0.2)


@dataclass(frozen=True, slots=True)
class LanguageQuality:
    """One of a project's several languages, with its own held-out examples at the project's error rate.

    A `transferred` one has too few of the examples for words to count, and is filed by meaning, names and rules.
    """

    language: str
    fitted: int
    held_out: int
    outcome: OperatingPoint
    answers_needed: int | None
    transferred: bool


@dataclass(frozen=True, slots=True)
class Quality:
    """`outcome` is that of the project's own error rate; `outcomes` has it among the usual ones.

    `needed` is the least number of filed held-out examples that could support the project's rate.
    `exact` is the share of held-out examples whose guess was one of their concepts.
    `caveat` says why the rate is not promised, and `basis` what it presumes of the concepts without examples.
    `answers_needed` forecasts how many more random answers the promise takes: none where it is made, and None where
    answers alone would not bring it. The fields after that are those of `TrainingRecord`.

    In a project of several `languages` all that is of the first of them, which has the most examples, and `scope` says
    for which the rate is promised.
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
    basis: str | None = None
    answers_needed: int | None = None
    answers: int = 0
    empty_share: float = 0.0
    wrong_labels: float = 0.0
    suspects: tuple[Suspect, ...] = ()
    languages: tuple[LanguageQuality, ...] = ()
    scope: str | None = None

    @property
    def promised_languages(self) -> tuple[str, ...]:
        return tuple(each.language for each in self.languages if each.outcome.supported)

    def by_language(self, filer: Filer, error_rate: float) -> "Quality":
        languages = []
        for code, fitted in filer.record.languages.items():
            calibration = filer.calibrations.get(code, filer.calibration)
            curve, outcome = calibration.curve, OperatingPoint.at(error_rate, calibration.curve)
            needed = 0 if outcome.supported else answers_needed(curve, error_rate)
            outcome = replace(outcome, threshold=filer.threshold(error_rate)) if not filer.has_examples else outcome
            languages.append(LanguageQuality(code, fitted, curve.held_out, outcome, needed, calibration.transferred))
        shown = tuple(each for each in languages if each.language != OTHER)
        return replace(self, languages=shown, scope=_scope(shown, bool(filer.meaning)) if filer.has_examples else None)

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
            examples_needed(error_rate, curve.certainty),
            OperatingPoint.at(error_rate, curve),
            tuple(OperatingPoint.at(rate, curve) for rate in sorted({*ERROR_RATES, error_rate})),
            curve.points[:: max(len(curve.points) // 50, 1)],
            record.concepts,
            _caveat(record, curve, error_rate, worst),
            attributes,
            record.meaning,
            _basis(record),
            _forecast(record, curve, error_rate),
            record.answers,
            record.empty_share,
            record.wrong_labels,
            record.suspects,
        )


def _forecast(record: TrainingRecord, curve: RiskCoverage, error_rate: float) -> int | None:
    if curve.supports(error_rate):
        return 0
    if record.source == "supplied" or (curve.unruled and curve.unruled.supports(error_rate)):
        return None
    needed = answers_needed(curve, error_rate)
    if record.source == "examples" and (curve.denoised or record.empty_share):
        # Once answers alone set the threshold, what is wrong with the files' examples no longer holds it back.
        return min(needed or ENOUGH_ANSWERS, ENOUGH_ANSWERS - record.answers)
    return needed


def _scope(languages: Sequence[LanguageQuality], by_meaning: bool) -> str:
    def listed(chosen: Sequence[LanguageQuality]) -> str:
        return in_words([each.language for each in chosen])

    promised = [each for each in languages if each.outcome.supported]
    wanting = [each for each in languages[1:] if not each.outcome.supported]
    sentences = [f"These figures are for {listed(languages[:1])}, which has the most examples."]
    if promised:
        only = " only" * (len(promised) < len(languages))
        sentences.append(f"The error rate is promised for {listed(promised)}{only}.")
    for each in wanting:
        held_out = f"{each.held_out:,} held-out example{'s' * (each.held_out != 1)}" if each.held_out else "no examples"
        means = ("by meaning, " if by_meaning else "by names and rules alone, ") * each.transferred
        sentences.append(
            f"{listed([each])} has {held_out}, so no rate is promised for it: its documents are filed "
            f"{means}from a confidence of {each.outcome.threshold:.0%}."
        )
    if wanting:
        sentences.append(f"Examples in {listed(wanting)}, or answers for random documents, would measure it.")
    return " ".join(sentences)


def _basis(record: TrainingRecord) -> str | None:
    if not record.empty_share:
        return None
    leaves = "1 concept has" if record.empty == 1 else f"{record.empty:,} concepts have"
    return (
        f"{leaves} no examples. The figures allow for {record.empty_share:.0%} of the documents belonging there: "
        "as many examples were tried with their whole concept held out. "
        "Examples for those concepts, or answers for random documents, would let more be filed."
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
    threshold = curve.threshold(error_rate)
    point = curve.at(threshold)
    if curve.denoised:
        kept = (
            "the others support that rate"
            if curve.denoised.supports(error_rate)
            else "the others do not show it either"
        )
        return (
            f"An error rate of {rate} is not promised: at least {record.wrong_labels:.1%} of the labels look wrong, "
            f"and {kept}. Filing rests on those labels being wrong: if they are right, "
            f"up to {point.at_most:.0%} of the filed documents are misfiled. "
            f"Check the suspect examples: {record.suspected:,} were found."
        )
    best = min((each.at_most for each in curve.points), default=1.0)
    shown = f"at best {best:.1%}" if best < 1 else "no rate at all"
    risk = f"up to {point.at_most:.0%} of them may be wrong" if point.at_most < 1 else "any of them may be wrong"
    filing = f"Documents are filed from a confidence of {threshold:.0%}, and {risk}."
    return (
        f"An error rate of {rate} is not promised: the {curve.held_out:,} held-out examples support {shown}, "
        f"and {rate} takes at least {examples_needed(error_rate, curve.certainty):,} filed without an error. "
        f"{filing if threshold < 1 else 'Only rules file documents.'} Add examples, or allow a higher rate."
    )
