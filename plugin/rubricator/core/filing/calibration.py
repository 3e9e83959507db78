"""All that is learned from the held-out examples."""

from dataclasses import dataclass, field

import numpy as np

from rubricator.core.arrays import Floats
from rubricator.core.filing.confidence import Confidence, HeldOut
from rubricator.core.filing.evidence import Evidence
from rubricator.core.filing.multilabel import Further
from rubricator.core.filing.novelty import Gate
from rubricator.core.filing.stacking import Blend
from rubricator.core.learning.risk_coverage import Curve
from rubricator.core.rules import RuleWeight


@dataclass(frozen=True, slots=True)
class Calibration:
    blend: Blend = field(default_factory=Blend)
    rules: tuple[RuleWeight, ...] = ()
    confidence: Confidence = field(default_factory=Confidence)
    gate: Gate = field(default_factory=Gate)
    further: Further = field(default_factory=Further)
    curve: Curve = field(default_factory=Curve)

    def stops(self, evidence: Evidence, chances: Floats) -> Floats:
        """The chances of the steps at which `climb` may stop, and -1 for the others.

        It may not stop at a concept that holds everything, unless a rule says so: that would say nothing.
        """
        telling = (evidence.tree.specificity[evidence.paths] > 0) | evidence.forced[:, None]
        return np.where((evidence.paths >= 0) & telling & ~self.gate.shuts_out(evidence)[:, None], chances, -1.0)

    def measure(self, held_out: HeldOut) -> Curve:
        if not held_out:
            return Curve()
        tree = held_out[0][0].tree
        # Above all the examples nothing can be found wrong, so documents that stop there must not thin out the errors.
        taught = np.isin(tree.end_ids, tree.taught).astype(np.float32)
        testable = tree.members @ taught < taught.sum()
        batches = []
        for evidence, truth in held_out:
            stops = np.where(testable[evidence.paths], self.stops(evidence, self.confidence.of(evidence)), -1.0)
            right = evidence.right(truth, evidence.paths)
            columns = np.stack([stops, right, tree.specificity[evidence.paths], tree.depths[evidence.paths] + 1])
            batches.append(
                np.pad(columns, [(0, 0), (0, 0), (0, len(tree.levels) - stops.shape[1])], constant_values=-1)
            )
        stops, right, specificity, depth = np.concatenate(batches, axis=1)
        ruled = np.concatenate([evidence.hybrid.ruled(evidence.fired) for evidence, _ in held_out])
        return Curve.measure_ruled(ruled, stops, right > 0, specificity, depth)
