"""The fitted concept classifier: its sources of scores, and their calibration."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import msgspec

from rubricator.core.documents import Document, Example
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
from rubricator.core.text.languages import OTHER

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
    """One for each example whose vector `meaning` holds; none in a model that came from a file."""
    length: Length | None = None
    """Of the held-out examples that set the threshold."""
    fields: FieldSource | None = None
    calibrations: Mapping[str, Calibration] = field(default_factory=dict)
    """By language, in a project of several. `calibration` is that of the one with the most examples, left out here."""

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

    def for_batch(self, documents: Sequence[Document]) -> "Filer":
        """The filer for documents that share a language. It has that language's stemmer, names and calibration."""
        if not (self.calibrations and documents):
            return self
        return self._by_language[self.analyzer.language_of(documents[0])]

    @cached_property
    def _by_language(self) -> dict[str, "Filer"]:
        def filer(language: str) -> Filer:
            own = self.calibrations.get(language, self.calibration)
            calibration = msgspec.structs.replace(own, rules=self.calibration.rules)
            analyzer, names = self.analyzer.of(language), self.names.of(language)
            return replace(self, analyzer=analyzer, names=names, calibration=calibration, calibrations={})

        return {language: filer(language) for language in (*self.analyzer.languages, OTHER)}

    def threshold(self, error_rate: float) -> float:
        by_name = not (self.has_examples or self.meaning)
        return _BY_NAME_THRESHOLD if by_name else self.calibration.curve.threshold(error_rate)

    def with_rule(self, weight: RuleWeight) -> "Filer":
        rules = (*(each for each in self.calibration.rules if each.rule.id != weight.rule.id), weight)
        return replace(self, calibration=msgspec.structs.replace(self.calibration, rules=rules))
