"""Stacking (Wolpert 1992): a softmax over the classes, on all sources' signals, fitted on held-out scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.arrays import Flags, Floats, Ints
from rubricator.core.arrays.shortlists import REST, Shortlists, shortlist_size
from rubricator.core.filing.sources import PRIORS, Scores, Stacked
from rubricator.core.learning.logistic import Priors, Weights, fit_softmax, prior_means

_PRIOR = prior_means(PRIORS)
_RIVALS = 24
_REMAINDER: Priors = {"remainder": (0.0, 1.0)}


@dataclass(frozen=True, slots=True)
class Stacker:
    """The classes that no source lists for a document are one more option, whose logit gains `remainder`.

    With `names_alone`, every name weighs as that of a class without examples: none are in the documents' language.
    """

    weights: Weights = _PRIOR
    remainder: float = 0.0
    names_alone: bool = False

    @classmethod
    def fit(
        cls, batches: Sequence[tuple[Scores, csr_array]], priors: Priors = PRIORS, *, names_alone: bool = False
    ) -> "Stacker":
        """Fit on held-out examples, given with their true classes."""
        if not batches:
            return cls(prior_means(priors))
        priors = {**priors, **(fields.priors if (fields := batches[0][0].fields) else {})}
        prior = cls(prior_means(priors), names_alone=names_alone)
        options = [prior._options(scores, truth) for scores, truth in batches]
        signals, offsets, right = (np.concatenate(part) for part in zip(*options, strict=True))
        *weights, remainder = fit_softmax(signals, offsets, right > 0, {**priors, **_REMAINDER})
        return cls(tuple(weights), remainder, names_alone)

    @property
    def meaning_weight(self) -> float:
        """Of the cosine with a prototype, in a stacker that was fitted on meaning too."""
        return self.weights[len(PRIORS)]

    def probabilities(self, scores: Scores) -> Shortlists:
        """Documents by classes."""
        return self.logits(scores).softmax()

    def logits(self, scores: Scores) -> Shortlists:
        logits = scores.candidates()
        for (source, examples), weights in zip(self._sources(scores), self.by_source(scores), strict=True):
            source.add_logits(logits, weights, examples)
        logits.rest[:] += self.remainder
        return logits

    def by_source(self, scores: Scores) -> list[Weights]:
        """The weights of each stacked source. A signal that was not fitted has its prior weight."""
        means = [prior_means(source.priors) for source in scores.stacked]
        weights = chain(self.weights, islice(chain.from_iterable(means), len(self.weights), None))
        return [tuple(islice(weights, len(own))) for own in means]

    def _sources(self, scores: Scores) -> list[tuple[Stacked, Ints]]:
        """Each with the number of examples that it should take each class to have."""
        for_names = np.zeros_like(scores.examples) if self.names_alone else scores.examples
        return [(each, for_names if each is scores.names else scores.examples) for each in scores.stacked]

    def _options(self, scores: Scores, truth: csr_array) -> tuple[Floats, Floats, Flags]:
        """A sampled softmax: the true classes, their closest rivals, an even sample of the others, and the unlisted."""
        logits = self.logits(scores)
        true, rivals = logits.marked(truth), min(_RIVALS, logits.width)
        ranked = logits.with_values(logits.values + np.float32(1000) * true, logits.rest).ranked()
        others, sampled = logits.sizes[:, None] - rivals, min(shortlist_size(logits.width) - rivals, _RIVALS)
        ranks = rivals + ((np.arange(sampled) + 0.5) * others / max(sampled, 1)).astype(np.int64)
        ranks = np.hstack([np.broadcast_to(np.arange(rivals), (len(logits), rivals)), ranks])
        cells = ranked[logits.starts[:-1, None] + ranks]
        classes = np.pad(logits.columns[cells], [(0, 0), (0, 1)], constant_values=REST)
        counts = np.ones(classes.shape)
        counts[:, rivals:], counts[:, -1] = others / max(sampled, 1), logits.unlisted
        offsets = np.log(counts, where=counts > 0, out=np.full(counts.shape, -np.inf))
        right = np.column_stack([true[cells], ~true[cells].any(axis=1)])
        signals = [signal for source, examples in self._sources(scores) for signal in source.signals(classes, examples)]
        return np.stack([*signals, classes == REST], axis=-1, dtype=np.float32), offsets, right
