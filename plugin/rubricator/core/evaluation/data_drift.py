"""Data drift: whether live documents are filed as the held-out examples were, on which the error rate was measured."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import asin, sqrt

from rubricator.core.model import Model

FEWEST_DOCUMENTS = 100
_STANDARD_ERRORS = 3
_LEAST_GAP = 0.03
_LEAST_RISE = 0.15
"""A gap matters only if it also adds this share to what the held-out examples fell short by."""


@dataclass(frozen=True, slots=True)
class Coverage:
    """How far some documents got: the share left `unfiled`, and their mean `specificity`, from 0 (unfiled) to 1."""

    documents: int
    unfiled: float
    specificity: float

    @classmethod
    def of(cls, model: Model, documents: int, unfiled: int, concepts: Mapping[str, int]) -> "Coverage | None":
        """From the number of documents at each concept. One with several concepts counts for their mean."""
        if not documents:
            return None
        tree = model.filer.tree
        specificity = dict(zip(tree.ids, tree.specificity.tolist(), strict=False))
        total = sum(count * specificity.get(concept, 1.0) for concept, count in concepts.items())
        mean = total / max(sum(concepts.values()), 1)
        return cls(documents, round(unfiled / documents, 4), round(mean * (1 - unfiled / documents), 4))

    @classmethod
    def expected(cls, model: Model) -> "Coverage | None":
        """That of the held-out examples, which were filed by `climb`."""
        quality = model.quality
        if model.settings.strategy != "climb" or not quality.held_out:
            return None
        return cls(quality.held_out, round(1 - quality.outcome.filed, 4), quality.outcome.specificity)

    def has_more_unfiled_than(self, expected: "Coverage") -> bool:
        return self._exceeds(expected, self.unfiled, expected.unfiled)

    def is_shallower_than(self, expected: "Coverage") -> bool:
        return self._exceeds(expected, 1 - self.specificity, 1 - expected.specificity)

    def _exceeds(self, expected: "Coverage", share: float, usual: float) -> bool:
        """By more than chance, and by enough to matter. No value between 0 and 1 varies more than a coin does."""
        # The arcsine evens out the variance of a share, also near 0.
        excess = 2 * (asin(sqrt(share)) - asin(sqrt(usual))) / sqrt(1 / self.documents + 1 / expected.documents)
        matters = share - usual > max(_LEAST_GAP, _LEAST_RISE * usual)
        return self.documents >= FEWEST_DOCUMENTS and excess > _STANDARD_ERRORS and matters
