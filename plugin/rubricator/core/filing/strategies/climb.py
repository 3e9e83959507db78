"""Selective classification: the strategies that go by calibrated confidence."""

import numpy as np

from rubricator.core.arrays import Ints
from rubricator.core.filing.strategies.base import UNFILED, Ranking


def flat(ranking: Ranking, threshold: float) -> Ints:
    """The likeliest concept, however unsure."""
    return ranking.paths[:, 0]


def climb(ranking: Ranking, threshold: float) -> Ints:
    """Up from the likeliest concept to the first that is sure enough (Goren, Galil and El-Yaniv 2024)."""
    sure = ranking.confidence >= threshold
    return np.where(sure.any(axis=1), ranking.paths[ranking.rows, sure.argmax(axis=1)], UNFILED)
