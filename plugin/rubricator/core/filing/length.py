"""Document length: shorter documents give less evidence, so an error rate measured on long ones may not hold."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import log, sqrt

import numpy as np

from rubricator.core.documents import Document

_STANDARD_ERRORS = 3


@dataclass(frozen=True, slots=True)
class Length:
    """The geometric mean of some documents' `characters`, and the variance of their logarithms."""

    documents: int
    characters: int
    variance: float

    @classmethod
    def of(cls, documents: Iterable[Document]) -> "Length | None":
        """Empty documents do not count."""
        logs = np.log([size for each in documents if (size := len(each.title) + len(each.text))])
        return cls(len(logs), round(float(np.exp(logs.mean()))), round(float(logs.var()), 3)) if len(logs) else None

    def is_far_below(self, other: "Length") -> bool:
        """Under half of it, and by more than chance."""
        error = sqrt(self.variance / self.documents + other.variance / other.documents)
        return log(other.characters / self.characters) > max(log(2), _STANDARD_ERRORS * error)
