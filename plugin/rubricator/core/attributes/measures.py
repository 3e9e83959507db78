"""Evaluation measures for attributes: accuracy, and macro-averaged precision, recall and F-score."""

from dataclasses import dataclass

import numpy as np

from rubricator.core.arrays import Ints


@dataclass(frozen=True, slots=True)
class AttributeQuality:
    """Figures on held-out examples, as shares. `accuracy` and `macro_f1` are for always giving an attribute.

    `wrong` is a share of those `given` at the error rate, and `at_most` is that with its margin. Unless the rate is
    `supported`, the examples were too few or too hard to show that it is kept, or it is `broken_by` the errors of an
    `always` or `never` rule with that pattern. Nothing was measured for the `unmeasured` concepts, which are no seeds,
    if the seeds were too few to hold some out whole.
    """

    attributes: int
    examples: int
    held_out: int
    by_concept: bool
    accuracy: float | None
    macro_f1: float | None
    given: float
    wrong: float
    at_most: float
    supported: bool
    broken_by: str | None = None
    unmeasured: int = 0


@dataclass(frozen=True, slots=True)
class Score:
    """Precision, recall and F-score are means over the attributes that occur. `assigned` counts those given."""

    method: str
    assigned: int
    accuracy: float
    precision: float
    recall: float
    f_score: float


def score(method: str, given: Ints, truth: Ints) -> Score:
    """`given` is -1 where a document got no attribute."""
    size = truth.max() + 1
    true, guessed, hits = (
        np.bincount(each, minlength=size)[:size] for each in (truth, given[given >= 0], truth[given == truth])
    )
    guessed, hits, true = guessed[true > 0], hits[true > 0], true[true > 0]
    figures = (given == truth, hits / np.maximum(guessed, 1), hits / true, 2 * hits / (guessed + true))
    return Score(method, len(np.unique(given[given >= 0])), *(round(float(each.mean()), 4) for each in figures))
