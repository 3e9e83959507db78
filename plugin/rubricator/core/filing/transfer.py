"""Cross-lingual transfer: filing in a language that has few of the examples or none, by meaning and by names.

The learned words say little in such a language, and its own words point to whichever concepts its few examples have.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from rubricator.core.filing.cascade import Cascade
from rubricator.core.filing.novelty import NoveltyDetector
from rubricator.core.filing.sources import PRIORS, Scores
from rubricator.core.filing.sources.meaning import MeaningScores
from rubricator.core.filing.stacking import Stacker

_HeldOut = Sequence[tuple[Scores, csr_array]]

_TAUGHT_SHARE = 0.25
_ALWAYS = 2.0
"""No probability reaches it, so words are never sure enough to do without the encoder."""
_WORDS_LEEWAY = 0.2
_TURNED_AWAY, _FEWEST_EXAMPLES = 0.025, 20
_LOSS_IN_TRANSLATION = 0.9
"""A text is less close to one in another language than to the same in its own."""


def is_taught(language: str, examples: Mapping[str, int]) -> bool:
    """Whether a language has enough of the `examples` to be filed by the learned words, as the commonest one is."""
    most = max(examples, key=examples.__getitem__)
    return language == most or examples[language] > _TAUGHT_SHARE * examples[most]


@dataclass(frozen=True, slots=True)
class Transfer:
    """A `stacker` that does without the learned words, and how close in meaning a familiar document is.

    The held-out examples of all languages stand in for the documents of one that has none.
    """

    stacker: Stacker
    by_meaning: bool
    close_enough: float

    @classmethod
    def fit(cls, held_out: _HeldOut, words: Stacker, cascade: Cascade | None) -> "Transfer":
        start = cascade.stacker if cascade else words
        # Without examples the centroids know only names and unlabelled documents, which come in every language.
        stacker = _refit(start, held_out, bool(cascade), (0.0, 0.0)) if held_out else start
        closeness = [
            scores.meaning.closeness(stacker.logits(scores).best()) for scores, _ in held_out if scores.meaning
        ]
        limit = NoveltyDetector().close_enough
        if sum(map(len, closeness)) >= _FEWEST_EXAMPLES:
            limit = max(limit, _LOSS_IN_TRANSLATION * float(np.quantile(np.concatenate(closeness), _TURNED_AWAY)))
        return cls(stacker, bool(cascade), round(limit, 4))

    def adapted(self, own: _HeldOut, words: Stacker) -> tuple[Stacker, Cascade | None]:
        """To one language's `own` held-out examples, which may show that its words are worth something after all."""
        stacker = _refit(self.stacker, own, self.by_meaning, (0.0, _WORDS_LEEWAY)) if own else self.stacker
        return (words, Cascade(stacker, _ALWAYS)) if self.by_meaning else (stacker, None)

    def novelty(self, fitted: NoveltyDetector) -> NoveltyDetector:
        """Unknown words are no sign of an unfamiliar topic here, so meaning alone decides."""
        return replace(fitted, score_as_cosine=0.0, close_enough=self.close_enough, familiar=self.close_enough)


def _refit(start: Stacker, held_out: _HeldOut, by_meaning: bool, score: tuple[float, float]) -> Stacker:
    usual = {**PRIORS, **MeaningScores.priors} if by_meaning else PRIORS
    priors = {name: (mean, usual[name][1]) for name, mean in zip(usual, start.weights, strict=False)}
    return Stacker.fit(held_out, {**priors, "score": score}, names_alone=True)
