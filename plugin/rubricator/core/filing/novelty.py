"""Novelty detection: text unlike the training set stays unfiled, since the error rate was not measured on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.arrays.sparse import has_entry
from rubricator.core.filing.evidence import Evidence
from rubricator.core.learning.features.ngrams import WORD

_TURNED_AWAY = 0.004
"""The share of the held-out examples that may fail each test."""
_FEWEST_EXAMPLES = 5
_SELDOM = 0.02
_TURNED_AWAY_BY_MEANING = 0.025
_DISTANT, _FAMILIAR = 0.15, 0.3


@dataclass(frozen=True, slots=True)
class NoveltyDetector:
    """Three signs of familiarity: known words, similarity to the guess's examples, and the learner's best score.

    Each is a z-score among the held-out examples. The first, and their sum, must reach a limit.
    A text must also have a known word that is not among the `function_words`, which are features.

    A document that the encoder read must be `close_enough`, by meaning and the learner's score together.
    If it is `familiar` by meaning alone, it need not pass the tests of words.
    """

    usually_known: float = 1.0
    likeness_by_length: float = 0.0
    means: tuple[float, ...] = ()
    deviations: tuple[float, ...] = ()
    limits: tuple[float, ...] = ()
    function_words: tuple[int, ...] = ()
    score_as_cosine: float = 0.0
    close_enough: float = _DISTANT
    familiar: float = _FAMILIAR

    @classmethod
    def fit(cls, held_out: Sequence[Evidence], function_words: Ints) -> "NoveltyDetector":
        detector = replace(cls._measure(held_out), function_words=tuple(function_words.tolist()))
        detector = detector._with_meaning(held_out)
        # In some collections, such as the greetings that a chatbot hears, "how are you" says all there is to say.
        hollow = sum(
            int((detector._only_function_words(each) & (each.scores.centroids.known == 1)).sum()) for each in held_out
        )
        usual = hollow > _SELDOM * sum(len(each.rows) for each in held_out)
        return replace(detector, function_words=()) if usual else detector

    @classmethod
    def _measure(cls, held_out: Sequence[Evidence]) -> "NoveltyDetector":
        facts = np.concatenate([np.zeros((0, 4)), *(_facts(evidence)[~evidence.silent] for evidence in held_out)])
        if len(facts) < _FEWEST_EXAMPLES:
            return cls()
        known, lengths, similarity, _ = facts.T
        spread = np.cov(np.log1p(lengths), similarity)
        detector = cls(round(float(known.mean()), 4), round(float(max(spread[0, 1] / (spread[0, 0] + 0.01), 0)), 4))
        signs = detector._signs(facts)
        # Examples that are all alike must not make every small difference look novel.
        deviations = np.maximum(signs.std(axis=0), [0.3, 0.2, 0.5])
        detector = replace(detector, means=_rounded(signs.mean(axis=0)), deviations=_rounded(deviations))
        tests = detector._tests(facts)
        # A few examples do not show how far familiar text can stray.
        far = -(2.2 + 5 / np.sqrt(len(facts))) * np.maximum(tests.std(axis=0), 1)
        return replace(detector, limits=_rounded(np.minimum(np.quantile(tests, _TURNED_AWAY, axis=0), far)))

    def _with_meaning(self, held_out: Sequence[Evidence]) -> "NoveltyDetector":
        """The limit turns away a share of all held-out examples, but never most of those that the encoder read."""
        rank = int(_TURNED_AWAY_BY_MEANING * sum(len(each.rows) for each in held_out)) - 1
        read = [np.stack([e.closeness, e.best_scores])[:, e.consulted & ~e.vouched_for] for e in held_out]
        closeness, scores = np.concatenate([np.zeros((2, 0)), *read], axis=1)
        if rank < 0 or len(closeness) < _FEWEST_EXAMPLES:
            return self
        # Closeness is the mean of two cosines, so it counts twice.
        score_as_cosine = closeness.std() / max(2 * scores.std(), 1)
        limit = np.sort(closeness + score_as_cosine * scores)[min(rank, len(closeness) // 4)]
        weight, limit, familiar = _rounded(np.array([score_as_cosine, limit, np.median(closeness)]))
        return replace(self, score_as_cosine=weight, close_enough=limit, familiar=familiar)

    def detect(self, evidence: Evidence) -> Flags:
        novel = self._only_function_words(evidence)
        if self.limits:
            novel |= (self._tests(_facts(evidence)) < self.limits).any(axis=1)
        distant = evidence.closeness + self.score_as_cosine * evidence.best_scores < self.close_enough
        novel = np.where(evidence.consulted, distant | (novel & (evidence.closeness < self.familiar)), novel)
        return np.asarray(evidence.silent | (novel & ~evidence.vouched_for))

    def _only_function_words(self, evidence: Evidence) -> Flags:
        telling = evidence.scores.centroids.source.vectorizer.kinds == WORD
        telling[list(self.function_words)] = False
        return ~has_entry(evidence.scores.centroids.vectors, telling)

    def _signs(self, facts: Floats) -> Floats:
        known, lengths, similarity, best = facts.T
        # The arcsine evens out the variance of a share; one unknown word in five says less than twenty in a hundred.
        shortfall = np.arcsin(np.sqrt(known)) - np.arcsin(np.sqrt(self.usually_known))
        words = shortfall / np.sqrt(1 / (1 + lengths) + 1 / 100)
        return np.stack([words, similarity - self.likeness_by_length * np.log1p(lengths), best], axis=1)

    def _tests(self, facts: Floats) -> Floats:
        signs = (self._signs(facts) - self.means) / self.deviations
        return np.stack([signs[:, 0], signs.sum(axis=1)], axis=1)


def _facts(evidence: Evidence) -> Floats:
    scores = evidence.scores.centroids
    return np.stack([scores.known, scores.lengths, np.log(evidence.similarity + 0.01), evidence.best_scores], axis=1)


def _rounded(values: Floats) -> tuple[float, ...]:
    return tuple(values.astype(np.float64).round(4).tolist())
