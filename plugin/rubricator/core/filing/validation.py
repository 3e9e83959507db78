"""The validation set: which held-out examples set the threshold, and their risk–coverage curve."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.documents import Example
from rubricator.core.filing.calibration import stops
from rubricator.core.filing.confidence import Confidence
from rubricator.core.filing.cross_validation import ENOUGH_ANSWERS, CrossValidation
from rubricator.core.filing.evidence import Evidence, HeldOut
from rubricator.core.filing.label_noise import estimate_noise
from rubricator.core.filing.record import HeldOutSource
from rubricator.core.learning.hierarchy import Tree
from rubricator.core.learning.risk_coverage import CERTAINTY, SEQUENTIAL_CERTAINTY, RiskCoverage
from rubricator.core.rules import Hybrid

_SLACK = 2.0
_FEW = 1000
_MANY_ANSWERS = 0.1


@dataclass(frozen=True, slots=True, eq=False)
class Batch:
    """Held-out examples, with their numbers and true classes. All are `drawn` or `emptied`, or none is."""

    rows: Ints
    examples: Sequence[Example]
    evidence: Evidence
    truth: csr_array
    drawn: bool
    emptied: bool

    @classmethod
    def of(cls, data: CrossValidation, rows: Ints, evidence: Evidence) -> "Batch":
        examples = [data.examples[row] for row in rows]
        return cls(rows, examples, evidence, data.truth[rows], data.drawn[rows[0]], data.emptied[rows[0]])


def pairs(batches: Sequence[Batch]) -> HeldOut:
    return [(each.evidence, each.truth) for each in batches]


def examples_of(batches: Sequence[Batch]) -> list[Example]:
    return [example for each in batches for example in each.examples]


@dataclass(frozen=True, slots=True, eq=False)
class Strangers:
    """The examples that belong nowhere. The `drawn` ones are random answers; the `novel` would stay unfiled."""

    evidence: Evidence
    drawn: Flags
    novel: Flags


@dataclass(frozen=True, slots=True, eq=False)
class Tested:
    """Only the `counted` documents set the threshold; `noise` of their labels look wrong."""

    evidence: Evidence
    truth: csr_array
    confidence: Floats
    novel: Flags
    counted: Flags
    noise: float = 0.0


Measure = Callable[[Sequence[Tested], Hybrid, float], RiskCoverage]


@dataclass(frozen=True, eq=False)
class Validation:
    """The `batches` are all that were held out of a language's `own` examples; the `confidence` is fitted on them."""

    data: CrossValidation
    own: Flags
    batches: Sequence[Batch]
    strangers: Strangers | None
    confidence: Confidence

    @cached_property
    def answers(self) -> int:
        """How many random answers have a say."""
        drawn = self.data.drawn[self.own].sum() + (self.strangers.drawn.sum() if self.strangers else 0)
        return 0 if self.own[self.data.supplied].any() else int(drawn)

    @cached_property
    def source(self) -> HeldOutSource:
        """What stands best for the live documents, of which there is enough."""
        if self.own[self.data.supplied].any():
            return "supplied"
        if self.answers >= ENOUGH_ANSWERS or (self.answers and all(each.drawn for each in self.batches)):
            return "answers"
        return "examples" if self.batches else "none"

    @cached_property
    def deciding(self) -> Sequence[Batch]:
        if self.source == "supplied":
            return self.batches[:1]
        return [each for each in self.batches if each.drawn or self.source != "answers"]

    @cached_property
    def noise(self) -> float:
        given = [each for each in self.deciding if not each.drawn]
        return estimate_noise(examples_of(given), pairs(given), self.confidence)

    def curve(self, is_novel: Callable[[Batch], Flags], rules: Hybrid, measure: Measure | None = None) -> RiskCoverage:
        """Of each document's first concept, unless another `measure` is given."""
        tested = []
        for each in self.deciding:
            sure, everyone = self._confidence_for(each).of(each.evidence), np.ones(len(each.rows), dtype=bool)
            noise = 0 if each.drawn else self.noise
            tested.append(Tested(each.evidence, each.truth, sure, is_novel(each), everyone, noise))
        if (strangers := self.strangers) and self.answers and strangers.drawn.any():
            no_class, sure = self.data.tree.truth([()] * len(strangers.drawn)), self.confidence.of(strangers.evidence)
            tested.append(Tested(strangers.evidence, no_class, sure, strangers.novel, strangers.drawn))
        # Answers come in batches, and training looks at them after each.
        sequential = self.answers > _MANY_ANSWERS * sum(each.counted.sum() for each in tested)
        curve = (measure or _measure)(tested, rules, SEQUENTIAL_CERTAINTY if sequential else CERTAINTY)
        return replace(curve.distrusting_luck(), slack=_SLACK)

    def _confidence_for(self, batch: Batch) -> Confidence:
        """Cross-fitting: a confidence that was fitted on a few examples flatters them, so the other batches fit it."""
        if self.source == "supplied" or sum(len(each.rows) for each in self.batches) >= _FEW:
            return self.confidence
        return Confidence.fit(pairs([each for each in self.batches if each is not batch]))


def testable_nodes(tree: Tree) -> Flags:
    """Above all the examples nothing can be found wrong, so documents that stop there must not thin out the errors."""
    taught = np.isin(tree.class_ids, tree.taught).astype(np.float32)
    return np.asarray(tree.members @ taught < taught.sum())


def share_outside(tested: Sequence[Tested]) -> Floats:
    """For each node, the share of the labels that lie in other branches."""
    labels = np.sum([each.truth.sum(axis=0) for each in tested], axis=0)
    return np.asarray(1 - tested[0].evidence.tree.members @ labels / max(labels.sum(), 1))


def _measure(tested: Sequence[Tested], rules: Hybrid, certainty: float) -> RiskCoverage:
    if not tested:
        return RiskCoverage(certainty=certainty)
    tree = tested[0].evidence.tree
    testable, outside = testable_nodes(tree), share_outside(tested)
    batches = []
    for each in tested:
        evidence, paths = each.evidence, each.evidence.paths
        sure = np.where(testable[paths], stops(evidence, each.confidence, each.novel), -1.0)
        facts = evidence.right(each.truth, paths), tree.specificity[paths], tree.depths[paths] + 1
        columns = np.stack([sure, *facts, each.noise * outside[paths]])[:, each.counted]
        batches.append(np.pad(columns, [(0, 0), (0, 0), (0, len(tree.levels) - paths.shape[1])], constant_values=-1))
    sure, right, specificity, depth, mislabelled = np.concatenate(batches, axis=1)
    ruled = np.concatenate([rules.ruled(each.evidence.scores.rules)[each.counted] for each in tested])
    curve = RiskCoverage.measure_ruled(ruled, sure, right > 0, specificity, depth, certainty)
    if not (noise := max(each.noise for each in tested)):
        return curve
    denoised = RiskCoverage.measure(sure, right > 0, specificity, depth, certainty, mislabelled)
    return replace(curve, denoised=replace(denoised, noise=noise))
