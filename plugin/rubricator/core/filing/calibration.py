"""Calibration: all that is fitted on held-out scores, from the stacker to the threshold."""

import msgspec
import numpy as np

from rubricator.core.arrays import Flags, Floats
from rubricator.core.filing.cascade import Cascade
from rubricator.core.filing.confidence import Confidence
from rubricator.core.filing.evidence import Evidence
from rubricator.core.filing.multilabel import MultiLabel
from rubricator.core.filing.novelty import NoveltyDetector
from rubricator.core.filing.nowhere import NowhereDetector
from rubricator.core.filing.stacking import Stacker
from rubricator.core.learning.risk_coverage import RiskCoverage
from rubricator.core.rules import RuleWeight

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
    transferred: bool = False
    """It is for a language that has too few of the examples for the learned words to count."""


def stops(evidence: Evidence, confidence: Floats, novel: Flags) -> Floats:
    """The confidence of the steps at which `climb` may stop, and -1 for the others.

    It may not stop at a concept that holds everything, unless a rule says so: that would say nothing.
    """
    telling = (evidence.tree.specificity[evidence.paths] > 0) | evidence.forced[:, None]
    return np.where((evidence.paths >= 0) & telling & ~novel[:, None], confidence, -1.0)
