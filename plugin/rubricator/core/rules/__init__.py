"""Editors' patterns: their syntax, matching them, and weighing them against a learner."""

from rubricator.core.rules.expressions import RuleError
from rubricator.core.rules.hybrid import Hybrid, RuleWeight, attribute_reach, concept_reach
from rubricator.core.rules.ruleset import Highlight, RuleSet
from rubricator.core.rules.syntax import check

__all__ = ["Highlight", "Hybrid", "RuleError", "RuleSet", "RuleWeight", "attribute_reach", "check", "concept_reach"]
