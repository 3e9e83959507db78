"""Keeps out text unlike anything learned, for which the held-out examples promise nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rubricator.core.arrays import Flags
from rubricator.core.filing.evidence import Evidence

_TURNED_AWAY = 0.005


@dataclass(frozen=True, slots=True)
class Gate:
    lowest: float = 0.0

    @classmethod
    def fit(cls, held_out: Sequence[Evidence]) -> "Gate":
        return cls()

    def shuts_out(self, evidence: Evidence) -> Flags:
        return np.asarray(evidence.silent | (~evidence.vouched_for & (evidence.clues.scores.known == 0)))
