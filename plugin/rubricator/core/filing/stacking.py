"""Turns the learner's scores and the names in a document into a probability for each end."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Floats
from rubricator.core.filing.sources.centroids import Scorer, Scores
from rubricator.core.filing.sources.names import Mentions
from rubricator.core.learning.logistic import Weights, fit_choice

# The weight of: the score · having no examples · the log of their number · the name in the title and in the text of a
# concept with examples · the same for a concept without, which has little else to go by.
_PRIOR = (1.0, -2.0, 0.0, 1.0, 0.5, 12.0, 2.5)
_LEEWAY = (0.3, 1.0, 0.2, 1.5, 0.5, 0.7, 0.5)
_RIVALS = 24


@dataclass(frozen=True, slots=True, eq=False)
class Clues:
    """What is known of a batch before any of it is weighed."""

    scorer: Scorer
    scores: Scores
    mentions: Mentions


@dataclass(frozen=True, slots=True)
class Blend:
    weights: Weights = _PRIOR

    @classmethod
    def fit(cls, batches: Sequence[tuple[Clues, csr_array]]) -> "Blend":
        """Fit on held-out examples, given with their true ends."""
        if not batches:
            return cls()
        shortlists = [cls()._shortlist(clues, truth) for clues, truth in batches]
        signals, offsets, right = (np.concatenate(part) for part in zip(*shortlists, strict=True))
        return cls(fit_choice(signals, offsets, right > 0, _PRIOR, _LEEWAY))

    def probabilities(self, clues: Clues) -> Floats:
        logits = self._logits(clues)
        logits -= logits.max(axis=1, keepdims=True)
        # Numbers near the smallest float are very slow to work with.
        chances = np.exp(np.maximum(logits, -50, out=logits), out=logits)
        chances /= chances.sum(axis=1, keepdims=True)
        return chances

    def _logits(self, clues: Clues) -> Floats:
        score, bare, number, title, text, bare_title, bare_text = self.weights
        examples, named = clues.scorer.examples, clues.mentions
        # A weight at or below zero would turn the learner's ranking on its head.
        logits = clues.scores.ends * np.float32(max(score, 0.05) * clues.scorer.learner.sharpness)
        logits += (bare * (examples == 0) + number * np.log1p(examples)).astype(np.float32)
        if not examples.any():
            # With nothing learned, all the ends that a document does not name weigh as one, however many they are.
            logits[named.documents, named.ends] += np.log(len(examples))
        logits[named.documents, named.ends] += np.where(
            examples[named.ends] > 0,
            title * named.title + text * named.text,
            bare_title * named.title + bare_text * named.text,
        )
        return logits

    def _shortlist(self, clues: Clues, truth: csr_array) -> tuple[Floats, Floats, Floats]:
        """The true ends and their closest rivals, with an even sample of the rest that stands for them all."""
        right = truth.toarray()
        ranked = np.argsort(-(self._logits(clues) + 1000 * right), axis=1, kind="stable")
        rest = max(ranked.shape[1] - _RIVALS, 0)
        sampled = min(rest, _RIVALS)
        ranks = _RIVALS + ((np.arange(sampled) + 0.5) * rest / max(sampled, 1)).astype(np.int64)
        ends = np.concatenate([ranked[:, :_RIVALS], ranked[:, ranks]], axis=1)
        offsets = np.zeros(ends.shape)
        offsets[:, _RIVALS:] = np.log(max(rest, 1) / max(sampled, 1))

        rows = np.arange(len(ends))[:, None]
        title, text = clues.mentions.at(ends, truth.shape[1])
        examples = clues.scorer.examples[ends]
        bare = examples == 0
        scores = clues.scores.ends[rows, ends] * clues.scorer.learner.sharpness
        signals = [scores, bare, np.log1p(examples), title * ~bare, text * ~bare, title * bare, text * bare]
        return np.stack(signals, axis=-1), offsets, right[rows, ends]
