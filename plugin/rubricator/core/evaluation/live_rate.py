"""The error rate that a random sample of documents shows, against the promised one."""

from dataclasses import dataclass
from typing import Literal

from scipy.special import betaincinv

Standing = Literal["unknown", "open", "kept", "doubtful", "broken"]
_TAIL = 0.025


@dataclass(frozen=True, slots=True)
class LiveRate:
    """Of the `checked` documents the model `filed` some, and `wrong` of those in a wrong branch.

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

    @classmethod
    def of(cls, checked: int, filed: int, wrong: int, promise: float) -> "LiveRate":
        if not filed:
            return cls(checked, 0, 0, None, 0.0, 1.0, promise, "unknown")
        # Clopper and Pearson (1934).
        low = float(betaincinv(wrong, filed - wrong + 1, _TAIL)) if wrong else 0.0
        high = float(betaincinv(wrong + 1, filed - wrong, 1 - _TAIL)) if wrong < filed else 1.0
        standing: Standing = "kept" if high <= promise else "open"
        if wrong / filed > promise:
            standing = "broken" if low > promise else "doubtful"
        return cls(checked, filed, wrong, wrong / filed, low, high, promise, standing)
