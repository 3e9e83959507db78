"""The strategies that go by calibrated probabilities."""

import numpy as np

from rubricator.core.arrays import Ints
from rubricator.core.filing.strategies.base import UNFILED, Standing


def flat(standing: Standing, threshold: float) -> Ints:
    """The likeliest concept, however unsure."""
    return standing.paths[:, 0]


def climb(standing: Standing, threshold: float) -> Ints:
    """Up from the likeliest concept to the first that is sure enough (Goren, Galil and El-Yaniv 2024)."""
    sure = standing.confidence >= threshold
    return np.where(sure.any(axis=1), standing.paths[standing.rows, sure.argmax(axis=1)], UNFILED)
