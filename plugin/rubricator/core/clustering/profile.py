"""What a reader can change about clustering."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from rubricator.errors import InputError

DEFAULT_ALGORITHM = "ahc"
DEFAULT_WEIGHTS = {"ahc": 2.0, "stc": 1.0, "lingo": 1.0, "metadata": 1.0, "reader": 3.0, "team": 2.0, "community": 1.0}


@dataclass(frozen=True, slots=True)
class Profile:
    """`weights` say how much each classification counts in `combined`; those not named keep their default.

    `ahc` and `combined` join results that are `cut` times as alike as the average pair, so one value suits
    collections of any kind. Notes are joined at a cosine of `note_cut`. Higher cuts give smaller clusters.
    `stop_words` are added to those of the language.
    """

    algorithm: str = DEFAULT_ALGORITHM
    weights: Mapping[str, float] = field(default_factory=dict)
    cut: float = 1.3
    note_cut: float = 0.4
    stemming: bool = True
    stop_words: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name, weight in self.weights.items():
            if name not in DEFAULT_WEIGHTS:
                raise InputError(
                    f'there is no classification "{name}" to weigh: choose from {", ".join(DEFAULT_WEIGHTS)}'
                )
            if not 0 <= weight <= 1000:
                raise InputError(f'the weight of "{name}" must lie between 0 and 1000, not {weight:g}')
        if not any(map(self.weight, DEFAULT_WEIGHTS)):
            raise InputError("all weights are 0: give at least one classification a weight")
        if not 0 < self.cut < math.inf:
            raise InputError(f"the cut must be a number above 0, such as 1.3, not {self.cut:g}")
        if not 0 < self.note_cut <= 1:
            raise InputError(f"the cut for notes must be above 0 and at most 1, not {self.note_cut:g}")

    def weight(self, classification: str) -> float:
        return self.weights.get(classification, DEFAULT_WEIGHTS[classification])
