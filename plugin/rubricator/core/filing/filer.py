"""The part of a model that chooses concepts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rubricator.core.documents import Document
from rubricator.core.filing.calibration import Calibration
from rubricator.core.filing.evidence import Evidence
from rubricator.core.filing.quality import Record
from rubricator.core.filing.sources.centroids import Scorer
from rubricator.core.filing.sources.names import Names
from rubricator.core.filing.stacking import Clues
from rubricator.core.learning.hierarchy import Tree
from rubricator.core.rules import Hybrid, RuleSet, RuleWeight, concept_reach
from rubricator.core.text import Analyzer, Tokens


@dataclass(frozen=True, eq=False)
class Filer:
    analyzer: Analyzer
    scorer: Scorer
    names: Names
    calibration: Calibration
    record: Record

    @property
    def tree(self) -> Tree:
        return self.scorer.tree

    @property
    def has_examples(self) -> bool:
        return bool(self.record.fitted or self.calibration.curve.held_out)

    @cached_property
    def hybrid(self) -> Hybrid:
        rules = [weight.rule for weight in self.calibration.rules]
        return Hybrid(self.calibration.rules, concept_reach(rules, self.tree.taxonomy, self.tree.end_ids))

    @cached_property
    def rules(self) -> RuleSet:
        return self.hybrid.rule_set(self.analyzer)

    def with_rule(self, weight: RuleWeight) -> "Filer":
        rules = (*(each for each in self.calibration.rules if each.rule.id != weight.rule.id), weight)
        return replace(self, calibration=replace(self.calibration, rules=rules))

    def evidence(self, documents: Sequence[Document], tokens: Tokens) -> Evidence:
        clues = Clues(self.scorer, self.scorer.score(tokens), self.names.mentions(documents, tokens))
        return Evidence(clues, self.rules.match(documents, tokens), self.calibration.blend, self.hybrid)
