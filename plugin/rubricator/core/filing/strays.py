"""Strays: samples of a long text that clearly speak of something other than its guess, and so lower its confidence.

Where a document gets one concept, that is all that its sections could tell, and samples cost far less.
"""

from dataclasses import dataclass

import numpy as np

from rubricator.core.arrays import Floats, Ints
from rubricator.core.arrays.shortlists import entries
from rubricator.core.filing.evidence import Evidence
from rubricator.core.learning.hierarchy import Tree
from rubricator.core.text import Tokens

LONG = 1500
"""In words."""
_SAMPLES, _SAMPLED_WORDS = 10, 120
_CLEAR_LEAD = 3.0
"""In log-odds."""


@dataclass(frozen=True, slots=True, eq=False)
class Strays:
    """The row of each one's document, and the class that it favours."""

    rows: Ints
    classes: Ints

    @classmethod
    def of(cls, evidence: Evidence, tokens: Tokens) -> "Strays | None":
        rows = np.flatnonzero((tokens.lengths >= LONG) & ~evidence.forced)
        if not len(rows):
            return None
        spread = (tokens.lengths[rows, None] - _SAMPLED_WORDS) * np.arange(_SAMPLES) // (_SAMPLES - 1)
        samples = tokens.stretches((tokens.offsets[rows, None] + spread).ravel(), _SAMPLED_WORDS)
        scores, rows = evidence.scores.centroids.source.score(samples), rows.repeat(_SAMPLES)
        classes = scores.classes.best()
        best, guessed = scores.at(np.stack([classes, evidence.guesses[rows]], axis=1)).T
        return cls(rows[best - guessed > _CLEAR_LEAD], classes[best - guessed > _CLEAR_LEAD])

    def share_outside(self, tree: Tree, concepts: Ints) -> Floats:
        """For one concept of each document, the share of its samples that belong in other branches."""
        outside = entries(tree.lineages, self.classes, np.maximum(concepts[self.rows], 0)) == 0
        return np.bincount(self.rows[outside], minlength=len(concepts)) / _SAMPLES
