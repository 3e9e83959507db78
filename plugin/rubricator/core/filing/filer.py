"""The fitted concept classifier: its sources of scores, and their calibration."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import msgspec

from rubricator.core.documents import Example
from rubricator.core.filing.calibration import Calibration
from rubricator.core.filing.length import Length
from rubricator.core.filing.record import TrainingRecord
from rubricator.core.filing.sources import Sources
from rubricator.core.filing.sources.centroids import CentroidSource
from rubricator.core.filing.sources.fields import FieldSource
from rubricator.core.filing.sources.meaning import MeaningSource
from rubricator.core.filing.sources.names import NameSource
from rubricator.core.learning.hierarchy import Tree
from rubricator.core.rules import Hybrid, RuleWeight, concept_reach
from rubricator.core.text import Analyzer

_BY_NAME_THRESHOLD = 0.6
_OPENING = 80


class ExampleExcerpt(msgspec.Struct, frozen=True, array_like=True):
    """What an explanation shows of an example."""

    id: str
    opening: str

    @classmethod
    def of(cls, example: Example) -> "ExampleExcerpt":
        return cls(example.id, " ".join((example.title or example.text)[: 4 * _OPENING].split())[:_OPENING])


@dataclass(frozen=True, eq=False)
class Filer:
    analyzer: Analyzer
    centroids: CentroidSource
    names: NameSource
    calibration: Calibration
    record: TrainingRecord
    meaning: MeaningSource | None = None
    neighbours: Sequence[ExampleExcerpt] = ()
    """One for each example whose vector `meaning` holds."""
    length: Length | None = None
    """Of the held-out examples that set the threshold."""
    fields: FieldSource | None = None

    @property
    def tree(self) -> Tree:
        return self.centroids.tree

    @property
    def has_examples(self) -> bool:
        return bool(self.record.fitted or self.calibration.curve.held_out)

    @cached_property
    def hybrid(self) -> Hybrid:
        rules = [weight.rule for weight in self.calibration.rules]
        return Hybrid(self.calibration.rules, concept_reach(rules, self.tree.taxonomy, self.tree.class_ids))

    @cached_property
    def sources(self) -> Sources:
        return Sources(self.centroids, self.names, self.hybrid.rule_set(self.analyzer), self.fields)

    def threshold(self, error_rate: float) -> float:
        by_name = not (self.has_examples or self.meaning)
        return _BY_NAME_THRESHOLD if by_name else self.calibration.curve.threshold(error_rate)

    def with_rule(self, weight: RuleWeight) -> "Filer":
        rules = (*(each for each in self.calibration.rules if each.rule.id != weight.rule.id), weight)
        return replace(self, calibration=msgspec.structs.replace(self.calibration, rules=rules))
