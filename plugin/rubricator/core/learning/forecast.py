"""A power analysis: about how many more random answers it takes to promise an error rate."""

import numpy as np
from scipy.special import betaincinv

from rubricator.core.learning.risk_coverage import SEQUENTIAL_CERTAINTY, RiskCoverage, examples_needed

_MORE = np.unique(np.geomspace(10, 10_000, 60).round(-1))
_DOUBT_AS_EXAMPLES = 50
_FIRST_GUESS = 2


def answers_needed(curve: RiskCoverage, error_rate: float) -> int | None:
    """If further answers fare at some threshold as the held-out examples did. None if that would never do."""
    points = [point for point in curve.points if point.threshold >= min(0.5, 1 - error_rate)]
    fewest = examples_needed(error_rate, SEQUENTIAL_CERTAINTY)
    if curve.held_out < fewest:
        return int(round(_FIRST_GUESS * fewest - curve.held_out, -1))
    filed, wrong, doubt = np.array([(p.filed, p.wrong, p.doubt) for p in points]).reshape(-1, 3).T[:, :, None]
    risk = (wrong + _DOUBT_AS_EXAMPLES * doubt) / (filed + _DOUBT_AS_EXAMPLES)
    more = _MORE * filed / curve.held_out
    errors = wrong + risk * more
    bounds = betaincinv(errors + 1, np.maximum(filed + more - errors, 1e-9), SEQUENTIAL_CERTAINTY)
    enough = _MORE[(bounds <= error_rate).any(axis=0)]
    return int(enough[0]) if len(enough) else None
