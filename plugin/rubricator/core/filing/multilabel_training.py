"""Calibration for several concepts a document, with a risk–coverage curve that counts every concept given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats
from rubricator.core.arrays.shortlists import entries
from rubricator.core.filing.calibration import Calibration
from rubricator.core.filing.chances import Chances, Frontier
from rubricator.core.filing.multilabel import MultiLabel
from rubricator.core.filing.section_confidence import SectionConfidence
from rubricator.core.filing.sections import Sections
from rubricator.core.filing.several import frontier, judge_sections
from rubricator.core.filing.subjects import Subjects
from rubricator.core.filing.validation import Batch, Tested, Validation, pairs, share_outside, testable_nodes
from rubricator.core.learning.hierarchy import Tree
from rubricator.core.learning.risk_coverage import RiskCoverage, design_effect, measure_point, thresholds_among
from rubricator.core.rules import Hybrid

_LOWEST_THRESHOLD = 0.25
_SELDOM = 0.02


def calibrate_several(
    calibration: Calibration, validation: Validation, rules: Hybrid, is_novel: Callable[[Batch], Flags]
) -> Calibration:
    """What a calibration for one concept a document lacks. The threshold is then set on all that would be given."""
    data, held_out = validation.data, pairs(validation.batches)
    multilabel = MultiLabel(subjects=Subjects.fit(held_out, rules)) if data.many_subjects else MultiLabel.fit(held_out)
    calibration = msgspec.structs.replace(calibration, multilabel=multilabel)

    # The examples show how often a section is a digression, and the joined ones what a real change of topic looks like.
    scored = [(evidence.scores.sections, truth) for evidence, truth in held_out]
    scored += [evidence.scores.joined for evidence, _ in held_out if evidence.scores.joined]
    judged: list[tuple[Sections, csr_array]] = [
        (sections, truth) for each, truth in scored if (sections := judge_sections(calibration, rules, each))
    ]
    # Where examples have one concept each, every split of one is an error, and the threshold pays for those.
    # That makes it too strict for a text that is rightly split.
    leeway = float((np.diff(data.truth.indptr) > 1).sum() <= _SELDOM * data.truth.shape[0])
    multilabel = replace(multilabel, sections=SectionConfidence.fit(judged), long_from=data.long_from, leeway=leeway)
    calibration = msgspec.structs.replace(calibration, multilabel=multilabel)

    def measure(tested: Sequence[Tested], rules: Hybrid, certainty: float) -> RiskCoverage:
        return _measure(calibration, tested, rules, data.max_concepts, certainty)

    return msgspec.structs.replace(calibration, curve=validation.curve(is_novel, rules, measure))


@dataclass(frozen=True, slots=True, eq=False)
class _Outcomes:
    """The `frontier` of all the tested documents, with whether each cell is `right`, and its chance to be `excused`."""

    tree: Tree
    frontier: Frontier
    right: Flags
    excused: Floats
    testable: Flags
    most: int

    def curve(self, documents: Flags, certainty: float, *, denoised: bool = False) -> RiskCoverage:
        chances, reach, count = self.frontier.chances, self.frontier.reach, int(documents.sum())
        counted = documents[chances.rows] & self.testable[chances.concepts]
        points = []
        for threshold in thresholds_among(reach[counted & (reach >= _LOWEST_THRESHOLD)]):
            cells = self.frontier.given(threshold, self.most)
            if not len(cells := cells[counted[cells]]):
                continue
            given, right = chances.take(cells), self.right[cells]
            filed = len(np.unique(given.rows))
            specificity, depth = self.tree.specificity[given.concepts].mean(), self.tree.depths[given.concepts].mean()
            means = float(specificity * filed / count), float(depth + 1)
            excused = float(self.excused[cells].mean()) * denoised
            point = measure_point(
                threshold, right, given.values, means, certainty, excused, design_effect(given.rows, right)
            )
            points.append(replace(point, documents=filed))
        return RiskCoverage(count, tuple(points), certainty=certainty)


def _measure(
    calibration: Calibration, tested: Sequence[Tested], rules: Hybrid, most: int, certainty: float
) -> RiskCoverage:
    if not tested:
        return RiskCoverage(certainty=certainty)
    tree, outside, first, columns = tested[0].evidence.tree, share_outside(tested), 0, []
    for each in tested:
        sections = judge_sections(calibration, rules, each.evidence.scores.sections)
        found = frontier(calibration, rules, each.evidence, each.confidence, each.novel, sections)
        cells = found.chances
        right = entries(each.truth @ tree.lineages, cells.rows, cells.concepts) > 0
        excused = each.noise * outside[cells.concepts]
        columns.append((cells.rows + first, cells.concepts, cells.values, found.reach, found.below, right, excused))
        first += len(each.counted)
    rows, concepts, values, reach, below, right, excused = map(np.concatenate, zip(*columns, strict=True))
    outcomes = _Outcomes(
        tree, Frontier(Chances(rows, concepts, values), reach, below), right, excused, testable_nodes(tree), most
    )

    counted = np.concatenate([each.counted for each in tested])
    curve = outcomes.curve(counted, certainty)
    if not right[counted[rows] & (values == 1)].all():
        ruled = np.concatenate([rules.ruled(each.evidence.scores.rules) for each in tested])
        curve = replace(curve, unruled=outcomes.curve(counted & ~ruled, certainty))
    if noise := max(each.noise for each in tested):
        curve = replace(curve, denoised=replace(outcomes.curve(counted, certainty, denoised=True), noise=noise))
    return curve
