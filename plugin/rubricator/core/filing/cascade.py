"""The cascade: words score every document, and the encoder is consulted for those that they leave unsure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats
from rubricator.core.arrays.shortlists import Shortlists
from rubricator.core.filing.sources import Scores
from rubricator.core.filing.stacking import Stacker

_LEVELS = (0.0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.997, 0.999)
UNTESTED_LEVEL = 0.95
_DOUBLING = 0.01
"""What the Brier score must gain for each doubling of the time: about two thirds of a point of exact filings."""
_WORDS_SECONDS = 2e-4
_GAIN_FORGONE = 0.03


@dataclass(frozen=True, slots=True)
class Cascade:
    """Words are sure from a probability of `sure_from`. `stacker` weighs all sources, meaning among them."""

    stacker: Stacker
    sure_from: float

    def unsure(self, scores: Scores, by_words: Shortlists) -> Flags:
        # With no rival class, or no known word, a high probability is the prior's and says nothing of the document.
        telling = (by_words.width > 1) & (scores.centroids.known > 0)
        return np.asarray((_sureness(by_words) * telling < self.sure_from) & (scores.centroids.lengths > 0))

    def probabilities(self, scores: Scores, by_words: Shortlists) -> Shortlists:
        if scores.meaning is None:
            return by_words
        rows = np.flatnonzero(scores.meaning.consulted)
        return by_words.replacing(rows, self.stacker.probabilities(scores).take(rows))

    def replay(self, scores: Scores, words: Stacker) -> tuple[Scores, Shortlists]:
        """Scores that have meaning for all documents, as they would be at index time, and their probabilities."""
        by_words = words.probabilities(replace(scores, meaning=None))
        meaning = scores.meaning and replace(scores.meaning, consulted=self.unsure(scores, by_words))
        scores = replace(scores, meaning=meaning)
        return scores, self.probabilities(scores, by_words)


def choose_level(
    held_out: Sequence[tuple[Scores, csr_array]], words: Stacker, both: Stacker, at_least: float
) -> tuple[float, float]:
    """The `sure_from` that keeps nearly all the encoder's gain, if that is worth its time, and the loss there."""
    facts = []
    for scores, truth in held_out:
        by_words = words.probabilities(replace(scores, meaning=None))
        losses = _brier(by_words, truth), _brier(both.probabilities(scores), truth)
        facts.append([_sureness(by_words), *losses, _encoder_seconds(scores)])
    sureness, alone, consulted, seconds = np.concatenate(facts, axis=1)

    def brier(level: float) -> float:
        return float(np.where(sureness < level, consulted, alone).mean())

    def loss(level: float) -> float:
        doublings = np.log2(1 + (seconds * (sureness < level)).mean() / _WORDS_SECONDS)
        return brier(level) + _DOUBLING * float(doublings)

    # Live documents are harder than held-out ones, so a level that only just pays here would lose much there.
    least = min(map(brier, _LEVELS))
    thorough = [level for level in _LEVELS if brier(level) - least <= _GAIN_FORGONE * (brier(0) - least)]
    best = min([at_least, *(level for level in thorough if level > at_least)], key=loss)
    return best, loss(best)


def expected_rate(batches: Sequence[Scores]) -> float:
    """Documents a second, on one core."""
    seconds = [_encoder_seconds(each) * (each.meaning.consulted if each.meaning else 0) for each in batches]
    return float(1 / (_WORDS_SECONDS + np.concatenate(seconds).mean()))


def _encoder_seconds(scores: Scores) -> Floats:
    """The default encoder's time on a recent core. A measured time would make two trainings differ."""
    return np.asarray((np.minimum(1.3 * scores.centroids.lengths, 128) + 4) / 13_000)


def _sureness(probabilities: Shortlists) -> Floats:
    return probabilities.maxima(probabilities.values)


def _brier(probabilities: Shortlists, truth: csr_array) -> Floats:
    """With a document's true classes counted as one. The unlisted classes are each too unlikely to matter."""
    chances, right = probabilities.values, probabilities.marked(truth)
    return np.asarray((1 - probabilities.sums(chances * right)) ** 2 + probabilities.sums(chances**2 * ~right))
