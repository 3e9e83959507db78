"""Calibration: all that is fitted on held-out scores, from the stacker to the threshold."""

import msgspec
import numpy as np

from rubricator.core.arrays import Flags, Floats
from rubricator.core.filing.cascade import Cascade
from rubricator.core.filing.confidence import Confidence
from rubricator.core.filing.evidence import Evidence, HeldOut
from rubricator.core.filing.multilabel import MultiLabel
from rubricator.core.filing.novelty import NoveltyDetector
from rubricator.core.filing.stacking import Stacker
from rubricator.core.learning.risk_coverage import RiskCoverage
from rubricator.core.rules import Hybrid, RuleWeight

_STORED_AS = {"stacker": "blend", "novelty": "gate", "multilabel": "further"}


class Calibration(msgspec.Struct, frozen=True, rename=_STORED_AS):
    stacker: Stacker
    rules: tuple[RuleWeight, ...]
    confidence: Confidence
    novelty: NoveltyDetector
    multilabel: MultiLabel
    curve: RiskCoverage
    cascade: Cascade | None = None


def stops(evidence: Evidence, confidence: Floats, novel: Flags) -> Floats:
    """The confidence of the steps at which `climb` may stop, and -1 for the others.

    It may not stop at a concept that holds everything, unless a rule says so: that would say nothing.
    """
    telling = (evidence.tree.specificity[evidence.paths] > 0) | evidence.forced[:, None]
    return np.where((evidence.paths >= 0) & telling & ~novel[:, None], confidence, -1.0)


def measure_curve(held_out: HeldOut, confidence: Confidence, novelty: NoveltyDetector, rules: Hybrid) -> RiskCoverage:
    if not held_out:
        return RiskCoverage()
    tree = held_out[0][0].tree
    # Above all the examples nothing can be found wrong, so documents that stop there must not thin out the errors.
    taught = np.isin(tree.class_ids, tree.taught).astype(np.float32)
    testable = tree.members @ taught < taught.sum()
    batches = []
    for evidence, truth in held_out:
        paths = evidence.paths
        sure = np.where(testable[paths], stops(evidence, confidence.of(evidence), novelty.detect(evidence)), -1.0)
        columns = np.stack([sure, evidence.right(truth, paths), tree.specificity[paths], tree.depths[paths] + 1])
        batches.append(np.pad(columns, [(0, 0), (0, 0), (0, len(tree.levels) - paths.shape[1])], constant_values=-1))
    sure, right, specificity, depth = np.concatenate(batches, axis=1)
    ruled = np.concatenate([rules.ruled(evidence.scores.rules) for evidence, _ in held_out])
    return RiskCoverage.measure_ruled(ruled, sure, right > 0, specificity, depth)
