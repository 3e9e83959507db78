"""A power analysis: about how many more random answers it takes to promise an error rate."""

import numpy as np
import scipy

from rubricator.core.learning.risk_coverage import SEQUENTIAL_CERTAINTY, RiskCoverage, examples_needed

_MORE = np.unique(np.geomspace(10, 10_000, 60).round(-1))
_DOUBT_AS_EXAMPLES = 50
_FIRST_GUESS = 2
_LEARNING = 0.6
"""The odds that a document is filed grow with this power of the number of examples."""


def answers_needed(curve: RiskCoverage, error_rate: float) -> int | None:
    """If further answers err at some threshold as the held-out examples did. None if that would never do."""
    points = [point for point in curve.points if point.threshold >= min(0.5, 1 - error_rate)]
    fewest = examples_needed(error_rate, SEQUENTIAL_CERTAINTY)
    if curve.held_out < fewest:
        return int(round(_FIRST_GUESS * fewest - curve.held_out, -1))
    facts = [(p.filed, p.placed, p.wrong, p.doubt) for p in points]
    filed, placed, wrong, doubt = np.array(facts).reshape(-1, 4).T[:, :, None]
    risk = (wrong + _DOUBT_AS_EXAMPLES * doubt) / (filed + _DOUBT_AS_EXAMPLES)
    total = curve.held_out + _MORE
    gained = placed * (total / curve.held_out) ** _LEARNING
    more = total * gained / (gained + curve.held_out - placed) * (filed / placed) - filed
    errors = wrong + risk * more
    bounds = scipy.special.betaincinv(errors + 1, np.maximum(filed + more - errors, 1e-9), SEQUENTIAL_CERTAINTY)
    enough = _MORE[(bounds <= error_rate).any(axis=0)]
    # A near miss is not made good by the next few answers, since each training draws its errors anew.
    return int(max(enough[0], round(min(curve.held_out / 3, fewest), -1))) if len(enough) else None
