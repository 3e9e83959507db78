"""Calibration: all that is fitted on held-out scores, from the stacker to the threshold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats
from rubricator.core.filing.cascade import Cascade
from rubricator.core.filing.confidence import Confidence
from rubricator.core.filing.evidence import Evidence
from rubricator.core.filing.multilabel import MultiLabel
from rubricator.core.filing.novelty import NoveltyDetector
from rubricator.core.filing.nowhere import NowhereDetector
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
    nowhere: NowhereDetector = NowhereDetector()


def stops(evidence: Evidence, confidence: Floats, novel: Flags) -> Floats:
    """The confidence of the steps at which `climb` may stop, and -1 for the others.

    It may not stop at a concept that holds everything, unless a rule says so: that would say nothing.
    """
    telling = (evidence.tree.specificity[evidence.paths] > 0) | evidence.forced[:, None]
    return np.where((evidence.paths >= 0) & telling & ~novel[:, None], confidence, -1.0)


@dataclass(frozen=True, slots=True, eq=False)
class Trial:
    """A batch of held-out examples. Only the `counted` set the threshold; `noise` of their labels look wrong."""

    evidence: Evidence
    truth: csr_array
    confidence: Floats
    novel: Flags
    counted: Flags
    noise: float = 0.0


def measure_curve(trials: Sequence[Trial], rules: Hybrid, certainty: float) -> RiskCoverage:
    if not trials:
        return RiskCoverage(certainty=certainty)
    tree = trials[0].evidence.tree
    # Above all the examples nothing can be found wrong, so documents that stop there must not thin out the errors.
    taught = np.isin(tree.class_ids, tree.taught).astype(np.float32)
    testable = tree.members @ taught < taught.sum()
    labels = np.sum([trial.truth.sum(axis=0) for trial in trials], axis=0)
    outside = 1 - tree.members @ labels / max(labels.sum(), 1)
    batches = []
    for trial in trials:
        evidence, paths = trial.evidence, trial.evidence.paths
        sure = np.where(testable[paths], stops(evidence, trial.confidence, trial.novel), -1.0)
        facts = evidence.right(trial.truth, paths), tree.specificity[paths], tree.depths[paths] + 1
        columns = np.stack([sure, *facts, trial.noise * outside[paths]])[:, trial.counted]
        batches.append(np.pad(columns, [(0, 0), (0, 0), (0, len(tree.levels) - paths.shape[1])], constant_values=-1))
    sure, right, specificity, depth, mislabelled = np.concatenate(batches, axis=1)
    ruled = np.concatenate([rules.ruled(trial.evidence.scores.rules)[trial.counted] for trial in trials])
    curve = RiskCoverage.measure_ruled(ruled, sure, right > 0, specificity, depth, certainty)
    if not (noise := max(trial.noise for trial in trials)):
        return curve
    denoised = RiskCoverage.measure(sure, right > 0, specificity, depth, certainty, mislabelled)
    return replace(curve, denoised=replace(denoised, noise=noise))
