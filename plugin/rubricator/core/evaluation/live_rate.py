"""The error rate that a random sample of documents shows, against the promised one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy

from rubricator.core.learning.risk_coverage import design_effect

Standing = Literal["unknown", "open", "kept", "doubtful", "broken"]
_TAIL = 0.025


@dataclass(frozen=True, slots=True)
class LiveRate:
    """Of the `checked` documents the model `filed` some. Of the concepts `given` to those, some are `wrong`.

    The true rate lies between `low` and `high` 19 times in 20. The promise is `kept` or `broken` only if that whole
    interval says so; until then it is `doubtful` while the rate is above it, and otherwise `open`.
    """

    checked: int
    filed: int
    wrong: int
    rate: float | None
    low: float
    high: float
    promise: float
    standing: Standing
    given: int

    @classmethod
    def of(cls, right: Sequence[Sequence[bool]], promise: float) -> "LiveRate":
        """For each checked document, whether each concept that it was given is in a right branch."""
        sizes, flags = list(map(len, right)), np.array([each for own in right for each in own], dtype=bool)
        given, wrong = len(flags), int((~flags).sum())
        if not given:
            return cls(len(right), 0, 0, None, 0.0, 1.0, promise, "unknown", 0)
        effect = design_effect(np.repeat(np.arange(len(right)), sizes), flags)
        bad, good = wrong / effect, (given - wrong) / effect
        # Clopper and Pearson (1934).
        low = float(scipy.special.betaincinv(bad, good + 1, _TAIL)) if bad else 0.0
        high = float(scipy.special.betaincinv(bad + 1, good, 1 - _TAIL)) if good else 1.0
        standing: Standing = "kept" if high <= promise else "open"
        if wrong / given > promise:
            standing = "broken" if low > promise else "doubtful"
        return cls(len(right), sum(map(bool, sizes)), wrong, wrong / given, low, high, promise, standing, given)

    @property
    def counted(self) -> str:
        """What the rate is a share of, in words."""
        return f"{self.filed:,} filed" if self.given == self.filed else f"{self.given:,} concepts given"
